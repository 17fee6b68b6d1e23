// The few tools that every pass uses on an ESTree syntax tree.
import { parse, type Options } from "acorn";
import { KEYS } from "eslint-visitor-keys";
import type * as ES from "estree";

export type AnyFunction = ES.FunctionDeclaration | ES.FunctionExpression | ES.ArrowFunctionExpression;

/** A node's place in the tree. */
export interface Path {
  readonly node: ES.Node;
  /** The member of the parent that holds it. */
  readonly key: string;
  readonly parent: Path | undefined;
}

/** What replaces a node, if anything. Several nodes can replace one only in a list. */
export type Replacement = ES.Node | ES.Node[] | undefined;
export type Rewriter = (node: ES.Node, path: Path) => Replacement;

type Children = Record<string, ES.Node | (ES.Node | null)[] | null | undefined>;

const NAME_KEYS = ["label", "key", "property", "meta"];
const UNNAMED_KEYS = new Map(
  Object.entries(KEYS).map(([type, keys]) => [type, keys.filter((key) => !NAME_KEYS.includes(key))]),
);

/** Property names and labels are left out, so that every identifier a pass meets is a variable. */
function childKeys(node: ES.Node): readonly string[] {
  return (node as ES.MemberExpression).computed ? KEYS[node.type]! : UNNAMED_KEYS.get(node.type)!;
}

export function parseProgram(code: string, options?: Partial<Options>): ES.Program {
  return parse(code, { ecmaVersion: "latest", ...options }) as ES.Program;
}

/** Visits parents before their children. Returning false skips the children. */
export function walk(root: ES.Node, visit: (node: ES.Node, path: Path) => unknown): void {
  descend({ node: root, key: "", parent: undefined }, visit);
}

function descend(parent: Path, visit: (node: ES.Node, path: Path) => unknown): void {
  if (visit(parent.node, parent) === false) return;
  for (const key of childKeys(parent.node)) {
    const child = (parent.node as unknown as Children)[key];
    if (Array.isArray(child)) {
      for (const node of child) if (node) descend({ node, key, parent }, visit);
    } else if (child) descend({ node: child, key, parent }, visit);
  }
}

/** Rewrites children before their parents. New nodes take the source location of what they replace. */
export function rewrite(root: ES.Node, rewriter: Rewriter): void {
  rewriteChildren({ node: root, key: "", parent: undefined }, rewriter);
}

function rewriteChildren(parent: Path, rewriter: Rewriter): void {
  const children = parent.node as unknown as Children;
  for (const key of childKeys(parent.node)) {
    const child = children[key];
    if (Array.isArray(child)) {
      for (let index = 0; index < child.length; index++) {
        const node = child[index];
        const made = node && replacementOf({ node, key, parent }, rewriter);
        if (!made) continue;
        child.splice(index, 1, ...made);
        index += made.length - 1;
      }
    } else if (child) {
      const made = replacementOf({ node: child, key, parent }, rewriter);
      if (made) children[key] = made[0];
    }
  }
}

function replacementOf(path: Path, rewriter: Rewriter): ES.Node[] | undefined {
  const { node } = path;
  node.loc ??= path.parent!.node.loc;
  rewriteChildren(path, rewriter);
  const replacement = rewriter(node, path);
  if (!replacement) return undefined;
  const made = Array.isArray(replacement) ? replacement : [replacement];
  for (const item of made) item.loc ??= node.loc;
  return made;
}

let position = 0;

/**
 * A tree that shares no node with another, or with itself. A node with no location takes its parent's, and each gets
 * a range that tells it from the others, and that follows the order of the source.
 */
export function copyOf<Node extends ES.Node>(node: Node, outer?: ES.SourceLocation | null): Node {
  const loc = node.loc ?? outer;
  const range: [number, number] = [position++, 0];
  const copy = { ...node, loc, range };
  const children = copy as unknown as Children;
  for (const key of KEYS[node.type]!) {
    const child = children[key];
    if (child)
      children[key] = Array.isArray(child) ? child.map((item) => item && copyOf(item, loc)) : copyOf(child, loc);
  }
  range[1] = position++;
  return copy;
}

/** Whether `test` holds for any node that runs as part of `root`, and not later in a function. */
export function runs(root: ES.Node, test: (node: ES.Node) => boolean): boolean {
  let found = false;
  walk(root, (node) => !(found ||= test(node)) && !isFunction(node));
  return found;
}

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

/** A function's statements. An arrow that is only an expression is given a body first. */
export function statementsOf(owner: AnyFunction | ES.Program): ES.Statement[] {
  if (owner.type === "Program") return owner.body as ES.Statement[];
  if (owner.body.type !== "BlockStatement") owner.body = block(statement`return ${owner.body}`);
  return owner.body.body;
}

/** Puts statements at the start of a list, but after a directive such as "rare". */
export function prepend(list: ES.Statement[], ...statements: ES.Statement[]): void {
  list.splice(list.filter((item) => "directive" in item).length, 0, ...statements);
}

export const identifier = (name: string): ES.Identifier => ({ type: "Identifier", name });
export const literal = (value: string | number | boolean): ES.Literal => ({ type: "Literal", value });
export const block = (...body: ES.Statement[]): ES.BlockStatement => ({ type: "BlockStatement", body });

export function binary(left: ES.Expression, operator: string, right: ES.Expression): ES.Expression {
  const type = ["&&", "||", "??"].includes(operator) ? "LogicalExpression" : "BinaryExpression";
  return { type, operator, left, right } as ES.Expression;
}

export function field(name: string, value: ES.Expression): ES.Property {
  const key = /^[A-Za-z_$][\w$]*$/.test(name) ? identifier(name) : literal(name);
  return { type: "Property", key, value, kind: "init", computed: false, method: false, shorthand: false };
}

export function declaration(
  kind: ES.VariableDeclaration["kind"],
  id: ES.Pattern,
  init?: ES.Expression,
): ES.VariableDeclaration {
  return { type: "VariableDeclaration", kind, declarations: [{ type: "VariableDeclarator", id, init }] };
}

type Hole = ES.Node | readonly ES.Node[];

/** Parses a statement and puts nodes in its holes. A variable, literal or `this` may fill several. */
export function statement(text: TemplateStringsArray, ...holes: Hole[]): ES.Statement {
  return fill(numberHoles(text), holes);
}

export function expression(text: TemplateStringsArray, ...holes: Hole[]): ES.Expression {
  return (fill(`(${numberHoles(text)})`, holes) as ES.ExpressionStatement).expression;
}

const numberHoles = (text: TemplateStringsArray): string =>
  text.reduce((code, part, index) => `${code}$${index - 1}${part}`);

function fill(code: string, holes: Hole[]): ES.Statement {
  const program = parseProgram(code, { allowReturnOutsideFunction: true });
  const holeAt = (node: ES.Node): ES.Node[] | undefined =>
    node.type === "Identifier" && node.name.startsWith("$") ? [holes[Number(node.name.slice(1))]!].flat() : undefined;
  const holdsStatements = (node: ES.Node): boolean =>
    holeAt(node)?.every((item) => /Statement|Declaration/.test(item.type)) ?? false;

  rewrite(program, (node, { parent }) => {
    const isStatementHole = node.type === "ExpressionStatement" && holdsStatements(node.expression);
    if (parent!.node.type === "ExpressionStatement" && holdsStatements(node)) return undefined;
    return holeAt(isStatementHole ? node.expression : node)?.map((item) => (isSimple(item) ? { ...item } : item));
  });
  return program.body[0] as ES.Statement;
}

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
