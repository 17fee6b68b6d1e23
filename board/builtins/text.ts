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
  return found < 0 ? text : text.slice(0, found) + replacement + text.slice(found + old.length);
}

export function replaceAll(text: string, old: string, replacement: string): string {
  return (old ? text.split(old) : [""].concat(text.split(""), "")).join(replacement);
}

export function splitAtMost(text: string, separator: string, limit: number): string[] {
  return text.split(separator).slice(0, limit);
}
