// A channel on which only the latest message is wanted has at most one waiting, outside the queue.
import { pump, send } from "./outgoing.ts";

/** The records of each message that has yet to join the queue. */
const deferred: (readonly string[])[] = [];
const byChannel: (readonly string[])[] = [];

export function defer(records: readonly string[], channel: number): void {
  "script";
  const place = deferred.indexOf(byChannel[channel]!);
  byChannel[channel] = records;
  deferred[place < 0 ? deferred.length : place] = records;
  pump(true);
}

/** Returns whether more are waiting. */
export function sendDeferred(): boolean {
  "script Boolean()";
  for (const record of deferred.shift()!) send(record);
  return deferred.length > 0;
}
