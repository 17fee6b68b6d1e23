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

/** The rest of the seal is so much of the cell's CRC-32, taken while those bits are 0. */
export const CHECK_BITS = 0x3f;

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
  return { valueAt, size: align(valueAt + widest + 1, FLASH_WORD) };
}
