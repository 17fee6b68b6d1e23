import type { Expression, Statement } from "estree";
import { generated } from "../../language/linking/origins.ts";
import { block, dottedName, sequenceOf } from "../../language/tree.ts";

type Graft = (rest: readonly Statement[]) => Statement[];

/** If the last thing in some statements, however deep in branches, raises `flag`, gives a way to put others there. */
export function graftAtLast(body: readonly Statement[], flag: Expression): Graft | undefined {
  const graft = body.length > 0 ? graftIn(body.at(-1)!, flag) : undefined;
  return graft && ((rest) => [...body.slice(0, -1), ...graft(rest)]);
}

function graftIn(last: Statement, flag: Expression): Graft | undefined {
  if (last.type === "BlockStatement") {
    const graft = graftAtLast(last.body, flag);
    return graft && ((rest) => [{ ...last, body: graft(rest) }]);
  }
  if (last.type === "IfStatement") {
    const graft = graftIn(last.alternate ?? last.consequent, flag);
    return graft && ((rest) => [{ ...last, [last.alternate ? "alternate" : "consequent"]: block(...graft(rest)) }]);
  }
  if (last.type !== "ExpressionStatement") return undefined;
  const parts = last.expression.type === "SequenceExpression" ? last.expression.expressions : [last.expression];
  if (!raises(parts.at(-1)!, flag)) return undefined;
  const before = parts.length > 1 ? [{ ...last, expression: sequenceOf(parts.slice(0, -1)) }] : [];
  return (rest) => [...before, generated(block(...rest))];
}

function raises(node: Expression, flag: Expression): boolean {
  if (node.type !== "AssignmentExpression" || dottedName(node.left) !== dottedName(flag)) return false;
  return node.right.type === "Literal" && node.right.value === 1;
}
