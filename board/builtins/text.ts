import { numberText } from "./decimal.ts";
import { indexOf, isList, itemsOf } from "./lists.ts";
import { keysOf } from "./objects.ts";

/** `String(value)`. */
export function textOf(value: unknown): string {
  if (typeof value === "number") return numberText(value);
  return isList(value) && typeof value !== "string" ? join(value) : String(value);
}

/** `a + b`, where either may be text. */
export function add(a: unknown, b: unknown): unknown {
  return typeof a === "string" || typeof b === "string" ? textOf(a) + textOf(b) : (a as number) + (b as number);
}

export function join(items: ArrayLike<unknown>, separator = ","): string {
  return itemsOf(items)
    .map((item) => textOf(item ?? ""))
    .join(separator);
}

export function stringify(value: unknown): string | undefined {
  if (typeof value === "number") return isFinite(value) ? numberText(value) : "null";
  if (typeof value === "string") return `"${itemsOf(value).map(escape).join("")}"`;
  if (value === undefined || typeof value === "function") return undefined;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const object = value as Record<string, unknown>;
  if (typeof object.toJSON === "function") return stringify((object as { toJSON(): unknown }).toJSON());
  if (Array.isArray(value))
    return `[${itemsOf(value)
      .map((item) => stringify(item) ?? "null")
      .join()}]`;
  const members = [];
  for (const key of keysOf(object)) {
    const text = stringify(object[key]);
    if (text) members.push(`${stringify(key)!}:${text}`);
  }
  return `{${members.join()}}`;
}

function escape(character: string): string {
  const short = '"\\\b\f\n\r\t'.indexOf(character);
  if (short >= 0) return `\\${'"\\bfnrt'.charAt(short)}`;
  return character < " " ? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}` : character;
}

export function trimStart(text: string): string {
  return text.trim() && text.slice(text.indexOf(text.trim()));
}

export function trimEnd(text: string): string {
  return text.slice(0, text.indexOf(text.trim()) + text.trim().length);
}

export function replace(text: string, old: string, replacement: string): string {
  const found = indexOf(text, old);
  if (found < 0) return text;
  const before = text.slice(0, found);
  const after = text.slice(found + old.length);
  return before + expand(replacement, before, old, after) + after;
}

export function replaceAll(text: string, old: string, replacement: string): string {
  const parts = old ? split(text, old) : [""].concat(text.split(""), "");
  let end = parts[0]!.length;
  return parts.reduce((done, part) => {
    const inserted = expand(replacement, text.slice(0, end), old, text.slice(end + old.length));
    end += old.length + part.length;
    return done + inserted + part;
  });
}

/** Fills in the `$` patterns of a replacement. */
function expand(replacement: string, before: string, match: string, after: string): string {
  let text = "";
  for (let index = 0; index < replacement.length; index++) {
    const character = replacement.charAt(index);
    const pattern = character === "$" ? ["$", "`", "&", "'"].indexOf(replacement.charAt(index + 1)) : -1;
    text += pattern < 0 ? character : ["$", before, match, after][pattern]!;
    if (pattern >= 0) index++;
  }
  return text;
}

/** Espruino lets separators overlap. */
export function split(text: string, separator?: string, limit?: number): string[] {
  if (!separator) return (separator === "" ? text.split("") : [text]).slice(0, limit);
  const parts = [];
  let start = 0;
  for (let end = indexOf(text, separator); end >= 0; end = indexOf(text, separator, start)) {
    parts.push(text.slice(start, end));
    start = end + separator.length;
  }
  return parts.concat(text.slice(start)).slice(0, limit);
}

// With nothing to fill with, Espruino's own never return.

export function padStart(text: string, length: number, filler?: string): string {
  return filler === "" ? text : text.padStart(length, filler);
}

export function padEnd(text: string, length: number, filler?: string): string {
  return filler === "" ? text : text.padEnd(length, filler);
}
