// Values as the trace writes them, which docs/protocol.md describes.
import { DOUBLE, STATUS_ITEMS, STRING } from "../../runtime/protocol/trace.ts";

const CHARACTERS_PER_ITEM = 8;
/** A double in base64, without the padding. */
const DOUBLE_LENGTH = 11;
/** Stands for a list or an object that has yet to be encoded. No encoded value has this character. */
export const NESTED = "?";

const double = new Float64Array(1);
const doubleBytes = new Uint8Array(double.buffer);

export function encodeSimple(value: unknown, most: number): string {
  if (typeof value === "string") return STRING + btoa(value.slice(0, most * CHARACTERS_PER_ITEM));
  if (typeof value === "object" && value) return NESTED;
  if (typeof value === "function") return "";
  // A whole number goes in decimal, but for zero, whose sign would be lost.
  if (typeof value !== "number" || (value && value === (value | 0))) return `${value as number}`;
  double[0] = value;
  return DOUBLE + btoa(doubleBytes as never).slice(0, DOUBLE_LENGTH);
}

/** Any value. Machine code has a copy of this for each type, and so no recursion. */
export function encodeTyped(value: unknown, most: number): string {
  // Apart, so that each test narrows the type.
  if (typeof value !== "object") return encodeSimple(value, most);
  if (!value) return "null";
  const isList = Array.isArray(value) || ArrayBuffer.isView(value);
  let encoded = isList ? "[," : "{,";
  let left = most;
  if (isList) {
    for (const item of value as unknown[]) {
      if (left <= 0) break;
      encoded = withItem(encoded, item, most);
      left--;
    }
  } else {
    for (const key in value) {
      if (left <= 0) break;
      encoded = withItem(withItem(encoded, key, STATUS_ITEMS << 2), (value as never)[key], most);
      left--;
    }
  }
  return `${encoded}]`;
}

function withItem(encoded: string, item: unknown, most: number): string {
  return `${encoded}${encodeTyped(item, most >> 2)},`;
}
