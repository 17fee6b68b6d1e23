// Makes messages of the bytes in a board's log.
import { crc32 } from "node:zlib";
import { layoutOf, type Layout } from "../../../../runtime/protocol/layout.ts";
import { cellLayout, COUNT_BITS, COUNT_MASK, NARROW_CELL, zerosIn } from "../../../../runtime/protocol/log.ts";
import { Stamp, STAMP_BYTES } from "../../../../runtime/protocol/log.ts";
import type { OutgoingChannel } from "../../../contracts/channels.ts";
import { decodeValue } from "../payload.ts";

export interface Cell {
  readonly number: number;
  /** Its CRC-32, by which a host knows it again. */
  readonly check: number;
  readonly channel: OutgoingChannel;
  readonly value: unknown;
  readonly counts: keyof typeof Stamp;
  /** In milliseconds. */
  readonly stamp: number;
}

const STAMP_PERIOD = 256 ** STAMP_BYTES;
const STAMPS = Object.keys(Stamp) as (keyof typeof Stamp)[];

export class CellReader {
  readonly size: number;
  private readonly valueAt: number;
  private readonly channels: readonly (readonly [OutgoingChannel, Layout])[];

  constructor(sends: readonly OutgoingChannel[]) {
    const logged = sends.filter(({ log }) => log);
    this.channels = logged.map((channel) => [channel, layoutOf(channel.type)]);
    ({ size: this.size, valueAt: this.valueAt } = cellLayout(logged.map(({ type }) => type)));
  }

  /**
   * Gives nothing for a cell that is not whole.
   *
   * @param now The UTC. A date is taken to be the nearest to it that has the stamp.
   */
  read(number: number, bytes: Buffer, now: number): Cell | undefined {
    const seal = bytes.at(-1)!;
    const counts = STAMPS.find((name) => Stamp[name] === (seal & ~COUNT_MASK));
    const [channel, layout] = this.channels[this.valueAt > STAMP_BYTES ? bytes[STAMP_BYTES]! : 0] ?? [];
    if (!counts || !channel || !isWhole(bytes)) return undefined;
    const value = decodeValue(layout!, bytes.subarray(this.valueAt));
    let stamp = bytes.readUIntLE(0, STAMP_BYTES);
    if (counts === "dated") stamp += Math.round((now - stamp) / STAMP_PERIOD) * STAMP_PERIOD;
    return value === undefined ? undefined : { number, check: crc32(bytes), channel, value, counts, stamp };
  }
}

function isWhole(bytes: Buffer): boolean {
  const seal = bytes.at(-1)!;
  const high = bytes.length > NARROW_CELL ? bytes.at(-2)! : undefined;
  const unsealed = Uint8Array.of(...bytes.subarray(0, -2), high === undefined ? bytes.at(-2)! : 0, seal & ~COUNT_MASK);
  return zerosIn(unsealed) === ((high ?? 0) << COUNT_BITS) + (seal & COUNT_MASK);
}
