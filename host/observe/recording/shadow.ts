// A board cannot send its whole state, so a recording that goes on in a new file takes it from a replay which has
// kept up with the board since it started.
import { messageOf } from "../../../runtime/errors.ts";
import type { Network } from "../../../runtime/network/network.ts";
import type { Ticks } from "../../../runtime/time.ts";
import type { Channel, Datum, Resumption } from "./format.ts";
import { NodeReplay } from "./node-replay.ts";

export class Shadow {
  private replay: NodeReplay | undefined;
  private why = "";

  /**
   * @param build Gives a fresh copy of the board's share.
   * @param onDifference The board has done something that its model does not do here.
   */
  constructor(
    private readonly build: () => Network,
    private readonly channels: ReadonlyMap<number, Channel>,
    private readonly onDifference: (path: string) => void,
  ) {}

  boot(): void {
    this.replay = new NodeReplay(this.build(), this.channels);
  }

  /** It stays lost until the next boot. */
  lose(why: string): void {
    this.replay = undefined;
    this.why = why;
  }

  take([channel, ticks, value]: Datum): void {
    this.replay?.take(channel, ticks, value);
    this.check();
  }

  /** The board has run to this time, and nothing is missing. */
  mark(ticks: Ticks): void {
    this.replay?.settle();
    this.replay?.runTo(ticks);
    this.check();
  }

  save(): Resumption {
    const { replay, why } = this;
    return replay ? resumption(() => replay.save()) : { why };
  }

  private check(): void {
    if (this.replay?.fault) this.lose("its model has failed");
    const path = this.replay?.mismatch?.channel.path;
    if (path === undefined) return;
    this.lose(`${path} has differed from its model`);
    this.onDifference(path);
  }
}

/** A state that cannot be saved does not end a recording. */
export function resumption(save: () => Resumption): Resumption {
  try {
    return save();
  } catch (error) {
    return { why: messageOf(error) };
  }
}
