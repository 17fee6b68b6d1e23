// Everything that the board writes passes here, and only within what the host has granted. The transmit
// buffer therefore never fills, so a slow, stalled or absent host cannot hold up the model.
import { QUEUE } from "chipdevs:settings";
import type { Seal } from "../../runtime/link/frames.ts";
import { createOutbox } from "../../runtime/link/outbox.ts";
import type { Stream } from "../platform.ts";

let stream: Stream;
let sign: Seal["sign"];
/** Bytes since the last hello, and how many there may be. */
export let written = 0;
let limit = 0;
let reply = "";

function transmit(body: string): boolean {
  body = `${sign(body)},${body}\n`;
  if (written + body.length > limit) return false;
  written += body.length;
  stream.write(body);
  return true;
}

export const outbox = createOutbox(QUEUE, transmit);
export const send = outbox.send;
outbox.seek(Infinity);

/** Starts a session, in which no message leaves until the host rewinds. */
export function open(onStream: Stream, seal: Seal): void {
  stream = onStream;
  sign = seal.sign;
  written = 0;
  outbox.seek(Infinity);
}

/** Takes a new grant, and perhaps something to answer. An answer goes ahead of every message that waits. */
export function resume(grant: number, answer: string | undefined): void {
  limit = grant;
  if (answer) reply = answer;
  if (reply && !transmit(reply)) limit = 0;
  else {
    reply = "";
    outbox.pump();
  }
}
