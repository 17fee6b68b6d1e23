// Messages that wait in flash, in a ring of pages. The board only appends, and renews its oldest page when it must.
// Each host remembers how far it has read, so taking a message costs no write, and no host can take one from another.
import { LOG_CELL_BYTES, LOG_PAGE_CELLS, LOG_PAGES, LOG_SIGNATURE, LOG_VALUE_AT } from "chipdevs:settings";
import { LOGS, ROUGH_CLOCK } from "chipdevs:settings";
import { LogField } from "../../../runtime/protocol/fields.ts";
import { VALUE_OFFSET } from "../../../runtime/protocol/layout.ts";
import { COUNT_BITS, COUNT_MASK, NARROW_CELL, zerosIn } from "../../../runtime/protocol/log.ts";
import { OVERWRITTEN, Stamp, STAMP_BYTES } from "../../../runtime/protocol/log.ts";
import type { Ticks } from "../../../runtime/time.ts";
import type { Require } from "../../platform.ts";
import { readBytes, renew, serialOf, writeBytes } from "../pages.ts";
import { BOOT_RECORD, FIRST_RECORD } from "../slots.ts";
import type { Handover } from "../supervisor.ts";

declare const require: Require;

/** How many cells this boot has written. */
export let logged = 0;
/** The number of the first of them. */
let first = 0;
/** Of each page. The cells from number 0 are in the page whose serial is 1. */
let serials: number[];
/** The UTC of model time 0, and the model time at which a host said so. Both are in milliseconds. */
let origin = 0;
let toldAt = 0;
/** The UTC at which the board's clock was 0, from the boot before. It is read before the supervisor replaces it. */
const clockZero = LOGS && !ROUGH_CLOCK ? inheritClock() : 0;

/** The clock runs on through a restart, and goes back at a power cut. */
function inheritClock(): number {
  "rare";
  const last = require("Storage").readJSON(BOOT_RECORD, true) as Handover | undefined;
  return last && last.clock && getTime() > last.clock[0] ? last.clock[1] : 0;
}

/** For the boot after a fault, which would otherwise have no time until a host came. */
export function datedClock(time: Ticks): [number, number] {
  "rare";
  const now = getTime();
  return [now, origin ? origin + time / 1000 - now * 1000 : clockZero];
}

function serialFor(cell: number): number {
  return Math.floor(cell / LOG_PAGE_CELLS) + 1;
}

function pageOf(cell: number): number | undefined {
  return LOG_PAGES[serials.indexOf(serialFor(cell))];
}

function offsetOf(cell: number): number {
  return FIRST_RECORD + (cell % LOG_PAGE_CELLS) * LOG_CELL_BYTES;
}

/** Finds the first blank cell, by bisection of the newest page. A cell that a power cut tore is left behind. */
export function openLog(): void {
  "rare";
  serials = LOG_PAGES.map((page) => serialOf(page, LOG_SIGNATURE));
  let end = Math.max.apply(0, serials) * LOG_PAGE_CELLS;
  first = Math.max(end - LOG_PAGE_CELLS, 0);
  while (first < end) {
    const middle = Math.floor((first + end) / 2);
    const bytes = E.toUint8Array(readBytes(pageOf(middle)!, offsetOf(middle), LOG_CELL_BYTES));
    if (E.sum(bytes) < 0xff * LOG_CELL_BYTES) first = middle + 1;
    else end = middle;
  }
}

/** @param place Its channel's, among those that are logged. */
export function store(place: number, time: Ticks, payload: string): void {
  "script";
  const cell = new Uint8Array(LOG_CELL_BYTES);
  if (!origin && clockZero) origin = Math.round(clockZero + getTime() * 1000 - time / 1000);
  let stamp = time / 1000 + origin;
  for (let at = 0; at < STAMP_BYTES; at++, stamp /= 256) cell[at] = stamp % 256;
  if (LOG_VALUE_AT > STAMP_BYTES) cell[STAMP_BYTES] = place;
  cell.set(E.toUint8Array(atob(payload).substring(VALUE_OFFSET)), LOG_VALUE_AT);
  cell[LOG_CELL_BYTES - 1] = origin ? Stamp.dated : logged ? Stamp.running : Stamp.booted;
  const zeros = zerosIn(cell);
  cell[LOG_CELL_BYTES - 1]! |= zeros & COUNT_MASK;
  if (LOG_CELL_BYTES > NARROW_CELL) cell[LOG_CELL_BYTES - 2] = zeros >> COUNT_BITS;

  const number = first + logged;
  if (!pageOf(number)) {
    const oldest = serials.indexOf(Math.min.apply(0, serials));
    serials[oldest] = serialFor(number);
    renew(LOG_PAGES[oldest]!, LOG_SIGNATURE, serials[oldest]);
  }
  writeBytes(pageOf(number)!, offsetOf(number), E.toString(cell));
  logged++;
}

/** Gives part of a page's cells, or with no length describes the log. Cells give way to live messages. */
export function readLog(fields: readonly string[], congested: boolean): string {
  "script String()";
  const number = +fields[LogField.cell]!;
  const length = +fields[LogField.length]!;
  const page = pageOf(number);
  if (length) {
    if (congested) return "";
    return page ? btoa(readBytes(page, offsetOf(number) + +fields[LogField.skip]!, length)) : OVERWRITTEN;
  }
  // A host corrects dates by how far the clock has drifted since the last telling, so it must have read them first.
  if (number === first + logged) {
    origin = +fields[LogField.origin]!;
    toldAt = +fields[LogField.toldAt]!;
  }
  return [first, LOG_PAGE_CELLS, LOG_PAGES.length, origin, toldAt].join();
}
