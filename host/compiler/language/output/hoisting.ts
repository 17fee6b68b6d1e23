// On Espruino a function or a `var` exists only once its declaration has run. Lookup walks a scope in the
// order of declaration, so each is moved no further up than it must be.
import type * as ES from "estree";
import {
  declaration,
  identifier,
  isFunction,
  namesIn,
  prepend,
  runs,
  statementsOf,
  walk,
  type AnyFunction,
  type Path,
} from "../tree.ts";

/** Relies on every variable having a name of its own. */
export function hoistDeclarations(program: ES.Program): void {
  walk(program, (node) => {
    if (node.type === "Program" || (isFunction(node) && node.body.type === "BlockStatement")) hoistIn(node);
    if (node.type === "BlockStatement") openScope(node.body);
  });
}

/** A block's scope begins at its first `let`, and a closure made before that would never see it. */
function openScope(body: ES.Statement[]): void {
  const first = body.findIndex((item) => item.type === "VariableDeclaration" && item.kind !== "var");
  if (body.slice(0, Math.max(first, 0)).some((item) => runs(item, isFunction)))
    body.unshift(declaration("let", identifier("$scope")));
}

function hoistIn(owner: AnyFunction | ES.Program): void {
  const body = statementsOf(owner);
  const waiting = new Map<string, ES.FunctionDeclaration>();
  for (const item of body) if (item.type === "FunctionDeclaration") waiting.set(item.id.name, item);

  const ordered: ES.Statement[] = [];
  function placeFunctionsOf(user: ES.Node): void {
    for (const name of waiting.size ? namesIn(user) : []) {
      const needed = waiting.get(name);
      if (!needed) continue;
      waiting.delete(name);
      ordered.push(needed);
      placeFunctionsOf(needed);
    }
  }
  for (const item of body) {
    if (item.type === "FunctionDeclaration") continue;
    placeFunctionsOf(item);
    ordered.push(item);
  }
  body.splice(0, body.length, ...ordered, ...waiting.values());

  const early = usedBeforeDeclared(owner);
  if (!early.length) return;
  const declarations = early.flatMap((name) => declaration("var", identifier(name)).declarations);
  const isRedundant = ({ id, init }: ES.VariableDeclarator): boolean =>
    !init && early.includes((id as ES.Identifier).name);
  for (const item of body)
    if (item.type === "VariableDeclaration") item.declarations = item.declarations.filter((one) => !isRedundant(one));
  body.splice(
    0,
    body.length,
    ...body.filter((item) => item.type !== "VariableDeclaration" || item.declarations.length),
  );
  prepend(body, { type: "VariableDeclaration", kind: "var", declarations });
}

/** A mention is safe if it comes after a declaration, and inside the block or branch that holds the declaration. */
function usedBeforeDeclared(owner: AnyFunction | ES.Program): string[] {
  const declaredIn = new Map<string, ES.Node[]>();
  const early = new Set<string>();
  const root = owner.type === "Program" ? owner : owner.body;

  walk(root, (node, path) => {
    if (node.type !== "Identifier") return;
    const statement = path.key === "id" ? path.parent!.parent : undefined;
    if (statement?.node.type === "VariableDeclaration" && statement.node.kind === "var") {
      if (!isInside(statement, isFunction))
        declaredIn.set(node.name, [...(declaredIn.get(node.name) ?? []), regionOf(statement)]);
    } else {
      const regions = declaredIn.get(node.name);
      if (!regions || !isInside(path, (above) => regions.includes(above))) early.add(node.name);
    }
  });
  const params = owner.type === "Program" ? [] : owner.params.map((param) => (param as ES.Identifier).name);
  return [...declaredIn.keys()].filter((name) => early.has(name) && !params.includes(name));
}

function isInside(path: Path, test: (node: ES.Node) => boolean): boolean {
  for (let above = path.parent; above; above = above.parent) if (test(above.node)) return true;
  return false;
}

/** The node within which a statement has certainly run, for whatever follows it. */
function regionOf(statement: Path): ES.Node {
  const { key, parent } = statement;
  if (key === "init" || key === "left") return isList(parent!.parent!.node) ? parent!.parent!.node : parent!.node;
  return isList(parent!.node) ? parent!.node : statement.node;
}

const isList = ({ type }: ES.Node): boolean => type === "Program" || type === "BlockStatement" || type === "SwitchCase";
