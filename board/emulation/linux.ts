// Makes Espruino's Linux interpreter into a board. It runs before the boot code, at every boot.
//
// That interpreter looks at its input only every 50 ms and exits on 0x04, and an open socket keeps it from ever
// sleeping. So the host leaves files in a folder instead, and a timer feeds them to the serial port's own queue.
import type { Storage, Stream } from "../platform.ts";
import { BENCH_FILE, INBOX, REPORT_MARK, SERIAL_PREFIX, type Bench, type Command, type Report } from "./bench.ts";
import type { Globals } from "./globals.ts";
import { installHardware } from "./hardware.ts";

interface FileSystem {
  readdirSync(folder: string): string[];
  readFileSync(file: string): string;
  unlinkSync(file: string): void;
}

declare function require(name: "fs"): FileSystem;
declare function require(name: "Storage"): Storage;
declare const USB: Stream & { inject(text: string): void };
declare const E: Globals["E"];

/** Milliseconds. The interpreter spins rather than sleep for less than one. */
const POLL_PERIOD = 2.5;
const POLLS_PER_IDLE = 100;

const globals = globalThis as unknown as Globals;
// Until a built-in has been kept by name, each look at it gives a new object.
globals.E = E;
const files = require("fs");
const report = (event: Report): void => USB.write(REPORT_MARK + JSON.stringify(event) + "\n");
const hardware = installHardware(globals, JSON.parse(files.readFileSync(BENCH_FILE)) as Bench, report);
let polls = 0;
let unsent = "";

/**
 * Espruino takes this byte for Ctrl-C as it arrives, unless its console has already begun a packet. On a wire it has,
 * so here the bytes before it are given time to be read.
 */
function inject(text: string): void {
  const end = text.indexOf("\x03", 1);
  unsent = end < 0 ? "" : text.slice(end);
  USB.inject(end < 0 ? text : text.slice(0, end));
}

function poll(): void {
  if (++polls % POLLS_PER_IDLE === 0) {
    hardware.idle();
    // If the host has been killed, writing to it ends this process too.
    report({ kind: "alive" });
  }
  if (unsent) {
    inject(unsent);
    return;
  }
  const names = files.readdirSync(INBOX);
  if (names.length <= 2) return;
  // After "." and "..". It stops at serial input, which must leave the queue before more is added.
  names
    .sort()
    .slice(2)
    .some((name) => {
      const content = files.readFileSync(INBOX + "/" + name);
      files.unlinkSync(INBOX + "/" + name);
      if (content[0] === SERIAL_PREFIX) inject(content.slice(1));
      else hardware.obey(JSON.parse(content.slice(1)) as Command);
      return content[0] === SERIAL_PREFIX;
    });
}

/** Firmware may cancel every timer, and real hardware would not notice. */
function keepPolling(): void {
  const clear = clearTimeout as (timer?: unknown) => void;
  setInterval(poll, POLL_PERIOD);
  globals.clearTimeout = globals.clearInterval = (timer?: unknown) => {
    if (timer !== undefined) {
      clear(timer);
      return;
    }
    clear();
    setInterval(poll, POLL_PERIOD);
  };
}

/** Text that is left in this interpreter's flash costs a file's opening for every few bytes that are run. */
function readStorageIntoMemory(): void {
  const storage = require("Storage");
  const read = storage.read.bind(storage);
  storage.read = (name, offset, length) => {
    const text = read(name, offset, length);
    return text && "".concat(text);
  };
}

keepPolling();
readStorageIntoMemory();
