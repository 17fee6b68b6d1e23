// The boot code: it finds the newest slot that is whole. With none, the board is left at its console.
import type { Require } from "./platform.ts";
import { HEADER_SIZE, SEAL_SIZE, SLOTS } from "./slots.ts";

declare const require: Require;

const storage = require("Storage");
let generation = 0;

SLOTS.forEach((slot) => {
  const file = storage.read(slot);
  const size = file ? file.length - SEAL_SIZE : 0;
  if (size <= 0 || E.CRC32(storage.read(slot, 0, size)!) !== +storage.read(slot, size)!) return;
  const found = JSON.parse(storage.read(slot, 0, HEADER_SIZE)!) as typeof chipdevs;
  if (found.generation < generation) return;
  generation = found.generation;
  found.code = storage.read(slot, HEADER_SIZE, size - HEADER_SIZE)!;
  globalThis.chipdevs = found;
});
