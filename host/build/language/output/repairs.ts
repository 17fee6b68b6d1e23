// The minifier writes correct JavaScript, some of which Espruino misreads.
import type * as ES from "estree";
import { mayChangeTarget } from "../effects.ts";
import {
  ancestors,
  binary,
  block,
  expression,
  isDiscarded,
  isFunction,
  isLoop,
  isString,
  keyOf,
  literal,
  statement,
  walk,
  type Path,
  type Rewriter,
} from "../tree.ts";
import { exactNumber } from "./numbers.ts";

export const KEYWORDS = new Set(
  `if else do while for break continue function return var let const this throw try catch finally new in instanceof
   switch case default delete typeof void debugger class extends super static of`.split(/\s+/),
);

export const repair: Rewriter = (node, path) => {
  switch (node.type) {
    case "Literal":
      return typeof node.value === "number" ? exactNumber(node.value) : undefined;
    case "UnaryExpression":
      // Negation subtracts from zero.
      return node.operator === "-" && node.argument.type === "Literal" && node.argument.value === 0
        ? expression`0 / -1`
        : undefined;
    case "AssignmentExpression":
      return repairAssignment(node);
    case "BinaryExpression":
      if (node.operator === "/" && endsLikeOperator(node.left)) node.left = expression`0, ${node.left}`;
      return node.operator === "in" && isInLoopHead(path) ? expression`(() => ${node})()` : undefined;
    case "MemberExpression":
      // A property is read, and its getter called, only when something uses the value.
      return isDiscarded(path) ? expression`!${node}` : undefined;
    case "ReturnStatement":
      // A function's text is kept without its closing brace, which a bare `return` would look for.
      return !node.argument && endsFunction(path) ? block(node) : undefined;
    case "SequenceExpression":
      // An index or a `case` is read only as far as its first comma.
      return path.key === "property" || (path.key === "test" && path.parent!.node.type === "SwitchCase")
        ? expression`null ?? ${node}`
        : undefined;
    case "SwitchCase":
      // A case that is passed over is still parsed, and parsing a `do` clears an earlier `break` or `continue`.
      node.consequent = node.consequent.map((item) => (item.type === "DoWhileStatement" ? block(item) : item));
      return undefined;
    case "ExpressionStatement":
      // The token after skipped code is read while skipping, when a string is given no value.
      return !("directive" in node) && startsWithText(node.expression) ? statement`0, ${node.expression}` : undefined;
    default:
      return undefined;
  }
};

/** Expressions whose text begins with that of their first part. */
const BEGINS_WITH_PART = /^(Binary|Logical|Assignment|Conditional|Sequence|Member|Call)Expression$/;

function startsWithText(root: ES.Node): boolean {
  let first: ES.Node | undefined;
  walk(root, (node) => {
    if (!BEGINS_WITH_PART.test(node.type)) first ??= node;
    return !first;
  });
  return isString(first);
}

function repairAssignment(node: ES.AssignmentExpression): ES.Expression | undefined {
  const { left, operator, right } = node;
  if (operator === "/=" && endsLikeOperator(left)) node.left = bracketed(left as ES.MemberExpression);
  if (operator === "=" || left.type !== "Identifier" || !mayChangeTarget(node)) return undefined;
  return expression`${left} = ${binary({ ...left }, operator.slice(0, -1), right)}`;
}

function bracketed(member: ES.MemberExpression): ES.MemberExpression {
  return { ...member, computed: true, property: literal(keyOf(member)!) };
}

/** After `++`, a keyword or a brace, Espruino takes a slash for the start of a regular expression. */
function endsLikeOperator(node: ES.Node): boolean {
  switch (node.type) {
    case "UpdateExpression":
      return !node.prefix || endsLikeOperator(node.argument);
    case "UnaryExpression":
      return endsLikeOperator(node.argument);
    case "BinaryExpression":
      return "*/%".includes(node.operator) && endsLikeOperator(node.right);
    case "MemberExpression":
      return !node.computed && KEYWORDS.has(keyOf(node)!);
    default:
      return node.type === "ThisExpression" || node.type === "ObjectExpression";
  }
}

function endsFunction({ node, key, parent }: Path): boolean {
  const above = parent!.node;
  if (above.type === "BlockStatement")
    return isFunction(parent!.parent!.node) && above.body.findLast(isInPlace) === node;
  if (above.type === "IfStatement") return (key === "alternate" || !above.alternate) && endsFunction(parent!);
  return isLoop(above) && endsFunction(parent!);
}

/** Declarations have yet to be hoisted. */
const isInPlace = ({ type }: ES.Node): boolean => type !== "FunctionDeclaration" && type !== "VariableDeclaration";

/** There, `in` is never an operator, even between brackets. */
function isInLoopHead(path: Path): boolean {
  return [path, ...ancestors(path)].some(({ key, parent }) => key === "init" && parent!.node.type === "ForStatement");
}
