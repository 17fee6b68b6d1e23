// An RP2040's firmware serves USB from its idle loop, and sends each byte in a packet of its own if it can.
import { integer } from "../../runtime/reserve.ts";
import { USB_POLL, type Stream } from "../platform.ts";

declare function clearTimeout(): void;

const POLLS_PER_SECOND = 1000 / USB_POLL;

let checkHealth: () => void;
let polls = integer(0);
let checkedAt = 0;
let hasStepped = false;

/**
 * At each poll Espruino goes twice through all its timers, so one does the work of the loader's and the supervisor's.
 * It ends every timer that was set before it.
 */
export function mergeTimers(check: () => void): void {
  "rare";
  checkHealth = check;
  clearTimeout();
  setInterval(poll, USB_POLL);
}

/** A long step holds polls up, so after one their count no longer tells the time. */
export function noteStep(): void {
  hasStepped = true;
}

function poll(): void {
  "native";
  // A write that Espruino broke off has left it disabled.
  enableUsbInterrupt(true);
  polls++;
  if (!hasStepped && polls < POLLS_PER_SECOND) return;
  hasStepped = false;
  const now = getTime();
  if (polls < POLLS_PER_SECOND && now < checkedAt + 1) return;
  polls = 0;
  checkedAt = now;
  // As `keepTime` in board/profiles/at-boot.ts.
  keepThroughReset(now + 1);
  supervise();
}

function supervise(): void {
  "script uncaught";
  checkHealth();
}

/** Until the first packet is known to have left, the other bytes gather in one, which takes under half the time. */
export function writeAtOnce(stream: Stream, text: string): void {
  enableUsbInterrupt(false);
  stream.write(text);
  enableUsbInterrupt(true);
}

/* eslint-disable @typescript-eslint/no-unused-vars -- the parameters are for machine code */

function keepThroughReset(seconds: number): void {
  "builtin keepThroughReset";
}

function enableUsbInterrupt(isEnabled: boolean): void {
  "builtin enableUsbInterrupt";
}
