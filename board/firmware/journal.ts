// Keeps a model's persistent values in two pages of flash. Each record holds them all, and is added after the last.
// When one page is full the other is renewed, so the last whole record is never the one that a cut can reach.
//
// A record is its length, the CRC-32 of its body, and the body: each value as a double, and then each one's key.
import { gatherValues, persistentValues, scatterValues } from "chipdevs:model";
import { JOURNAL_KEYS, JOURNAL_PACE, JOURNAL_PAGES, PAGE_BYTES } from "chipdevs:settings";
import { SETTING_DELAY } from "../../runtime/protocol/link.ts";
import type { Executor } from "../../runtime/realtime/executor.ts";
import { RECORD_HEAD, VALUE_BYTES } from "./journal-format.ts";
import { readBytes, renew, serialOf, writeBytes } from "./pages.ts";
import { FIRST_RECORD } from "./slots.ts";

const OWNER = "journal";
const BLANK = 0xff;

/** Present while the model is running. */
let executor: Executor | undefined;
/** Which of the pages has the last record, that page's serial, and where the next record goes. */
let current = 0;
let serial = 0;
let end = PAGE_BYTES;
/** The body for the values as they were last stored or restored. */
let stored = "";
let isWaiting = false;

/** Call it before the model starts. */
export function restoreValues(): void {
  "rare";
  const serials = JOURNAL_PAGES!.map((page) => serialOf(page, OWNER));
  const newer = serials[1]! > serials[0]! ? 1 : 0;
  const body = lastBodyIn(newer, serials[newer]!) || lastBodyIn(1 - newer, serials[1 - newer]!);
  const count = body.length / VALUE_BYTES;
  gatherValues();
  for (let place = 0; place < count; place++) {
    const buffer = E.toArrayBuffer(body);
    const index = JOURNAL_KEYS!.indexOf(new Int32Array(buffer, 8 * count, count)[place]!);
    if (index >= 0) persistentValues[index] = new Float64Array(buffer, 0, count)[place]!;
  }
  scatterValues();
  stored = presentBody();
}

/** Makes the page the current one, if it has a whole record. */
function lastBodyIn(page: number, itsSerial: number): string {
  "rare";
  let last = "";
  for (let at = FIRST_RECORD; itsSerial && at + RECORD_HEAD < PAGE_BYTES;) {
    const head = readBytes(JOURNAL_PAGES![page]!, at, RECORD_HEAD);
    const length = new Uint32Array(E.toArrayBuffer(head))[0]!;
    const fits = length > 0 && at + RECORD_HEAD + length <= PAGE_BYTES;
    const body = fits ? readBytes(JOURNAL_PAGES![page]!, at + RECORD_HEAD, length) : "";
    if (!body || head !== headOf(body)) break;
    last = body;
    current = page;
    serial = itsSerial;
    end = at += RECORD_HEAD + length;
  }
  return last;
}

export function beginStoring(model: Executor): void {
  "rare";
  executor = model;
  if (JOURNAL_PACE) setInterval(storeInTurn, JOURNAL_PACE);
}

/** @param isSound Whether the model has stopped between two instants, so that its state is worth keeping. */
export function endStoring(isSound: boolean): void {
  "rare";
  if (executor && isSound) store();
  executor = undefined;
}

/** A setting is on its way into the model. */
export function storeSoon(): void {
  "rare";
  if (!isWaiting) setTimeout(storeInTurn, SETTING_DELAY);
  isWaiting = true;
}

/** It goes behind any inputs that a late model has yet to take. */
function storeInTurn(): void {
  isWaiting = false;
  if (executor && !executor.post(store, undefined)) storeSoon();
}

function store(): void {
  "rare";
  const body = presentBody();
  if (body === stored) return;
  const record = headOf(body) + body;
  const isFull = !hasRoomFor(record.length);
  const page = JOURNAL_PAGES![isFull ? 1 - current : current]!;
  const at = isFull ? FIRST_RECORD : end;
  try {
    if (isFull) renew(page, OWNER, serial + 1);
    writeBytes(page, at, record);
  } catch {
    // A write that fails is like one that is cut short, and is no reason to stop the model.
  }
  if (readBytes(page, at, record.length) !== record) return;
  if (isFull) {
    current = 1 - current;
    serial++;
  }
  end = at + record.length;
  stored = body;
}

/** After a torn record there is none, so that no whole record ever follows one. */
function hasRoomFor(length: number): boolean {
  "rare";
  if (end + length > PAGE_BYTES) return false;
  return E.sum(E.toUint8Array(readBytes(JOURNAL_PAGES![current]!, end, length))) === BLANK * length;
}

function presentBody(): string {
  "rare";
  gatherValues();
  return E.toString(new Float64Array(persistentValues).buffer, new Int32Array(JOURNAL_KEYS!).buffer);
}

function headOf(body: string): string {
  return E.toString(new Uint32Array([body.length, E.CRC32(body)]).buffer);
}
