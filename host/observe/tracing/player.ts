// Plays something deterministic against the clock. To go back it starts again, so it keeps no history.
import { setImmediate as turn } from "node:timers/promises";
import { UserError } from "../../../runtime/errors.ts";
import { toMilliseconds, toTicks, type Ticks } from "../../../runtime/time.ts";
import { EventStream } from "../../contracts/events.ts";
import type { Playback, Source, TraceEvent, TraceListener } from "../../contracts/source.ts";
import { showTuning } from "./tunings.ts";
import { Watches } from "./watches.ts";

/** One pass through a simulation or a recording. */
export interface Playable {
  /** The time of the next instant, or Infinity. */
  readonly next: Ticks;
  runInstant(): void;
  watch(paths: ReadonlySet<string>, now: Ticks): void;
  close?(): void;
}

/** In milliseconds: between frames, and the most that one may take before other work has a turn. */
const FRAME = 20;
const SLICE = 10;
const USUAL_HISTORY = 30_000;
const NOTHING: ReadonlySet<string> = new Set();
/** The events that stay true until the next of their kind, and so outlive a jump. */
const STANDING: ReadonlySet<TraceEvent["kind"]> = new Set(["output", "input", "held", "link", "fault", "notice"]);

export class Player<Played extends Playable> implements Playback {
  paused = true;
  speed = 1;
  position: Ticks;
  playable: Played;
  readonly events = new EventStream<TraceEvent>();
  readonly watches = new Watches(() => {
    if (!this.skipped) this.playable.watch(this.watches.paths, this.position);
  });
  private furthest: Ticks = 0;
  /** The standing events so far, while a jump runs through the part of the past that is not shown. */
  private skipped: Map<string, TraceEvent> | undefined;
  /** How many jumps have begun, so that one can tell that a later has replaced it. */
  private seeks = 0;
  private seeking = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly open: (emit: TraceListener) => Played,
    private readonly last: Ticks,
    private readonly first: Ticks = 0,
  ) {
    this.position = first;
    this.playable = open(this.emit);
  }

  get end(): number {
    return toMilliseconds(this.last < Infinity ? this.last : Math.max(this.furthest, this.position));
  }

  play(speed = this.speed): void {
    if (!(speed > 0 && speed < Infinity)) throw new UserError(`the speed must be a number above 0, not ${speed}`);
    this.speed = speed;
    this.paused = false;
    clearInterval(this.timer);
    let before = performance.now();
    this.timer = setInterval(() => {
      const elapsed = Math.min(performance.now() - before, 1000);
      before = performance.now();
      if (this.seeking) return;
      this.advance(this.position + Math.max(toTicks(elapsed * speed), 1));
      if (this.position >= this.last && this.playable.next > this.last) this.pause();
    }, FRAME);
  }

  pause(): void {
    clearInterval(this.timer);
    this.paused = true;
  }

  async step(): Promise<void> {
    // A watch that has just been asked for takes effect first.
    await turn();
    if (!this.seeking && this.playable.next < Infinity) this.advance(this.playable.next);
    this.pause();
  }

  async seek(time: number, history = USUAL_HISTORY): Promise<void> {
    if (!Number.isFinite(time) || !(history >= 0)) throw new UserError(`cannot go to ${time} ms`);
    const target = Math.min(Math.max(toTicks(time), this.first), this.last);
    const from = Math.max(target - toTicks(history), this.first);
    const seek = ++this.seeks;
    const reach = async (limit: Ticks): Promise<boolean> => {
      while (seek === this.seeks && !this.advance(limit)) await turn();
      return seek === this.seeks;
    };
    this.seeking = true;
    this.furthest = Math.max(this.furthest, this.position);
    this.playable.close?.();
    const skipped = (this.skipped = new Map<string, TraceEvent>());
    this.playable = this.open(this.emit);
    this.position = this.first;
    if (!(await reach(from - 1))) return;

    this.skipped = undefined;
    this.position = from;
    this.emit({ kind: "jump", time: toMilliseconds(from) });
    for (const event of skipped.values()) this.emit({ ...event, time: toMilliseconds(from) });
    this.playable.watch(this.watches.paths, from);
    if (!(await reach(target))) return;
    this.seeking = false;
  }

  /** Runs what a command has just made due. */
  catchUp(): void {
    if (!this.seeking) this.advance(this.position);
  }

  close(): Promise<void> {
    clearInterval(this.timer);
    this.seeks++;
    this.seeking = true;
    this.playable.watch(NOTHING, this.position);
    this.playable.close?.();
    this.events.close();
    return Promise.resolve();
  }

  /** Returns false if it ran out of time first, and so has fallen behind. */
  private advance(to: Ticks): boolean {
    const limit = Math.min(to, this.last);
    const deadline = performance.now() + SLICE;
    while (this.playable.next <= limit) {
      this.position = Math.max(this.position, this.playable.next);
      this.playable.runInstant();
      if (performance.now() > deadline) return false;
    }
    this.position = Math.max(this.position, limit);
    return true;
  }

  private readonly emit: TraceListener = (event) => {
    if (!this.skipped) this.events.emit(event);
    else if (STANDING.has(event.kind)) {
      // They stay in order, and a link keeps one of each state, so that a reboot still ends the fault before it.
      const { port, node, path, state } = event as Partial<Record<"port" | "node" | "path" | "state", string>>;
      const key = [event.kind, port ?? node ?? path, state].join();
      this.skipped.delete(key);
      this.skipped.set(key, event);
    }
  };
}

type OwnParts = Pick<Source, "kind" | "structure" | "inject" | "sense" | "restart">;

export function playedSource(player: Player<Playable>, own: OwnParts): Source {
  return {
    ...own,
    playback: player,
    get time() {
      return toMilliseconds(player.position);
    },
    subscribe: (listener) => player.events.subscribe((event) => listener(showTuning(own.structure, event))),
    watch: (paths) => player.watches.add(paths),
    stop: () => player.close(),
  };
}
