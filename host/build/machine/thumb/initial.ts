// Packs the block's initial values, and unpacks them on the chip.
//
// The packed form is a list of steps. A step's first byte is `llcnnnnn`: pass over n bytes, or if c is set copy them
// from some distance back; then take the l bytes that follow in the list. The step that would copy nothing and take
// nothing sets the distance, from the two bytes that follow. A zero ends the list.
//
// A pointer is packed as an offset with a tag above it, which no other word of the block has. A second pass finds them.

import { dataSection, type Section } from "./code.ts";
import type { Library } from "./library/index.ts";
import { CONSTANTS, type Places } from "./places.ts";

const MOST_RUN = 31;
const MOST_TAKEN = 3;
const COPY = 0x20;
const MOST_DISTANCE = 0xffff;
/** How far ahead two distances are compared, and how many earlier places of a word are tried. */
const LOOKAHEAD = 96;
const CANDIDATES = 12;

const UNPACK = `
            push  {r0-r3, lr}
            adr   r0, packed
            subs  r1, r3, #1
    .step:  bl    .byte
            beq   .done
            cmp   r2, #${COPY}
            beq   .distance
            lsrs  r4, r2, #6
            lsls  r5, r2, #27
            lsrs  r5, #27
            lsls  r2, #26
            bmi   .copy
            adds  r1, r5
    .take:  subs  r4, #1
            bmi   .step
            bl    .byte
            adds  r1, #1
            strb  r2, [r1, #0]
            b     .take
    .copy:  subs  r5, #1
            bmi   .take
            adds  r1, #1
            ldrb  r2, [r1, r6]
            strb  r2, [r1, #0]
            b     .copy
    .distance:
            bl    .byte
            lsls  r6, r2, #8
            bl    .byte
            adds  r6, r2
            negs  r6, r6
            b     .step
    .byte:  ldrb  r2, [r0, #0]
            adds  r0, #1
            cmp   r2, #0
            bx    lr
    .done:`;

/** r1 is the last byte that was unpacked. The lowest bit of a packed pointer says that it points to a constant. */
const relocate = (tag: number, bits: number): string => `
            adr   r0, constants
            movs  r4, r3
            ldr   r5, =${tag << bits}
    .word:  ldr   r2, [r4, #0]
            subs  r2, r5
            lsrs  r6, r2, #${bits}
            bne   .next
            movs  r6, r3
            lsrs  r2, #1
            blo   .base
            movs  r6, r0
    .base:  adds  r2, r6
            str   r2, [r4, #0]
    .next:  adds  r4, #4
            cmp   r4, r1
            bls   .word`;

/** The routine `initialise`, which keeps r0-r3 and takes the block in r3, and its data. There are none for a blank block. */
export function initialiser(places: Places, library: Library): Section[] {
  const image = new Uint8Array(places.blockBytes);
  const words = new Uint32Array(image.buffer);
  const pointers = new Map<number, number>();
  for (const [data, place] of places.inBlock) {
    image.set(data.initial ?? [], place);
    for (const { at, to } of data.pointers ?? []) {
      const address = places.addressOf(to.of, to.offset);
      pointers.set((place + at) / 4, 2 * address.value + (address.data === CONSTANTS ? 1 : 0));
    }
  }
  const bits = 2 * Math.max(places.blockBytes, places.constantBytes) < 0x10000 ? 16 : 20;
  const taken = new Set(words.map((word) => word >>> bits));
  let tag = 1;
  while (taken.has(tag)) tag++;
  for (const [index, offset] of pointers) words[index] = (tag << bits) + offset;

  const used = image.subarray(0, image.findLastIndex(Boolean) + 1);
  if (used.length === 0) return [];
  const text = `${UNPACK}${pointers.size > 0 ? relocate(tag, bits) : ""}
            pop   {r0-r3, pc}`;
  return [
    library.section("initialise", text),
    dataSection("initial values", library.label("packed"), pack(used, words)),
  ];
}

function pack(bytes: Uint8Array, words: Uint32Array): Uint8Array {
  const steps: number[] = [];
  const seen = new Map<number, number[]>();
  let distance = Infinity;
  let noted = 0;

  const runAt = (at: number, back: number): number => {
    let end = at;
    while (end < bytes.length && end - at < MOST_RUN && bytes[end] === (back > 0 ? bytes[end - back] : 0)) end++;
    return end - at;
  };
  const matchesAt = (at: number, back: number): number => {
    let count = 0;
    for (let each = at; each < at + LOOKAHEAD; each++) if (bytes[each] && bytes[each] === bytes[each - back]) count++;
    return count;
  };
  /** Goes back to an earlier place of the word that holds the next byte that is not zero, if that saves bytes. */
  const chooseDistance = (at: number): void => {
    const index = (at + runAt(at, 0)) >> 2;
    for (; noted < index; noted++) {
      if (words[noted]) seen.set(words[noted]!, [noted, ...(seen.get(words[noted]!) ?? []).slice(0, CANDIDATES)]);
    }
    let [best, mostMatches] = [distance, matchesAt(at, distance) + 3];
    for (const earlier of seen.get(words[index]!) ?? []) {
      const back = 4 * (index - earlier);
      const matches = back > 0 && back <= MOST_DISTANCE ? matchesAt(at, back) : 0;
      if (matches > mostMatches) [best, mostMatches] = [back, matches];
    }
    if (best !== distance) steps.push(COPY, best >> 8, best & 0xff);
    distance = best;
  };
  const longestRun = (at: number): number => Math.max(runAt(at, 0), runAt(at, distance));

  for (let at = 0; at < bytes.length;) {
    chooseDistance(at);
    const run = longestRun(at);
    const step = run | (run > runAt(at, 0) ? COPY : 0);
    const start = (at += run);
    while (at < bytes.length && at - start < MOST_TAKEN && longestRun(at) === 0) at++;
    steps.push(step | ((at - start) << 6), ...bytes.subarray(start, at));
  }
  return Uint8Array.from([...steps, 0]);
}
