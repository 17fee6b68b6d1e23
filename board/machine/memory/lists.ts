// Arrays that grow. Each has a header: its length, the address of its items, and how many there is room for.
import { asLength, peekWord, pokeWord } from "../intrinsics.ts";
import { moveBytes, WORD } from "./bytes.ts";
import { storedText, storeText, textLength } from "./text.ts";

const ITEMS = WORD;
const ROOM = 2 * WORD;
/** Espruino keeps a smaller array in pieces, and then it has no address. */
const SMALLEST_FLAT = 40;

/** Of each array that has outgrown its room in the block, the present items and those before them. */
const extensions: Record<number, [Uint32Array, Uint32Array | undefined]> = {};

function extend(header: number, bytes: number): number {
  "script 0 | 0";
  "rare";
  const items = new Uint32Array((bytes + SMALLEST_FLAT) >> 2);
  const address = E.getAddressOf(items, true);
  if (!address) throw new Error("out of memory");
  // The last ones are kept too, because they have yet to be copied.
  const last = extensions[header];
  extensions[header] = [items, last && last[0]];
  return address;
}

/** Takes so many items out at a place, and leaves a gap for others there. */
export function replaceItems(header: number, size: number, place: number, removed: number, added: number): void {
  const length = peekWord(header);
  let items = peekWord(header + ITEMS);
  if (length + added - removed > peekWord(header + ROOM)) {
    const room = (length + added) * 2;
    const larger = extend(header, room * size);
    moveBytes(larger, items, length * size);
    pokeWord(header + ITEMS, (items = larger));
    pokeWord(header + ROOM, room);
  }
  pokeWord(header, length + added - removed);
  moveBytes(items + (place + added) * size, items + (place + removed) * size, (length - place - removed) * size);
}

// In a list of texts each item is its length and then its characters, in whole words. The header counts those words.

const wordsFor = (length: number): number => (length + 2 * WORD - 1) >> 2;
const addressOfWord = (header: number, word: number): number => peekWord(header + ITEMS) + word * WORD;
const wordAfter = (header: number, word: number): number => word + wordsFor(peekWord(addressOfWord(header, word)));

function wordsBefore(header: number, index: number): number {
  let words = 0;
  for (; index > 0; index--) words = wordAfter(header, words);
  return words;
}

export function countTexts(header: number): number {
  let count = 0;
  for (let words = 0; words < peekWord(header); count++) words = wordAfter(header, words);
  return count;
}

export const textIn = (header: number, index: number): string =>
  storedText(addressOfWord(header, wordsBefore(header, index)));

/** Takes so many texts out at a place, and leaves there an empty one with so many words, or with 0 none. */
export function replaceTexts(header: number, index: number, removed: number, words: number): number {
  const place = wordsBefore(header, index);
  replaceItems(header, WORD, place, wordsBefore(header, index + removed) - place, words);
  const address = addressOfWord(header, place);
  if (words) pokeWord(address, 0);
  return address;
}

export function setTextIn(header: number, index: number, text: string): void {
  storeText(replaceTexts(header, index, 1, wordsFor(textLength(text))), text, textLength(text));
}

/** Any items that are missing before it are empty. */
export function putTextIn(header: number, index: number, text: string): void {
  while (countTexts(header) <= index) replaceTexts(header, countTexts(header), 0, 1);
  setTextIn(header, index, text);
}

/** The variable of a text whose room is taken on request holds its address. Until then it is itself an empty text. */
export const requestedText = (variable: number): number => peekWord(variable) || variable;

export function requestRoom(variable: number, longest: number): void {
  if (!peekWord(variable)) pokeWord(variable, extend(variable, asLength(longest)));
}
