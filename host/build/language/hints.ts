// What the model's compiler knows and JavaScript cannot say. Neither hint changes what a module does under Node,
// and neither reaches the board.
import type * as ES from "estree";
import { copyOf, directive, parseExpression, statement, substitute, walk } from "./tree.ts";

const GIVES = "gives ";
const SHARES = "$shares$";

/**
 * A function that returns only values like its sample, and returns such a value unchanged. A call is dropped
 * where its argument is certainly like the sample, and gives way to the function's result elsewhere.
 */
export interface Hint {
  readonly sample: ES.Expression;
  readonly parameter: string;
  readonly result: ES.Expression;
}

/**
 * The body of such a function. In the sample, `||` joins alternatives, a string stands for itself, and a value of
 * any other expression for all of its kind.
 */
export function hintBody(sample: string, result: ES.Expression): ES.Statement[] {
  return [directive(GIVES + sample), statement`return ${result}`];
}

export function hintOf({ params, body }: ES.FunctionDeclaration): Hint | undefined {
  const text = body.body
    .map((item) => "directive" in item && String((item as ES.Directive).expression.value))
    .find((directive) => directive && directive.startsWith(GIVES));
  const last = body.body.at(-1);
  const result = last?.type === "ReturnStatement" && last.argument;
  if (!text || !result || !params[0]) return undefined;
  return {
    sample: parseExpression(text.slice(GIVES.length)),
    parameter: (params[0] as ES.Identifier).name,
    result,
  };
}

/** What takes the place of a call that is needed. */
export function pasteHint({ parameter, result }: Hint, argument: ES.Node): ES.Node {
  return substitute(copyOf(result), (name) => (name === parameter ? (argument as ES.Expression) : undefined));
}

/**
 * A variable that is never in use at the same time as the others of its group. Each has a name of its own
 * while values are followed, and on the board they are one.
 */
export function sharedName(group: string, member: number): string {
  return `${group}${SHARES}${member}`;
}

export function mergeSharedVariables(program: ES.Program): void {
  walk(program, (node) => {
    if (node.type === "Identifier") node.name = node.name.split(SHARES)[0]!;
  });
  const declared = new Set<string>();
  program.body = program.body.filter((item) => {
    const [only, ...others] = item.type === "VariableDeclaration" ? item.declarations : [];
    if (!only || only.init || others.length > 0) return true;
    const { name } = only.id as ES.Identifier;
    return !declared.has(name) && declared.add(name);
  });
}
