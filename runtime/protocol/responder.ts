// The end of a link that speaks only when spoken to, and only within the bytes that it has been granted. Its
// transmit buffer therefore never fills, and it needs no timer. It is shaped by Espruino, where every function
// takes RAM and every use of a built-in method or of `length` costs several statements.
import { integer, listWithRoom, textOfAtMost } from "../reserve.ts";
import { ControlField, HelloField, KIND, MessageField, RecordField } from "./fields.ts";
import { ACKNOWLEDGE, GREETING, HELLO, POLL, PROTOCOL, READ, RESTART, REWIND } from "./link.ts";
import { SAME_PAYLOAD, STATUS, TEXT } from "./link.ts";
import type { Seal } from "./seal.ts";

/** The most that one record can tell of, within a frame's overhead. */
const LARGEST_LOSS = 999_999;

export function markOf(record: string): string | undefined {
  return record.split(",")[RecordField.mark];
}

export interface Stream {
  write(text: string): void;
}

/** Takes a hello's nonce. It gives the greeting's fields from `id` on, or no text if it declines. */
export type Accept = (nonce: string) => string;

export interface Responder {
  /** Queues a record, `,channel,payload[,mark]`. If the queue is full, the oldest that has not left makes room. */
  readonly send: (record: string) => unknown;
  /** Sends what it can of whatever waits. `isOffered` says that a message has just been deferred. */
  readonly pump: (isOffered: boolean) => void;
  readonly hear: (check: string, body: string) => void;
}

/**
 * The parameters are not an object, so that those which a build leaves constant fold away.
 *
 * @param capacity Records that can wait to be acknowledged.
 * @param channels How many the records are for.
 * @param longest The most characters in a record, unless it was deferred.
 * @param window Bytes that a write takes without blocking.
 * @param answer Gives the node's own part of the answer to a request. It is told whether messages are waiting.
 * @param deliver Takes the fields of a frame of messages. Returns false if there is no room for them yet.
 * @param sendDeferred Sends a message that joins the queue only when nothing waits in it. Returns whether there are more.
 */
