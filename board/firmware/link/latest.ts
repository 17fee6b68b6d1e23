// The last message of each channel that carries a state. The host reads these when the queue is behind, or after an
// outage, so nothing can push one out or hold it up.
import { CHANNELS, LONGEST_KEPT } from "chipdevs:settings";
import { listWithRoom } from "../../../runtime/reserve.ts";

/** Payloads, by channel. */
const latest = listWithRoom<string>(CHANNELS, LONGEST_KEPT);
/** Tells the host whether they have changed since it read them. */
export let changes = 0;

export function keep(channel: number, payload: string): string {
  "native 0 | 0, String()";
  changes++;
  latest[channel] = payload;
  return payload;
}

function latestOn(channel: number): string {
  "native 0 | 0";
  return latest[channel] ?? "";
}

export function listLatest(): string {
  "rare";
  const payloads = [];
  for (let channel = 0; channel < CHANNELS; channel++) payloads.push(latestOn(channel));
  return payloads.join();
}
