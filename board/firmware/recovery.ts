// After a fault a board keeps its report, and starts again, later each time, until it gives up.
import { LOGS, RESTARTS } from "chipdevs:settings";
import type { Require } from "../platform.ts";
import { datedClock } from "./link/log.ts";
import { FAULT_RECORD, FAULT_ROOM } from "./slots.ts";
import { faultsInARow, restart, type Program } from "./supervisor.ts";

declare const require: Require;

/** Seconds until the first restart. Each further one waits four times as long. */
const FIRST_DELAY = 10;
const MOST_RESTARTS = 4;
/** A fault after so many ticks of model time is the first of a new row. */
const AN_HOUR = 3600e6;

/** Returns the report, with the seconds until the restart before it. They are 0 if there is to be none. */
export function recover(program: Program, report: string, time: number): string {
  "rare";
  const earlier = time > AN_HOUR ? 0 : faultsInARow;
  const delay = RESTARTS && earlier < MOST_RESTARTS ? FIRST_DELAY << (2 * earlier) : 0;
  const handover = LOGS ? { hold: 0, faults: earlier + 1, clock: datedClock(time) } : { hold: 0, faults: earlier + 1 };
  if (delay) setTimeout(() => restart(program, handover), delay * 1000);
  const text = `${delay} ${report}`;
  const storage = require("Storage");
  // A write that has no room would compact Storage, under this very code.
  if (storage.getStats().freeBytes > FAULT_ROOM) storage.write(FAULT_RECORD, `${chipdevs.generation} ${text}`);
  return text;
}

/** The last fault of this program, in whatever boot. */
export function keptFault(): string {
  "rare";
  const text = require("Storage").read(FAULT_RECORD) || "";
  return parseInt(text, 10) === chipdevs.generation ? text.substring(text.indexOf(" ") + 1) : "";
}
