import { SAME_PAYLOAD } from "../../../runtime/protocol/link.ts";
import { defer } from "./deferred.ts";

/** The records of a payload that is too long for one frame. */
function inPieces(channel: number, payload: string, length: number): string[] {
  const records = [];
  for (let from = 0; from < payload.length; from += length) {
    const mark = from + length < payload.length ? `,${SAME_PAYLOAD}` : "";
    records.push(`,${channel},${payload.substring(from, from + length)}${mark}`);
  }
  return records;
}

export function sendInPieces(
  channel: number,
  payload: string,
  length: number,
  send: (record: string) => unknown,
): void {
  "script";
  for (const record of inPieces(channel, payload, length)) send(record);
}

export function deferInPieces(channel: number, payload: string, length: number): void {
  "script";
  defer(inPieces(channel, payload, length), channel);
}
