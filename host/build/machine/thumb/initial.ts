// Packs the block's initial values, and unpacks them on the chip. The records of a kind's instances lie side by side,
// and most of their fields are equal or rise evenly, so each word is guessed from those at some distance before it.
//
// The packed form is a list of steps, whose first byte is `nnnnnsss`. Its style s says how a word is guessed. In a run,
// n guesses are right. In a patch, one word is the guess plus those of its four bytes that n has a bit for, which follow.

import { dataSection, type Section } from "./code.ts";
import type { Library } from "./library/index.ts";
import { alignedSize, CONSTANTS, type Places } from "./places.ts";

/** The styles of a run: each word is zero, is the same as the one at the distance, or continues the two before it. */
const [BLANK, SAME, RISING] = [0, 1, 2];
/** Added to those, it gives the styles of a patch. Two more start from an address. */
const PATCH = 4;
const [FROM_CONSTANTS, FROM_BLOCK] = [3, 7];
/** Steps that would be empty runs. A distance in words follows the second. */
const [END, SET_DISTANCE] = [0, 1];

const LONGEST_RUN = 31;
const LONGEST_DISTANCE = 255;
/** Tables of pointers and of bytes. The other distances that are tried are the sizes of records. */
const USUAL_DISTANCES = [1, 2, 3];

/** Addresses are not known until the chip runs, so these stand for them. No sum of words comes near either. */
const BLOCK_ADDRESS = 2 ** 40;
const CONSTANTS_ADDRESS = 2 ** 46;

const UNPACK = `
            push  {r0-r3, lr}
            adr   r0, packed
            movs  r1, r3
    .step:  ldrb  r4, [r0, #0]
            adds  r0, #1
            cmp   r4, #${SET_DISTANCE}
            blo   .done
            bne   .guess
            ldrb  r6, [r0, #0]
            adds  r0, #1
            lsls  r6, #2
            b     .step
    .guess: ldr   r3, [r1, #0]
            lsls  r5, r4, #30
            beq   .made
            subs  r2, r1, r6
            lsrs  r5, #30
            cmp   r5, #${RISING}
            bhi   .address
            ldr   r3, [r2, #0]
            blo   .made
            subs  r2, r2, r6
            ldr   r2, [r2, #0]
            adds  r3, r3, r3
            subs  r3, r3, r2
    .made:  lsrs  r2, r4, #3
            bhs   .patch
            str   r3, [r1, #0]
            adds  r1, #4
            subs  r4, #8
            cmp   r4, #8
            bhs   .guess
            b     .step
    .address:
            ldr   r3, [sp, #12]
            lsrs  r2, r4, #3
            bhs   .patch
            adr   r3, constants
    .patch: movs  r5, #0
    .byte:  lsrs  r2, #1
            blo   .next
            ldrb  r4, [r0, #0]
            adds  r0, #1
            lsls  r4, r5
            adds  r3, r3, r4
    .next:  adds  r5, #8
            cmp   r2, #0
            bne   .byte
            str   r3, [r1, #0]
            adds  r1, #4
            b     .step
    .done:  pop   {r0-r3, pc}`;

/** The routine `initialise`, which keeps r0-r3 and takes the block in r3, and its data. There are none for a blank block. */
export function initialiser(places: Places, library: Library): Section[] {
  const words = wordsOf(places);
  const used = words.subarray(0, words.findLastIndex(Boolean) + 1);
  if (used.length === 0) return [];
  return [
    library.section("initialise", UNPACK),
    dataSection("initial values", library.label("packed"), pack(used, distancesIn(places))),
  ];
}

function wordsOf(places: Places): Float64Array {
  const image = new Uint8Array(places.blockBytes);
  for (const [{ initial = [] }, place] of places.inBlock) image.set(initial, place);
  const words = Float64Array.from(new Uint32Array(image.buffer));
  for (const [{ pointers = [] }, place] of places.inBlock) {
    for (const { at, to } of pointers) {
      const { data, value } = places.addressOf(to.of, to.offset);
      words[(place + at) / 4] = value + (data === CONSTANTS ? CONSTANTS_ADDRESS : BLOCK_ADDRESS);
    }
  }
  return words;
}

function distancesIn({ inBlock }: Places): number[] {
  const sizes = [...inBlock.keys()].map(({ size }) => alignedSize(size) / 4);
  const repeated = sizes.filter((size, index) => size === sizes[index + 1] && size > 0 && size <= LONGEST_DISTANCE);
  return [...new Set([...USUAL_DISTANCES, ...repeated])];
}

/** The way on from some word to the end. */
interface Steps {
  readonly bytes: readonly number[];
  readonly rest: Steps | undefined;
  readonly size: number;
}

const stepsOf = (bytes: readonly number[], rest: Steps): Steps => ({ bytes, rest, size: bytes.length + rest.size });
const shorter = (one: Steps | undefined, other: Steps): Steps => (one && one.size <= other.size ? one : other);

/** From the last word to the first, it finds the shortest way on for each distance that may be set there. */
function pack(words: Float64Array, distances: readonly number[]): Uint8Array {
  const end: Steps = { bytes: [END], rest: undefined, size: 1 };
  const ways = distances.map(() => new Array<Steps>(words.length + 1).fill(end));
  const runs = distances.map(() => [0, 0, 0]);
  let afterSetting = end;
  for (let at = words.length - 1; at >= 0; at--) {
    const kept = distances.map((distance, index) => bestStep(words, at, distance, runs[index]!, ways[index]!));
    afterSetting = kept.map((way, index) => stepsOf([SET_DISTANCE, distances[index]!], way)).reduce(shorter);
    kept.forEach((way, index) => (ways[index]![at] = shorter(way, afterSetting)));
  }
  const packed: number[] = [];
  for (let way: Steps | undefined = afterSetting; way; way = way.rest) packed.push(...way.bytes);
  return Uint8Array.from(packed);
}

/** @param runs How many guesses in a row are right, in each style. It is brought back to this word. */
function bestStep(words: Float64Array, at: number, distance: number, runs: number[], ways: readonly Steps[]): Steps {
  const [word, last, before] = [words[at]!, words[at - distance] ?? NaN, words[at - 2 * distance] ?? NaN];
  let best: Steps | undefined;
  const tryPatch = (style: number, guess: number): void => {
    const bytes = patch(style, word - guess);
    if (bytes) best = shorter(best, stepsOf(bytes, ways[at + 1]!));
  };
  for (const [style, guess] of [
    [BLANK, 0],
    [SAME, last],
    [RISING, 2 * last - before],
  ] as const) {
    const run = (runs[style] = word === guess ? Math.min(runs[style]! + 1, LONGEST_RUN) : 0);
    if (run > 0) best = shorter(best, stepsOf([(run << 3) | style], ways[at + run]!));
    else if (word !== 0) tryPatch(PATCH + style, guess);
  }
  if (word >= CONSTANTS_ADDRESS) tryPatch(FROM_CONSTANTS, CONSTANTS_ADDRESS);
  else if (word >= BLOCK_ADDRESS) tryPatch(FROM_BLOCK, BLOCK_ADDRESS);
  return best!;
}

/** There is none if the difference depends on an address. */
function patch(style: number, difference: number): number[] | undefined {
  if (!(Math.abs(difference) < BLOCK_ADDRESS / 2)) return undefined;
  const bytes = [style];
  for (let place = 0; place < 4; place++) {
    const byte = (difference >>> (8 * place)) & 0xff;
    if (byte === 0) continue;
    bytes[0]! |= 8 << place;
    bytes.push(byte);
  }
  return bytes;
}