export function createResponder(
  capacity: number,
  channels: number,
  longest: number,
  window: number,
  stream: Stream,
  sign: Seal["sign"],
  verify: Seal["verify"],
  accept: Accept,
  answer: (fields: readonly string[], congested: boolean) => string,
  deliver: (fields: readonly string[]) => boolean,
  sendDeferred: (() => boolean) | undefined,
): Responder {
  "once";
  // Records that are on their way may be longer, by word of a loss or for having been deferred.
  const records = listWithRoom<string>(capacity + 2 + ((window / 2 / (longest + 8)) | 0), longest);
  /** The length of `records`, which Espruino is slow to look up. */
  let held = integer(0);
  /** The number of the oldest record, and how many have left: Infinity until the host asks for them. */
  let first = 0;
  let ahead = Infinity;
  let reply = textOfAtMost(window);
  /** Bytes since the last hello, and how many there may be. */
  let written = 0;
  let limit = 0;
  let isGreeted = false;
  let hasDeferred = false;
  /** The number of the next frame of messages from the host. */
  let expected = 0;
  /** Records before this number may have left, whatever `ahead` now says, and so must stay as they are. */
  let committed = 0;
  /** For each channel, how many messages have been pushed out that the host has yet to be told of. */
  const losses = new Float64Array(channels);
  /** Their sum, and the channel that was last told of. */
  let lost = 0;
  let lossy = integer(0);

  /** Queues the record, if there is one, and writes one frame if it can. An answer goes ahead of every message. */
  function send(record?: string): boolean {
    "native String() || undefined";
    if (record) {
      held = records.push(record);
      if (held > capacity) pushOut();
    }
    if (ahead >= held && !reply) return false;
    if (lost && !reply) reportLoss();
    const body = reply || `${first},${ahead}${records[ahead]!}`;
    const line = `${sign(body)},${body}\n`;
    const total = line.length + written;
    if (total > limit) return false;
    written = total;
    stream.write(line);
    if (reply) reply = "";
    else ahead++;
    return true;
  }

  function commit(): void {
    if (ahead <= held && first + ahead > committed) committed = first + ahead;
  }

  /** Messages go whole: with all their pieces, and with the others that must arrive in the same step. */
  function pushOut(): void {
    if (markOf(records[held - 1]!)) return;
    commit();
    let place = Math.max(committed - first, 0) | 0;
    while (place && markOf(records[(place - 1) | 0]!)) place = (place + 1) | 0;
    let mark: string | undefined;
    while (mark || (held > capacity && held - place > capacity / 2)) {
      const fields = records[place]!.split(",");
      records.splice(place, 1);
      held--;
      mark = fields[RecordField.mark];
      if (mark !== SAME_PAYLOAD) {
        losses[+fields[RecordField.channel]!]!++;
        lost++;
      }
    }
  }

  /** Appends one channel's losses to the next record, so that the host hears of them exactly once. */
  function reportLoss(): void {
    if (first + ahead < committed) return;
    // The channels take turns, so that a busy one cannot keep the others' losses from being reported.
    for (;;) {
      if (++lossy === channels) lossy = 0;
      if (losses[lossy]) break;
    }
    const count = Math.min(losses[lossy]!, LARGEST_LOSS);
    const record = records[ahead]!;
    records[ahead] = `${record}${markOf(record) ? "" : ","},${lossy},${count}`;
    committed = first + ahead + 1;
    losses[lossy]! -= count;
    lost -= count;
  }

  function pump(isOffered: boolean): void {
    "native Boolean()";
    if (isOffered) hasDeferred = true;
    while (send());
    while (sendDeferred && hasDeferred && ahead === held) hasDeferred = sendDeferred();
  }

  function hear(check: string, body: string): void {
    try {
      if (!verify(check, body)) return;
      const fields = body.split(",");
      if (fields[KIND] === ACKNOWLEDGE) takeGrant(fields);
      else respond(fields);
      if (reply || ahead < held || hasDeferred) pump(false);
    } catch {
      // Espruino throws at a number with too many digits, and nothing that arrives may stop the model.
    }
  }

  function takeGrant(fields: readonly string[]): void {
    const taken = +fields[ControlField.expected]! - first;
    limit = +fields[ControlField.grant]!;
    if (taken > 0 && taken <= held && isGreeted) {
      records.splice(0, taken | 0);
      held -= taken;
      first += taken;
      ahead = ahead > taken ? ahead - taken : 0;
    }
  }

  function greet(nonce: string): void {
    const identity = accept(nonce);
    if (!identity) return;
    reply = [GREETING, PROTOCOL, nonce, window, first, expected, identity].join();
    isGreeted = true;
    written = 0;
    limit = window;
    ahead = Infinity;
  }

  function respond(fields: readonly string[]): void {
    const kind = fields[KIND];
    commit();
    if (kind === HELLO) greet(fields[HelloField.nonce]!);
    // Until a hello, any other frame can only have been meant for an earlier boot.
    if (kind === HELLO || !isGreeted) return;
    if (kind === POLL) {
      takeGrant(fields);
      reply = [
        STATUS,
        fields[ControlField.token],
        written,
        first + ahead,
        expected,
        answer(fields, ahead < held),
      ].join();
    } else if (kind === READ || kind === RESTART) {
      takeGrant(fields);
      reply = [TEXT, fields[ControlField.token], answer(fields, ahead < held)].join();
    } else if (kind === REWIND) {
      takeGrant(fields);
      ahead = 0;
    } else {
      const number = +fields[MessageField.first]! + +fields[MessageField.ahead]!;
      if (number === expected && deliver(fields)) expected++;
    }
  }

  return { send, pump, hear };
}
