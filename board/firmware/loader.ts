// The boot code: it finds the newest slot that is whole. With none, the board is left at its console.
import type { Require } from "../platform.ts";
import { BOOT_CODE, FAULT_ROOM, HEADER_SIZE, SEAL_SIZE, SLOTS } from "./slots.ts";

declare const require: Require;
declare function setTimeout(code: string, milliseconds: number): void;

/** More than a program writes between one boot and the next. */
const ROOM = 192 + FAULT_ROOM;

const storage = require("Storage");
const stats = storage.getStats();
let newest: typeof chipdevs | undefined;

function consider(slot: string): void {
  const file = storage.read(slot);
  const size = file ? file.length - SEAL_SIZE : 0;
  if (size <= 0 || E.CRC32(storage.read(slot, 0, size)!) !== +storage.read(slot, size)!) return;
  const found = JSON.parse(storage.read(slot, 0, HEADER_SIZE)!) as typeof chipdevs;
  if (newest && found.generation < newest.generation) return;
  found.code = storage.read(slot, HEADER_SIZE, size - HEADER_SIZE)!;
  newest = found;
}

SLOTS.forEach(consider);
const room = ROOM + ((newest && newest.reserved) || 0);

// Compacting moves files from under the code that runs in them, so it is done from a timer, before a write can do it.
if (stats.freeBytes < room && stats.trashBytes && !("compacted" in globalThis)) {
  setTimeout(`compacted=1;require("Storage").compact();eval(require("Storage").read("${BOOT_CODE}"))`, 0);
} else if (newest) globalThis.chipdevs = newest;
