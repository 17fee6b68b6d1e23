// Text, for the link and the tracer. One is a word: its length, and where it starts relative to an origin.
// New text is made at the top of the scratch buffer, so adding to the latest copies only what is added.
import { itemsAddress, namesAddress, peekByte, peekWord, pokeByte, pokeWord } from "../intrinsics.ts";
import { textOfWord, wordOfText } from "../intrinsics.ts";
import { moveBytes, WORD } from "./bytes.ts";

const LENGTH_BITS = 12;
const LONGEST = (1 << LENGTH_BITS) - 1;

/** Each build gives it the size that it needs. */
export const scratch = new Uint8Array(0);
export let scratchTop = 0;
/** Data of no size lies at the start of the block, whose address is always in a register. */
const ORIGIN = new Uint8Array(0);

export const scratchStart = (): number => itemsAddress(scratch) - itemsAddress(ORIGIN);

export const textLength = (text: string | undefined): number => wordOfText(text) & LONGEST;
const offsetOf = (text: string | undefined): number => wordOfText(text) >> LENGTH_BITS;
const textAt = (offset: number, length: number): string => textOfWord((offset << LENGTH_BITS) + length);

export function startOf(text: string | undefined): number {
  return itemsAddress(ORIGIN) + offsetOf(text);
}

function refuseLength(): never {
  throw new Error("no room for text");
}

/** Takes the next characters of the buffer, which must have one more for the zero that ends a text in C. */
export function claimText(length: number): string {
  const text = textAt(scratchTop, length);
  if (itemsAddress(ORIGIN) + scratchTop + length >= itemsAddress(scratch) + scratch.length) refuseLength();
  scratchTop += length;
  return text;
}

export function releaseText(mark: number): void {
  scratchTop = mark;
}

export function copyText(text: string): string {
  const copy = claimText(textLength(text));
  moveBytes(startOf(copy), startOf(text), textLength(text));
  return copy;
}

/** Frees all from `mark` on, but for one text. */
export function keepText(text: string, mark: number): string {
  // It is an earlier text that has only been added to.
  if (offsetOf(text) < mark && offsetOf(text) + textLength(text) === scratchTop) return text;
  scratchTop = mark;
  return copyText(text);
}

/** The text, at the top of the buffer. */
export function opened(text: string): string {
  return offsetOf(text) + textLength(text) === scratchTop ? text : copyText(text);
}

export function appendText(text: string, added: string): string {
  if (offsetOf(text) + textLength(text) !== offsetOf(added)) {
    text = opened(text);
    copyText(added);
  }
  return textOfWord(wordOfText(text) + textLength(added));
}

export function appendCharacter(text: string, code: number): string {
  text = opened(text);
  pokeByte(startOf(claimText(1)), code);
  return textOfWord(wordOfText(text) + 1);
}

export function appendName(text: string, id: number): string {
  let name = namesAddress();
  for (; id > 0; id--) name += peekByte(name) + 1;
  for (let left = peekByte(name); left > 0; left--) text = appendCharacter(text, peekByte(++name));
  return text;
}

export const textOfName = (id: number): string => appendName(textOfWord(0), id);

/** The number of a name, which must be one of the program's. */
export function idOfName(text: string): number {
  const mark = scratchTop;
  // The first few numbers are those of false, true, undefined and null.
  let id = 4;
  for (; !areSameText(text, textOfName(id)); id++) scratchTop = mark;
  return id;
}

/** A variable holds its length, and then its characters. */
export function storedText(variable: number): string {
  return textAt(variable + WORD - itemsAddress(ORIGIN), peekWord(variable));
}

export function extendText(variable: number, text: string, longest: number): void {
  const length = peekWord(variable);
  if (length + textLength(text) > longest) refuseLength();
  pokeWord(variable, length + textLength(text));
  moveBytes(variable + WORD + length, startOf(text), textLength(text));
}

export function storeText(variable: number, text: string, longest: number): void {
  pokeWord(variable, 0);
  extendText(variable, text, longest);
}

/** It shares the characters. Unlike JavaScript's, it is empty if `to` is before `from`. */
export function substring(text: string, from: number, to = LONGEST): string {
  if (to > textLength(text)) to = textLength(text);
  if (from < 0) from = 0;
  return textAt(offsetOf(text) + from, to > from ? to - from : 0);
}

export const characterAt = (text: string, index: number): string => substring(text, index, index + 1);

/** Past the end it is 0, where JavaScript has NaN. */
export function codeAt(text: string, index: number): number {
  return index < textLength(text) ? peekByte(startOf(text) + index) : 0;
}

export function indexOfCharacter(text: string, code: number): number {
  const start = startOf(text);
  for (let index = 0; index < textLength(text); index++) if (peekByte(start + index) === code) return index;
  return -1;
}

export function isCharacter(text: string | undefined, code: number): boolean {
  return textLength(text) === 1 && peekByte(startOf(text)) === code;
}

export function areSameText(first: string, second: string): boolean {
  let left = textLength(first);
  if (left !== textLength(second)) return false;
  while (--left >= 0) if (peekByte(startOf(first) + left) !== peekByte(startOf(second) + left)) return false;
  return true;
}

const COMMA = 44;

/** As `text.split(",")[index]`. */
export function fieldAt(text: string, index: number): string | undefined {
  for (;;) {
    const comma = indexOfCharacter(text, COMMA);
    if (--index < 0) return comma < 0 ? text : substring(text, 0, comma);
    if (comma < 0) return undefined;
    text = substring(text, comma + 1);
  }
}
