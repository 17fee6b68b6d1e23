// Makes messages of the bytes in a board's log.
import { crc32 } from "node:zlib";
import { layoutOf, type Layout } from "../../../../runtime/protocol/layout.ts";
import { cellLayout, CHECK_BITS, Stamp, STAMP_BYTES } from "../../../../runtime/protocol/log.ts";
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
    const counts = STAMPS.find((name) => Stamp[name] === (seal & ~CHECK_BITS));
    const unsealed = Buffer.from([...bytes.subarray(0, -1), seal & ~CHECK_BITS]);
    const [channel, layout] = this.channels[this.valueAt > STAMP_BYTES ? bytes[STAMP_BYTES]! : 0] ?? [];
    if (!counts || !channel || ((crc32(unsealed) ^ seal) & CHECK_BITS) !== 0) return undefined;
    const value = decodeValue(layout!, bytes.subarray(this.valueAt));
    let stamp = bytes.readUIntLE(0, STAMP_BYTES);
    if (counts === "dated") stamp += Math.round((now - stamp) / STAMP_PERIOD) * STAMP_PERIOD;
    return value === undefined ? undefined : { number, check: crc32(bytes), channel, value, counts, stamp };
  }
}
