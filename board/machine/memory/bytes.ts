// In this folder a sum of integers is a word, which wraps: it is all work on addresses.
import { peekByte, peekWord, pokeByte, pokeWord } from "../intrinsics.ts";

export const WORD = 4;

/** The two stretches may overlap. */
export function moveBytes(to: number, from: number, count: number): void {
  if (to > from) while (--count >= 0) pokeByte(to + count, peekByte(from + count));
  else if ((to | from | count) & (WORD - 1)) for (let at = 0; at < count; at++) pokeByte(to + at, peekByte(from + at));
  else for (let at = 0; at < count; at += WORD) pokeWord(to + at, peekWord(from + at));
}
