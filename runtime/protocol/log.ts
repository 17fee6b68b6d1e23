// A board's log is a row of numbered cells, all of one size, which the board writes and only the host interprets.
// A cell holds a stamp, the place of its channel if several are logged, the value, and last a seal.
import type { Shape } from "../model/port-types.ts";
import { align, layoutOf } from "./layout.ts";

/** A stamp is milliseconds, little-endian. As a date it repeats every 34 years. */
export const STAMP_BYTES = 5;

/** What a stamp counts from, in the top two bits of the seal. They are never both set, as they are in erased flash. */
export const Stamp = {
  /** From the start of the model. */
  running: 0x00,
  /** The same, in the first cell of a boot. */
  booted: 0x40,
  /** From 1970, in UTC. */
  dated: 0x80,
} as const;

/** The rest of the seal holds the low bits of the cell's count of zeros. In a wide cell the byte before has the others. */
export const COUNT_BITS = 6;
export const COUNT_MASK = 0x3f;
export const NARROW_CELL = 8;

/**
 * A write that is cut short leaves ones where it should have made zeros. That can only lower this count, and only raise
 * the number that is stored for it, so the two never agree: a Berger code.
 * @param cell The bits that are to hold the count are 0.
 */
export function zerosIn(cell: Uint8Array): number {
  let zeros = 8 * cell.length - COUNT_BITS;
  for (let at = 0; at < cell.length; at++) for (let ones = cell[at]!; ones; ones &= ones - 1) zeros--;
  return zeros;
}

/** Answers a read of cells that the board no longer has. */
export const OVERWRITTEN = "-";

/** A channel's place has to fit in a byte. */
export const MOST_LOGGED_CHANNELS = 256;

const FLASH_WORD = 4;

export interface CellLayout {
  readonly valueAt: number;
  readonly size: number;
}

/** @param types Those of the channels that are logged. */
export function cellLayout(types: readonly Shape[]): CellLayout {
  const valueAt = STAMP_BYTES + (types.length > 1 ? 1 : 0);
  const widest = Math.max(0, ...types.map((type) => layoutOf(type).size));
  const sealed = valueAt + widest + 1;
  return { valueAt, size: align(sealed > NARROW_CELL ? sealed + 1 : sealed, FLASH_WORD) };
}
