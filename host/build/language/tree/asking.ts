// Questions about a node, or about its place.
import type * as ES from "estree";
import { walk, type Path } from "./walking.ts";

export type AnyFunction = ES.FunctionDeclaration | ES.FunctionExpression | ES.ArrowFunctionExpression;

/** Whether `test` holds for any node that runs as part of `root`, and not later in a function. */
export function runs(root: ES.Node, test: (node: ES.Node) => boolean): boolean {
  let found = false;
  walk(root, (node) => !(found ||= test(node)) && !isFunction(node));
  return found;
}

/** The same for anything within a node, which may itself be a function. */
export function contains(root: ES.Node, test: (node: ES.Node) => boolean): boolean {
  let found = false;
  walk(root, (node) => node === root || (!(found ||= test(node)) && !isFunction(node)));
  return found;
}

/** Roughly the words and signs that code has once it is minified. */
export function weigh(nodes: readonly ES.Node[]): number {
  let weight = 0;
  for (const root of nodes) walk(root, ({ type }) => (weight += HEAVY.has(type) ? 2 : 1));
  return weight;
}

const HEAVY = new Set(["MemberExpression", "BlockStatement", "LogicalExpression", "Property"]);

/** From the parent up to, but not including, the enclosing function. */
export function ancestors(path: Path): Path[] {
  const found = [];
  for (let above = path.parent; above && !isFunction(above.node); above = above.parent) found.push(above);
  return found;
}

/** The enclosing function, or else the program. */
export function ownerOf(path: Path): Path {
  const outermost = ancestors(path).at(-1) ?? path;
  return outermost.parent ?? outermost;
}

/** The variables that a piece of code mentions. */
export function namesIn(root: ES.Node): Set<string> {
  const names = new Set<string>();
  walk(root, (node) => node.type !== "Identifier" || names.add(node.name));
  return names;
}

/** For a node as ESTree types it, or as Acorn does. */
export function isFunction<Node extends { type: string }>(
  node: Node,
): node is Extract<Node, Pick<AnyFunction, "type">> {
  return (
    node.type === "FunctionDeclaration" || node.type === "FunctionExpression" || node.type === "ArrowFunctionExpression"
  );
}

export function isVar<Node extends { type: string }>(
  node: Node,
): node is Node & { type: "VariableDeclaration"; kind: "var" } {
  return "kind" in node && node.kind === "var";
}

export function isString(node: ES.Node | null | undefined): node is ES.Literal & { value: string } {
  return node?.type === "Literal" && typeof node.value === "string";
}

/** `undefined` or `void 0`. */
export function isUndefined(node: ES.Node): boolean {
  if (node.type === "UnaryExpression") return node.operator === "void" && node.argument.type === "Literal";
  return dottedName(node) === "undefined";
}

export type Loop = ES.ForStatement | ES.ForInStatement | ES.ForOfStatement | ES.WhileStatement | ES.DoWhileStatement;

export function isLoop(node: ES.Node): node is Loop {
  return /^(For|While|DoWhile)/.test(node.type);
}

export function isCall(node: ES.Node): node is ES.CallExpression {
  return node.type === "CallExpression" || node.type === "NewExpression";
}

/** Whether the node is what an assignment, `++` or `delete` changes. */
export function isWritten({ key, parent }: Path): boolean {
  const above = parent?.node;
  if (above?.type === "UnaryExpression") return above.operator === "delete";
  return above?.type === "UpdateExpression" || (above?.type === "AssignmentExpression" && key === "left");
}

/** The same for the variable of a loop too, and for a part of a pattern that is assigned. */
export function isTarget(path: Path): boolean {
  const { key, parent } = path;
  const above = parent!.node.type;
  if (above.endsWith("Pattern")) return key !== "right" && isTarget(parent!);
  if (above === "RestElement" || (above === "Property" && key === "value")) return isTarget(parent!);
  return isWritten(path) || (key === "left" && above.startsWith("For"));
}

/** The variables that `var` declares in some code, outside its functions. */
export function varsIn(root: ES.Node): string[] {
  const names: string[] = [];
  walk(root, (node) => {
    if (isVar(node)) names.push(...node.declarations.flatMap(({ id }) => [...namesIn(id)]));
    return !isFunction(node) && !node.type.endsWith("Expression");
  });
  return names;
}

/** The property that a member expression or a definition names, unless it is computed. */
export function keyOf(
  node: ES.MemberExpression | ES.Property | ES.MethodDefinition | ES.PropertyDefinition,
): string | undefined {
  const key = node.type === "MemberExpression" ? node.property : node.key;
  if (key.type === "Literal") return String(key.value);
  return !node.computed && key.type === "Identifier" ? key.name : undefined;
}

/** Such as "parseInt" or "Math.round". */
export function dottedName(node: ES.Node): string | undefined {
  if (node.type === "Identifier") return node.name;
  if (node.type !== "MemberExpression" || node.object.type !== "Identifier") return undefined;
  return `${node.object.name}.${keyOf(node) ?? "[]"}`;
}

/** The name of the function that a call or a `new` names, or "". */
export const dottedCallee = (node: ES.Node): string => (isCall(node) && dottedName(node.callee)) || "";

/** Whether it can be evaluated twice, at no cost. */
export function isSimple(node: ES.Node): boolean {
  return node.type === "Identifier" || node.type === "Literal" || node.type === "ThisExpression";
}

/** Whether nothing uses an expression's value. */
export function isDiscarded({ node, key, parent }: Path): boolean {
  const above = parent!.node;
  if (above.type === "SequenceExpression") return above.expressions.at(-1) !== node || isDiscarded(parent!);
  const isBranch =
    above.type === "LogicalExpression" ? key === "right" : above.type === "ConditionalExpression" && key !== "test";
  return isBranch ? isDiscarded(parent!) : above.type === "ExpressionStatement";
}
