// The boot code: it runs the newest slot that is whole, and with none it leaves the console open.
import type { Require } from "./platform.ts";
import { HEADER_SIZE, SEAL_SIZE, SLOTS, type SlotHeader } from "./slots.ts";

declare const require: Require;

function newestProgram(): string {
  const storage = require("Storage");
  let generation = 0;
  let program = "";
  SLOTS.forEach((slot) => {
    const size = (storage.read(slot) ?? "").length - SEAL_SIZE;
    if (size < 0 || E.CRC32(storage.read(slot, 0, size)!) !== +storage.read(slot, size)!) return;
    const header = JSON.parse(storage.read(slot, 0, HEADER_SIZE)!) as SlotHeader;
    if (header.generation < generation) return;
    generation = header.generation;
    globalThis.chipdevs = header as typeof chipdevs;
    program = storage.read(slot, HEADER_SIZE, size - HEADER_SIZE)!;
  });
  return program;
}

// Espruino evaluates in the caller's scope, so only here do the program's variables become globals.
globalThis.eval(newestProgram());
