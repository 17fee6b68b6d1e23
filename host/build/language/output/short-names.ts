// The names that the minifier gives to variables.
import type * as ES from "estree";
import { ownerOf } from "../tree.ts";
import { Census } from "./census.ts";
import { KEYWORDS } from "./repairs.ts";

/** Espruino has `E`, and a Pixl.js has `g`. */
const LETTERS = "abcdefhijklmnopqrstuvwxyzABCDFGHIJKLMNOPQRSTUVWXYZ$_";
/** A longer name that begins with one of these is never a pin, a built-in, or `of`. */
const INITIALS = "abcdefghijklmnpqrstvwxyz";

export function shortName(index: number): string {
  if (index < LETTERS.length) return LETTERS.charAt(index);
  const rest = index - LETTERS.length;
  return INITIALS.charAt(rest % INITIALS.length) + shortName(Math.floor(rest / INITIALS.length));
}

/** A new name for each top-level variable that is not `kept`. Those that are mentioned most get the shortest. */
export function globalNames(program: ES.Program, kept: readonly string[]): Map<string, string> {
  const { declarations, uses } = new Census(program);
  const globals = [...declarations].flatMap(([name, [declared]]) => {
    const holder = declared!.parent!;
    const isVariable = /^(VariableDeclarator|FunctionDeclaration)$/.test(holder.node.type) && declared!.key === "id";
    return isVariable && !ownerOf(holder).parent && !kept.includes(name) ? [name] : [];
  });
  const isTaken = (name: string): boolean =>
    KEYWORDS.has(name) || kept.includes(name) || (uses.has(name) && !declarations.has(name));
  const names = new Map<string, string>();
  let index = 0;
  for (const name of globals.sort((one, other) => uses.of(other).length - uses.of(one).length)) {
    while (isTaken(shortName(index))) index++;
    names.set(name, shortName(index++));
  }
  return names;
}
