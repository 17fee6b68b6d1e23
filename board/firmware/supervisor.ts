// Keeps a board safe and reachable, whatever becomes of the program on it.
import { HAS_TELNET } from "chipdevs:settings";
import { CRASH_LOOP, INTERRUPTED, OUT_OF_MEMORY } from "./faults.ts";
import { USB_POLL, WATCHDOG_SECONDS, type Require, type Uart } from "../platform.ts";
import { BOOT_RECORD, CRASH_LIMIT, ESCAPE, RESUME_DELAY } from "./slots.ts";

declare const require: Require;
declare const process: { on(event: "uncaughtException", listener: (thrown: unknown) => void): void };
declare const NRF: { sleep(): void };
declare function clearTimeout(): void;
declare function clearWatch(): void;

export interface Program {
  /** Stops the model for good, if it has started, and puts every output in its safe state. */
  readonly makeSafe: () => void;
  /**
   * Starts the model, a moment after boot, with what `restart` was given. In safe mode it is never called.
   * @param checkHealth A program that clears the supervisor's timer must call this each second.
   */
  readonly start: (hold: number | undefined, checkHealth: () => void) => void;
  /** Takes any fragment of what the host sent, also before the start and after a fault. */
  receive: (text: string) => void;
  /**
   * Reports an exception, or one of the supervisor's own faults. The outputs are already safe.
   * @param isStray It did not come from the model's start or steps, so the component that ran last is not to blame.
   */
  readonly fault: (thrown: unknown, isStray?: boolean) => void;
}

/** What a restart hands on to the next boot. */
export interface Handover {
  /** Seconds for which the model waits for a host to start it. */
  readonly hold: number;
  readonly faults?: number;
  /** A reading of the board's clock, and the UTC of its zero in milliseconds, if a log knew that. */
  readonly clock?: readonly [number, number];
}

/** One that `restart` has written has a hold, and no time. */
interface BootRecord extends Partial<Handover> {
  readonly at: number;
  readonly crashes: number;
}

const ESCAPE_START = "\x10";
/** A reset within so many seconds of the boot before it is a crash. */
const CRASH_SECONDS = 60;
/** Milliseconds in which a flasher can get in ahead of a model that hangs as it starts. */
const GRACE = 250;
/** The time of a boot is stored in units of the grace period, since no model can crash sooner than that. */
const GRACES_PER_SECOND = 1000 / GRACE;

/** The one that the board was flashed through. */
export const port = (globalThis as unknown as Record<string, Uart>)[chipdevs.port]!;

/** How many restarts after faults have led to this boot. In safe mode there may be no more. */
export let faultsInARow = 0;

export let healthTimer: unknown;

/** Runs a program on that port. */
export function supervise(program: Program): void {
  let tail = "";

  function fail(thrown: unknown, isFromStart?: boolean): void {
    program.makeSafe();
    program.fault(thrown, !isFromStart);
  }

  function checkHealth(): void {
    const flags = E.getErrorFlags();
    if (flags[0]) heed(flags);
    E.kickWatchdog();
  }

  function heed(flags: readonly string[]): void {
    if (flags.indexOf("MEMORY") >= 0) fail(OUT_OF_MEMORY);
    if (flags.indexOf("CALLBACK") < 0) return;
    // Espruino has removed a callback that ran out of stack or memory, and it may have been the port's.
    port.removeAllListeners("data");
    port.on("data", hear);
    fail(INTERRUPTED);
  }

  function hear(text: string): void {
    // A link never sends the escape's first character, so ordinary frames cost only this one search.
    if ((tail || text.indexOf(ESCAPE_START) >= 0) && endsEscape(text)) {
      halt(program);
      E.setConsole(chipdevs.port, { force: true });
    } else program.receive(text);
  }

  function endsEscape(text: string): boolean {
    tail += text;
    // Without the space, Espruino would also find the first part of the escape at the end of the text.
    if ((tail + " ").indexOf(ESCAPE) >= 0) return true;
    tail = tail.slice(-ESCAPE.length);
    if (tail.indexOf(ESCAPE_START) < 0) tail = "";
    return false;
  }

  program.makeSafe();
  process.on("uncaughtException", fail);
  E.on("errorFlag", () => heed(E.getErrorFlags()));

  // With no memory left even to fail in, Espruino deletes this interval, and the watchdog resets the board.
  E.enableWatchdog(WATCHDOG_SECONDS, false);
  healthTimer = setInterval(checkHealth, 1000);

  port.on("data", hear);
  closeConsoles();
  startUnlessCrashing((hold) => {
    // Espruino would report the exception only after running whatever else is due, as if the model had started.
    try {
      program.start(hold, checkHealth);
    } catch (thrown) {
      fail(thrown, true);
    }
  }, fail);
}

/** Stops everything for an upload. If that is abandoned, the board starts again from Storage. */
export function halt(program: Program): void {
  "rare";
  try {
    program.makeSafe();
  } catch {
    // A program that cannot be stopped cleanly is the one most in need of replacing.
  }
  clearTimeout();
  clearWatch();
  // The loader's timer for an RP2040's USB has gone with the rest, and the flasher may open the port again.
  setInterval(getTime, USB_POLL);
  require("Storage").erase(BOOT_RECORD);
  E.enableWatchdog(WATCHDOG_SECONDS);
  chipdevs.resume = setTimeout(load, RESUME_DELAY);
}

/** Reboots by way of safe outputs. */
export function restart(program: Program, handover: Handover): void {
  "rare";
  halt(program);
  require("Storage").write(BOOT_RECORD, handover);
  load();
}

function closeConsoles(): void {
  "rare";
  // Being the console is what sets an STM32's UART up. The loader sees to an nRF52's.
  E.setConsole(chipdevs.port);
  E.setConsole(chipdevs.console, { force: true });
  // Bluetooth and telnet would each take the console back. A board has either, both or neither.
  try {
    if (chipdevs.console !== "Bluetooth" && typeof NRF !== "undefined") NRF.sleep();
  } catch {
    // No Bluetooth.
  }
  if (!HAS_TELNET) return;
  try {
    if (chipdevs.console !== "Telnet") require("TelnetServer").setOptions({ mode: "off" });
  } catch {
    // No telnet.
  }
}

/**
 * The clock runs on through a reset and starts again after a power cut, so the time since the last
 * boot tells them apart. Nothing has to be written during a run, and one power-up writes the same as the last.
 */
function startUnlessCrashing(start: (hold?: number) => void, fail: (thrown: unknown) => void): void {
  "rare";
  const storage = require("Storage");
  const last = storage.readJSON(BOOT_RECORD, true) as BootRecord | undefined;
  const at = Math.floor(getTime() * GRACES_PER_SECOND);
  const crashes = last && at > last.at && at < last.at + CRASH_SECONDS * GRACES_PER_SECOND ? last.crashes + 1 : 0;
  // Only a power cut ends a row of faults.
  const faults = last && (crashes || last.hold !== undefined) ? last.faults : undefined;
  faultsInARow = crashes < CRASH_LIMIT ? faults || 0 : Infinity;
  storage.write(BOOT_RECORD, { at, crashes, faults });
  // With no record, the flasher has just been here, and needs no grace.
  const delay = last ? GRACE : 0;
  if (crashes < CRASH_LIMIT) setTimeout(start, delay, last && last.hold);
  // A board that crashes even in safe mode does nothing more than wait for the flasher.
  else if (crashes === CRASH_LIMIT || !chipdevs.machine) setTimeout(() => fail(CRASH_LOOP), delay);
}
