// A function takes five or more blocks of RAM for as long as it exists, even with its text in flash. One that
// begins with the directive "rare", and is called from one place, is moved there: it exists only while it runs.
// Its text is then skipped each time that the call is, so the directive does not suit a call from frequent code.
import type * as ES from "estree";
import { isFunction, rewrite, walk } from "../tree.ts";

/** Relies on every variable having a name of its own. */
export function sinkRareFunctions(program: ES.Program): void {
  const rare = new Map<string, ES.FunctionExpression>();
  const calls = new Map<string, number>();
  walk(program, (node, { key, parent }) => {
    if (node.type === "Identifier" && key !== "id") {
      calls.set(node.name, (calls.get(node.name) ?? 0) + (key === "callee" ? 1 : Infinity));
    }
    if (!isFunction(node) || node.body.type !== "BlockStatement") return;
    const [first] = node.body.body;
    if (!first || !("directive" in first) || first.directive !== "rare") return;
    node.body.body.shift();
    const name = declaredBy(node) ?? declaredBy(parent!.node);
    if (name) rare.set(name, { type: "FunctionExpression", params: node.params, body: node.body, loc: node.loc });
  });
  for (const name of rare.keys()) if (calls.get(name) !== 1) rare.delete(name);

  rewrite(program, (node, { key }) => {
    if (rare.has(declaredBy(node) ?? "")) return [];
    if (node.type === "VariableDeclaration" && node.declarations.length === 0) return [];
    return node.type === "Identifier" && key === "callee" ? rare.get(node.name) : undefined;
  });
}

function declaredBy(node: ES.Node): string | undefined {
  const isDeclaration = node.type === "FunctionDeclaration" || node.type === "VariableDeclarator";
  return isDeclaration && node.id.type === "Identifier" ? node.id.name : undefined;
}
