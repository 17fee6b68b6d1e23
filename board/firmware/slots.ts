// How programs lie in Storage, and how the flasher gets a running one's attention. Every version of the
// flasher must be able to replace every version of the firmware, so none of this may ever change.
import { WATCHDOG_SECONDS } from "../platform.ts";

/** The loader's file. */
export const BOOT_CODE = ".bootcde";

/** A slot holds a header, a program and a seal. The seal is the CRC-32 of the rest, in decimal, and is written last. */
export const SLOTS = ["devs0", "devs1"] as const;
export const HEADER_SIZE = 96;
export const SEAL_SIZE = 16;

/** A slot's header, which is JSON. */
export interface SlotHeader {
  readonly slot: string;
  /** Of two sealed slots, the one with the higher generation runs. */
  readonly generation: number;
  /** The serial port that the board was flashed through, which carries the link. */
  readonly port: string;
  /** Where the user wants Espruino's console left open, if anywhere. */
  readonly console: string | null;
  /** Bytes at the top of Storage that the program uses as bare pages, and that files must keep out of. */
  readonly reserved?: number | undefined;
}

/** Where a bare page's heading begins. Storage looks for a file's header before that, and must find it blank. */
export const PAGE_HEADING = 32;
export const FIRST_RECORD = 40;

/** Stops the program and opens the console. No link sends its first byte, and to a console it is a comment. */
export const ESCAPE = "\x10//chipdevs:flash\n";

/** A stopped program starts again after this many milliseconds, unless the flasher keeps putting that off. */
export const RESUME_DELAY = 10_000;

/** On a battery, the seconds between one feeding of the watchdog and the next, and its limit. */
export const BATTERY_PERIOD = 30;
export const BATTERY_WATCHDOG_SECONDS = BATTERY_PERIOD + WATCHDOG_SECONDS;

/** So many crashes in a row put a board in safe mode. */
export const CRASH_LIMIT = 3;

/** Counts resets that nobody asked for. Whoever asks for one erases it. */
export const BOOT_RECORD = "devs.boot";

/** Holds the last fault, after the generation of the program that had it, and takes at most so many bytes. */
export const FAULT_RECORD = "devs.fault";
export const FAULT_ROOM = 464;

/** After a slot's name, names the file that holds the `StoredKey` of a program for a radio, and any `WifiSettings`. */
export const NETWORK_SUFFIX = ".net";

export interface StoredKey {
  readonly key: string;
  /** Random, and new whenever the file is. It keeps a board whose boot count has been erased from repeating a nonce. */
  readonly salt: string;
}

export interface WifiSettings {
  readonly ssid: string;
  readonly password: string;
  /** What the board dials. */
  readonly host: string;
  readonly port: number;
}

/** With 0 or 1 after it, names the files that count the boots in which a host has said hello by radio. */
export const BOOT_COUNT = "devs.count";

/** The datagram with which a board asks whether its host is there to be dialled. */
export const KNOCK = "?";

declare global {
  /** The running slot's header, and what the flasher and the firmware leave there for each other. */
  var chipdevs: SlotHeader & {
    code: string;
    /** The address of the program's machine code, if it has any. It is aligned to a word. */
    machine: number;
    manifest(): string;
    /** The timer that restarts a halted program. */
    resume?: unknown;
    /** For code that is sent through a tunnel: stops the program, and sends text back. */
    halt(): void;
    reply: (text: string) => void;
  };
}

/** By radio there is no escape. A record of the tunnel that begins with this mark has the rest of it run as code. */
export const UPDATE_MARK = "\x10";
