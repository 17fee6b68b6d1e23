import type { Require } from "../../platform.ts";
import { BOOT_COUNT } from "../slots.ts";

declare const require: Require;

/**
 * Gives a number above any that it has given before. Storage erases a file before it writes the new one, so there
 * are two in turn: a power cut can lose only the number that has yet to be given.
 */
export function countBoot(): number {
  "rare";
  const storage = require("Storage");
  const stored = (parity: number): number =>
    (storage.readJSON(`${BOOT_COUNT}${parity}`, true) as number | undefined) || 0;
  const count = Math.max(stored(0), stored(1)) + 1;
  storage.write(`${BOOT_COUNT}${count % 2}`, `${count}`);
  return count;
}
