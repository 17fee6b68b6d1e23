// Espruino reads a single byte in place of each reserved word and each long operator, and reads it faster.
import { tokenizer } from "acorn";

/** The order of `LEX_TYPES` in Espruino's jslex.h, which promises never to change it. */
const IN_ORDER = `== === != !== <= << <<= >= >> >>> >>= >>>= += -= ++ -- *= /= %= &= && |= || ^= =>
  if else do while for break continue function return var let const this throw try catch finally true false null
  undefined new in instanceof switch case default delete typeof void debugger class extends super static of`;
const FIRST_TOKEN = 0x8a;

const TOKENS = new Map([
  ...IN_ORDER.split(/\s+/).map((text, index) => [text, String.fromCharCode(FIRST_TOKEN + index)] as const),
  ["??", "\xd0"],
]);
const TEXTS = new Map([...TOKENS].map(([text, token]) => [token, text]));

export interface Tokenised {
  /** One character is one byte. */
  readonly text: string;
  /** For each byte, the place in the script that it stands for. */
  readonly places: readonly number[];
}

/** Takes a script in ASCII. */
export function tokenise(code: string): Tokenised {
  let text = "";
  let copied = 0;
  const places: number[] = [];
  function copyUpTo(end: number): void {
    text += code.slice(copied, end);
    while (copied < end) places.push(copied++);
  }
  for (const { start, end, type } of tokenizer(code, { ecmaVersion: "latest" })) {
    const token = type.label !== "template" && TOKENS.get(code.slice(start, end));
    if (!token) continue;
    copyUpTo(separatesWords(code, start - 1) ? start - 1 : start);
    text += token;
    places.push(start);
    copied = separatesWords(code, end) ? end + 1 : end;
  }
  copyUpTo(code.length);
  return { text, places };
}

/** Gives back the very script that was tokenised, column for column. */
export function expandTokens(text: string): string {
  const spaced = text.replace(/[\x8a-\xd0]/g, (token) => `\0${TEXTS.get(token) ?? token}\0`);
  return spaced.replace(/(?<=[\w$])\0+(?=[\w$])/g, " ").replaceAll("\0", "");
}

function separatesWords(code: string, at: number): boolean {
  return /^[\w$] [\w$]$/.test(code.substring(at - 1, at + 2));
}
