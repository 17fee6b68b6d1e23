// The end of a link that speaks only when spoken to, and only within the bytes that it has been granted. Its
// transmit buffer therefore never fills, and it needs no timer. It is shaped by Espruino, where every function
// takes RAM and every use of a built-in method or of `length` costs several statements.
import type { Seal } from "./frames.ts";
import { ACKNOWLEDGE, GREETING, HELLO, LONGEST_HELLO, POLL, PROTOCOL, READ, REWIND, STATUS, TEXT } from "./protocol.ts";

/** What a session runs over. It is looked at after each hello, whose answer may have changed it. */
export interface Carrier {
  stream?: { write(text: string): void };
  sign: Seal["sign"];
  /** Only a keyed link has one. */
  verify?: Seal["verify"];
}

export interface Responder {
  /** Queues a record, which starts with a comma, and pushes out the oldest if the queue is full. */
  readonly send: (record: string) => unknown;
  /** Sends what it can of whatever waits. */
  readonly pump: () => void;
  readonly hear: (check: string, body: string) => void;
}

/**
 * The parameters are not an object, so that those which a build leaves constant fold away.
 *
 * @param capacity Records that can wait to be acknowledged.
 * @param window Bytes that a write takes without blocking.
 * @param answer Gives the node's own part of the answer to a hello, a poll or a read. A hello may be declined.
 *   For a read it is told whether messages are waiting.
 * @param deliver Returns false if there is no room for the message yet.
 * @param deferred Messages, each as its records, that join the queue only when nothing waits in it.
 */
export function createResponder(
  capacity: number,
  window: number,
  keyed: boolean,
  carrier: Carrier,
  answer: (fields: readonly string[], congested?: boolean) => string,
  deliver: (channel: number, payload: string) => boolean,
  deferred: (readonly string[])[] | undefined,
): Responder {
  const records: string[] = [];
  /** The length of `records`, which Espruino is slow to look up. */
  let held = 0;
  /** The number of the oldest record, and how many have left: Infinity until the host asks for them. */
  let first = 0;
  let ahead = Infinity;
  let reply = "";
  /** Bytes since the last hello, and how many there may be. */
  let written = 0;
  let limit = 0;
  let sign = carrier.sign;
  let stream: Carrier["stream"];
  /** The most records that a host has acknowledged, and the number of the next message from it. */
  let acknowledged = 0;
  let expected = 0;

  /** Writes one frame if it can. An answer goes ahead of every message. */
  function send(text?: string): boolean {
    if (text && (held = records.push(text)) > capacity) {
      records.shift();
      held--;
      first++;
      if (ahead) ahead--;
    }
    if (ahead >= held && !reply) return false;
    text = reply || `${first},${ahead}${records[ahead]!}`;
    const total = written + (text = `${sign(text)},${text}\n`).length;
    if (total > limit) return false;
    written = total;
    stream!.write(text);
    if (reply) reply = "";
    else ahead++;
    return true;
  }

  function pump(): void {
    while (send());
    while (deferred && deferred[0] && ahead === held) deferred.shift()!.forEach(send);
  }

  function hear(check: string, body: string): void {
    try {
      if (keyed ? !isTrusted(check, body) : +check !== sign(body)) return;
      const fields = body.split(",");
      if (fields[0] === ACKNOWLEDGE) takeGrant(fields);
      else respond(fields);
      if (reply || ahead < held || (deferred && deferred[0])) pump();
    } catch {
      // Espruino throws at a number with too many digits, and nothing that arrives may stop the model.
    }
  }

  function isTrusted(check: string, body: string): boolean {
    return body[0] === HELLO ? body.length <= LONGEST_HELLO : stream !== undefined && carrier.verify!(check, body);
  }

  function takeGrant(fields: readonly string[]): void {
    const taken = +fields[2]! - first;
    limit = +fields[1]!;
    if (taken > 0 && taken <= held && stream) {
      records.splice(0, taken);
      held -= taken;
      acknowledged = first += taken;
      ahead = ahead > taken ? ahead - taken : 0;
    }
  }

  /** Until a hello, any other frame can only have been meant for an earlier boot. */
  function respond(fields: readonly string[]): void {
    const kind = fields[0]!;
    if (kind === HELLO) {
      const own = answer(fields);
      if (!own) return;
      reply = [GREETING, PROTOCOL, fields[1], window, acknowledged, expected, own].join();
      ({ stream, sign } = carrier);
      written = 0;
      limit = window;
      ahead = Infinity;
    } else if (!stream) return;
    else if (kind > ACKNOWLEDGE) takeGrant(fields);
    if (kind === REWIND) ahead = 0;
    if (kind === POLL) reply = [STATUS, fields[3], written, first + ahead, expected, answer(fields)].join();
    if (kind === READ) reply = [TEXT, fields[3], answer(fields, ahead < held)].join();
    if (+kind + +fields[1]! === expected && deliver(+fields[2]!, fields[3]!)) expected++;
  }

  return { send, pump, hear };
}
