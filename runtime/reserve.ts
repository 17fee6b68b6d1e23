// Declarations for code that also runs as machine code, whose memory is fixed when it is built. Anywhere else each is
// only its first value.
/* eslint-disable @typescript-eslint/no-unused-vars -- the sizes are for the compiler */

/** For a variable that always holds a 32-bit integer. */
export function integer(initial: number): number {
  "reserves integer";
  return initial;
}

export function textOfAtMost(characters: number): string {
  "reserves text";
  return "";
}

/** Its room is not in the block. It is taken when the variable is first set with `=`, which may throw. */
export function textOnRequest(characters: number): string {
  "reserves text on request";
  return "";
}

/** @param longest The characters in an item, if they are texts. A shorter one leaves more room for the others. */
export function listWithRoom<Item>(items: number, longest?: number): Item[] {
  "reserves list";
  return [];
}
