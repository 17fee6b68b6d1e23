// A function's directives say where it runs. They mean nothing to Node or to Espruino.
//
// - "native": it is machine code. Samples of its parameters may follow, for calls from script.
// - "script", "rare": it stays script. A sample of its result may follow "script", or the word "uncaught". A rare one
//   takes less RAM, and is slower to call.
// - "component N": it is a handler of the kind of component whose first atom is N.
// - "once": it is a factory that is called once, as the program loads.
// - "reserves KIND": it is one of the declarations in runtime/reserve.ts.
// - "builtin NAME": machine code has that function of board/machine in its place.
import type * as ES from "estree";
import { identifier, isFunction, rewrite, walk, type AnyFunction } from "../language/tree.ts";

const WORDS = ["native", "script", "component", "once", "reserves", "builtin"] as const;

/** After "native": its one parameter is a stream of text, which it takes in pieces of any length. */
export const IN_PIECES = "in pieces";

/** After "script": it has no result, and machine code need not catch what it throws, which makes the call quicker. */
export const UNCAUGHT = "uncaught";

const wordsOf = (node: ES.Node): string[] =>
  "directive" in node ? String((node as ES.Directive).expression.value).split(/ (.*)/s) : [];

/** What follows the word, if the function has that directive. */
export function directiveOf({ body }: AnyFunction, word: (typeof WORDS)[number] | "rare"): string | undefined {
  for (const statement of body.type === "BlockStatement" ? body.body : []) {
    const [first, rest = ""] = wordsOf(statement);
    if (first === undefined) break;
    if (first === word) return rest;
  }
  return undefined;
}

export function staysScript(node: AnyFunction): boolean {
  return (directiveOf(node, "script") ?? directiveOf(node, "rare")) !== undefined;
}

/** Leaves nothing of them in a script, in which a call to a reservation, or to a built-in that only returns, is just its result. */
export function dropDirectives(program: ES.Program): void {
  const reservations = new Map<string, ES.FunctionDeclaration>();
  walk(program, (node) => {
    if (
      node.type === "FunctionDeclaration" &&
      (directiveOf(node, "reserves") ?? directiveOf(node, "builtin")) &&
      node.body.body.length <= 2
    )
      reservations.set(node.id.name, node);
    return !isFunction(node);
  });
  rewrite(program, (node) => {
    if ((WORDS as readonly unknown[]).includes(wordsOf(node)[0])) return [];
    const callee =
      node.type === "CallExpression" && node.callee.type === "Identifier" && reservations.get(node.callee.name);
    if (!callee) return undefined;
    const last = callee.body.body.at(-1);
    if (last?.type !== "ReturnStatement") return identifier("undefined");
    return last.argument!.type === "Identifier" ? node.arguments[0] : { ...last.argument! };
  });
}
