// What the model's compiler asks of a handler's syntax, beyond the language's own tools.
import type { Identifier, Node, Property, Statement } from "estree";
import { block, isFunction, runs } from "../../language/tree.ts";

/** Whether the code inside it runs later, any number of times, with the variables around it. */
export function isClosure(node: Node): boolean {
  return isFunction(node) || node.type === "ClassBody";
}

export function isExpression(node: Node): boolean {
  return /(?:Expression|Literal|^Identifier|^Super)$/.test(node.type);
}

/** A member of an object literal or pattern whose key is a bare name. */
export function isNamedField<Member extends Node>(node: Member): node is Member & Property & { key: Identifier } {
  return node.type === "Property" && node.key.type === "Identifier" && !node.computed;
}

/** Such as `m.inputs.level`, which can be read twice. */
export function isPath(node: Node): boolean {
  return node.type === "Identifier" || (node.type === "MemberExpression" && !node.computed && isPath(node.object));
}

export function hasReturn(node: Node): boolean {
  return node.type !== "ExpressionStatement" && runs(node, ({ type }) => type === "ReturnStatement");
}

/** In characters of its source. */
export function lengthOf({ range }: Node): number {
  return range![1] - range![0];
}

/** The statements of a block, or the one statement that stands in its place. */
export function bodyOf(node: Node | null | undefined): Statement[] {
  return node?.type === "BlockStatement" ? node.body : node ? [node as Statement] : [];
}

function alwaysReturns(node: Node | null | undefined): boolean {
  return bodyOf(node).some(
    (statement) =>
      statement.type === "ReturnStatement" ||
      (statement.type === "IfStatement" && alwaysReturns(statement.consequent) && alwaysReturns(statement.alternate)),
  );
}

/**
 * The same statements with no `return`, so that they can be pasted into another function:
 * `if (a) return; rest` becomes `if (a) {} else { rest }`. Gives nothing if that would repeat code.
 * It moves declarations into blocks, so the statements must have no closures.
 */
export function withoutReturns(statements: readonly Statement[]): Statement[] | undefined {
  const index = statements.findIndex(hasReturn);
  if (index < 0) return [...statements];
  const before = statements.slice(0, index);
  const returning = statements[index]!;
  const rest = statements.slice(index + 1);
  if (returning.type === "ReturnStatement") {
    const { argument, ...place } = returning;
    return argument ? [...before, { ...place, type: "ExpressionStatement", expression: argument }] : before;
  }
  if (returning.type !== "IfStatement") return undefined;
  const branches = [returning.consequent, returning.alternate];
  if (rest.length > 0 && !branches.some(alwaysReturns)) return undefined;
  const [consequent, alternate] = branches.map((branch) => {
    const body = withoutReturns([...bodyOf(branch), ...(alwaysReturns(branch) ? [] : rest)]);
    return body && block(...body);
  });
  return consequent && alternate && [...before, { ...returning, consequent, alternate }];
}
