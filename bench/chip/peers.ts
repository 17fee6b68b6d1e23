// Other engines, bare on the same core. docs/performance.md says what their programs must offer.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { RP2040 } from "rp2040js";
import { findOnPath } from "../../host/boards/virtual/on-path.ts";
import { readElf } from "../../host/boards/virtual/rp2040/elf.ts";
import { callFunction } from "./core.ts";

const FOLDER_ON_PATH = "chipdevs-peers";
const FLASH = 0x10000000;
const RAM = 0x20000000;

/** Gives the cycles of a call, and the double that it returns. */
export type Peer = (name: string, ...words: number[]) => { cycles: number; value: number };

/** Each one freshly loaded, by the name of its file. */
export function loadPeers(): [name: string, peer: Peer][] {
  const folder = findOnPath(FOLDER_ON_PATH);
  if (folder === undefined) return [];
  const files = readdirSync(folder).filter((file) => file.endsWith(".elf"));
  return files.sort().map((file) => [basename(file, ".elf"), load(join(folder, file))]);
}

function load(file: string): Peer {
  const { segments, functions } = readElf(readFileSync(file));
  const mcu = new RP2040();
  const stop = (_part: string, message: string): never => {
    throw new Error(`${file}: ${message}`);
  };
  mcu.logger = { debug: () => undefined, info: () => undefined, warn: stop, error: stop };
  for (const { address, bytes } of segments) {
    if (address < RAM) mcu.flash.set(bytes, address - FLASH);
    else mcu.sram.set(bytes, address - RAM);
  }
  mcu.core.SP = RAM + mcu.sram.length;
  return (name, ...words) => {
    const { address } = functions.get(name) ?? stop("", `it has no function ${name}`);
    const { cycles, result } = callFunction(mcu.core, address, ...words);
    return { cycles, value: new Float64Array(result.buffer)[0]! };
  };
}
