// Whole pages of flash, for what has to outlast the power. Files would not do: making room for a new one compacts
// Storage, which rewrites the running program and does not survive a cut. A page is named by its address.
import { PAGE_BYTES } from "chipdevs:settings";
import type { Require } from "../platform.ts";
import { FIRST_RECORD, PAGE_HEADING } from "./slots.ts";

declare const require: Require;

const SERIAL_BYTES = 4;
const HEADING_BYTES = FIRST_RECORD - PAGE_HEADING;

/** Text holds one byte in each character. */
export function readBytes(page: number, at: number, length: number): string {
  return E.toString(require("Flash").read(length, page + at));
}

/** Some flash can write a word only once, so this is for whole words that are blank. */
export function writeBytes(page: number, at: number, text: string): void {
  require("Flash").write(text, page + at);
}

/** The number that the page was last renewed with, or 0 if that was cut short or was for another owner. */
export function serialOf(page: number, owner: string): number {
  "rare";
  const serial = new Uint32Array(require("Flash").read(SERIAL_BYTES, page + PAGE_HEADING).buffer)[0]!;
  return readBytes(page, PAGE_HEADING, HEADING_BYTES) === heading(owner, serial) ? serial : 0;
}

/** Empties a page. Nothing else runs meanwhile. */
export function renew(page: number, owner: string, serial: number): void {
  "rare";
  const flash = require("Flash");
  // An erasure that is cut short may spare any of the page, and must not spare its heading.
  if (serialOf(page, owner)) writeBytes(page, PAGE_HEADING, "\0\0\0\0");
  for (let at = page; at < page + PAGE_BYTES; at += flash.getPage(at).length) flash.erasePage(at);
  writeBytes(page, PAGE_HEADING, heading(owner, serial));
}

function heading(owner: string, serial: number): string {
  return E.toString(new Uint32Array([serial, E.CRC32(`${owner}${serial}`)]).buffer);
}
