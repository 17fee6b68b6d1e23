/**
 * Numbers messages and keeps each until it is acknowledged. A message's frame is `FIRST,AHEAD` and its record:
 * the number of the oldest one held, and how far this one is beyond it. So the receiver can tell a frame that
 * was lost, which it asks for again, from messages that a full queue pushed out, which it counts.
 */
export interface Outbox {
  /** A record starts with a comma. */
  readonly send: (record: string) => void;
  /** Lets go of every message numbered below `expected`. */
  readonly acknowledge: (expected: number) => void;
  /** Takes `sent` of the held messages to be on their way: 0 to send all again, Infinity to send nothing. */
  readonly seek: (sent: number) => void;
  /** Transmits as much as it is allowed to. */
  readonly pump: () => void;
  /** The number of the next message to be transmitted. */
  readonly next: () => number;
  /** Whether a message sent now would have to wait for others. */
  readonly isBlocked: () => boolean;
}

/** @param transmit Returns false if there is no room for the frame now. */
export function createOutbox(capacity: number, transmit: (body: string) => boolean): Outbox {
  const records: string[] = [];
  let first = 0;
  let ahead = 0;

  function acknowledge(expected: number): void {
    if (expected > first) {
      records.splice(0, expected - first);
      ahead = Math.max(ahead + first - expected, 0);
      first = expected;
    }
  }

  return {
    send(record) {
      if (records.push(record) > capacity) acknowledge(first + 1);
      if (records.length === ahead + 1 && transmit(`${first},${ahead}${record}`)) ahead++;
    },
    acknowledge,
    seek(sent) {
      ahead = sent;
    },
    pump() {
      while (ahead < records.length && transmit(`${first},${ahead}${records[ahead]!}`)) ahead++;
    },
    next: () => first + ahead,
    isBlocked: () => ahead !== records.length,
  };
}
