// Channels that keep only their latest message hold it outside the queue, where it neither pushes others out
// nor is pushed out.
import { outbox, send } from "./wire.ts";

/** The records of each channel's latest message. */
const latest: (readonly string[])[] = [];
let waiting: number[] = [];

export function sendLatest(channel: number, records: readonly string[]): void {
  latest[channel] = records;
  if (waiting.indexOf(channel) < 0) waiting.push(channel);
  flushLatest();
}

export function flushLatest(): void {
  while (waiting.length && !outbox.isBlocked()) latest[waiting.shift()!]!.forEach(send);
}

/** A host that says hello may have none of them. */
export function repeatLatest(): void {
  waiting = Object.keys(latest).map((channel) => +channel);
}
