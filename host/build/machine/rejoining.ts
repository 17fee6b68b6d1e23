// A "script" function is often only a few lines that machine code cannot run. Where its one caller is script too, it goes
// back in there, since each call takes 320 bytes of a board's stack.
import type * as ES from "estree";
import { block, copyOf, declaration, rewrite, runs, walk, type Path } from "../language/tree.ts";
import { directiveOf } from "./directives.ts";

export function rejoinScript(program: ES.Program): void {
  const functions = new Map<string, ES.FunctionDeclaration>();
  walk(program, (node) => {
    const isApart = node.type === "FunctionDeclaration" && directiveOf(node, "script") !== undefined;
    if (isApart && !runs(node.body, ({ type }) => type === "ReturnStatement")) functions.set(node.id.name, node);
  });
  const uses = new Map([...functions.keys()].map((name) => [name, [] as Path[]]));
  walk(program, (node, path) => {
    if (node.type === "Identifier" && path.key !== "id") uses.get(node.name)?.push(path);
  });

  const replacements = new Map<ES.Node, ES.Statement[]>();
  for (const [name, node] of functions) {
    const [use, ...others] = uses.get(name)!;
    const statement = use?.key === "callee" ? use.parent!.parent! : undefined;
    if (others.length > 0 || statement?.node.type !== "ExpressionStatement") continue;
    const given = (use!.parent!.node as ES.CallExpression).arguments as ES.Expression[];
    const parameters = node.params.map((parameter, index) => declaration("let", parameter, given[index]));
    const body = [...parameters, ...node.body.body.filter((item) => !("directive" in item))].map((item) =>
      copyOf(item),
    );
    replacements.set(node, []).set(statement.node, statement.key === "body" ? body : [block(...body)]);
  }
  rewrite(program, (node) => replacements.get(node));
}
