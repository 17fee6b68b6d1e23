// A function takes five or more blocks of RAM for as long as it exists, even with its text in flash. One that
// begins with the directive "rare", and is called from one place, is moved there: it exists only while it runs.
// Its text is then skipped each time that the call is, so the directive does not suit a call from frequent code.
import type * as ES from "estree";
import { contains, isFunction, ownerOf, rewrite, walk, type AnyFunction } from "../tree.ts";

/** Relies on every variable having a name of its own. */
export function sinkRareFunctions(program: ES.Program, kept: readonly string[]): void {
  const functions = new Map<string, AnyFunction>();
  const rare = new Set<ES.Node>();
  /** For each name, the function that holds its one call. */
  const callers = new Map<string, ES.Node | undefined>(kept.map((name) => [name, undefined]));
  walk(program, (node, path) => {
    if (node.type === "Identifier" && path.key !== "id")
      callers.set(node.name, path.key === "callee" && !callers.has(node.name) ? ownerOf(path).node : undefined);
    if (!isFunction(node)) return;
    if (takeDirective(node)) rare.add(node);
    const name = declaredBy(node) ?? declaredBy(path.parent!.node);
    if (name && (rare.has(node) || !ownerOf(path.parent!).parent)) functions.set(name, node);
  });

  // What only a rare function calls is as rare. A closure that it made would keep its caller's variables in RAM.
  const isRare = (node: AnyFunction, caller: ES.Node): boolean =>
    rare.has(node) || (rare.has(caller) && !contains(node.body, isFunction) && !isFunction(node.body));
  const sunk = new Map<string, ES.Expression>();
  for (let before = -1; before < sunk.size;) {
    before = sunk.size;
    for (const [name, node] of functions) {
      const caller = callers.get(name);
      if (!caller || !isRare(node, caller)) continue;
      rare.add(node);
      sunk.set(name, node.type === "FunctionDeclaration" ? { ...node, type: "FunctionExpression", id: null } : node);
    }
  }

  rewrite(program, (node) => {
    const isEmpty = node.type === "VariableDeclaration" && node.declarations.length === 0;
    return isEmpty || sunk.has(declaredBy(node) ?? "") ? [] : undefined;
  });
  const moved = new Set<ES.Node>(sunk.values());
  const sink = (root: ES.Node): void =>
    rewrite(root, (node, { key }) => {
      const made = node.type === "Identifier" && key === "callee" ? sunk.get(node.name) : undefined;
      if (made) sink(made);
      else return unwrapped(node, moved);
      return made;
    });
  sink(program);
}

/** A moved function that takes nothing and declares nothing need not be a function. */
function unwrapped(node: ES.Node, moved: ReadonlySet<ES.Node>): ES.Node | undefined {
  const call = node.type === "ExpressionStatement" ? node.expression : node;
  if (call.type !== "CallExpression" || !moved.has(call.callee) || call.arguments.length > 0) return undefined;
  const { params, body } = call.callee as AnyFunction;
  const isOwnWord = (inner: ES.Node): boolean =>
    inner.type === "ThisExpression" || (inner.type === "Identifier" && inner.name === "arguments");
  if (params.length > 0 || body.type !== "BlockStatement" || contains(body, (it) => isOwnWord(it) || isFunction(it)))
    return undefined;
  const [first] = body.body;
  if (call === node) return first?.type === "ReturnStatement" ? (first.argument ?? undefined) : undefined;
  return body.body.every(({ type }) => type === "ExpressionStatement") ? body : undefined;
}

function takeDirective({ body }: AnyFunction): boolean {
  const first = body.type === "BlockStatement" ? body.body[0] : undefined;
  if (!first || !("directive" in first) || first.directive !== "rare") return false;
  (body as ES.BlockStatement).body.shift();
  return true;
}

function declaredBy(node: ES.Node): string | undefined {
  const isDeclaration = node.type === "FunctionDeclaration" || node.type === "VariableDeclarator";
  return isDeclaration && node.id.type === "Identifier" ? node.id.name : undefined;
}
