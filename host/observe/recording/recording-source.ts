// A recording as a console plays it. The model is run again, so all of it can be watched, not only what was recorded.
import { append } from "../../../runtime/append.ts";
import { UserError } from "../../../runtime/errors.ts";
import type { Model } from "../../../runtime/model/coupled.ts";
import { flatten } from "../../../runtime/network/flatten.ts";
import { toMilliseconds, type Ticks } from "../../../runtime/time.ts";
import { KernelWatch } from "../tracing/kernel-watch.ts";
import { playedSource, Player, type Playable } from "../tracing/player.ts";
import type { Source, TraceListener } from "../../contracts/source.ts";
import { describeNetwork, type Structure } from "../../contracts/structure.ts";
import type { NodeReplay } from "./node-replay.ts";
import { RecordingReader, type Item } from "./reader.ts";
import { Replay, type ReplayedNode } from "./replay.ts";

/** For each node and each of its boots, the last of its own times that is known to be whole. */
type Horizons = Map<string, Ticks[]>;

export function recordingSource(file: string, model: Model): Source {
  const reader = new RecordingReader(file);
  try {
    const structure = describeNetwork(flatten(model));
    const { horizons, end } = survey(reader);
    const player = new Player(
      (emit) => new PlayableRecording(file, model, structure, horizons, emit),
      end,
      reader.header.from,
    );
    const refuse = (): never => {
      throw new UserError("a recording cannot be changed; try a changed model on it with --model");
    };
    return playedSource(player, { kind: "recording", structure, inject: refuse, sense: refuse, restart: refuse });
  } finally {
    reader.close();
  }
}

function survey(reader: RecordingReader): { horizons: Horizons; end: Ticks } {
  const horizons: Horizons = new Map();
  const lost = new Set<string>();
  let end = 0;
  const reach = (node: string, ticks: Ticks): void => {
    const boots = horizons.get(node);
    if (boots && !lost.has(node)) boots.push(Math.max(boots.pop()!, ticks));
  };
  for (let items = reader.read(); items.length > 0; items = reader.read()) {
    for (const item of items) {
      const { note } = item;
      end = Math.max(end, item.time);
      if (!note) {
        const { kind, node } = reader.header.channels[item.channel]!;
        if (kind !== "logged") reach(node, item.ticks - 1);
      } else if (note.kind === "mark") reach(note.node, note.ticks);
      else if (note.kind === "lost") lost.add(note.node);
      else if (note.kind === "boot" || note.kind === "resume") {
        append(horizons, note.node, -1);
        lost.delete(note.node);
      }
    }
  }
  return { horizons, end };
}

class PlayableRecording implements Playable {
  private readonly reader: RecordingReader;
  private readonly replay: Replay;
  private readonly watchers = new WeakMap<NodeReplay, KernelWatch>();
  private paths: ReadonlySet<string> = new Set();
  private items: Item[];
  private taken = 0;
  private now: Ticks = 0;

  constructor(
    file: string,
    model: Model,
    private readonly structure: Structure,
    private readonly horizons: Horizons,
    private readonly emit: TraceListener,
  ) {
    this.reader = new RecordingReader(file);
    this.items = this.reader.read();
    this.replay = new Replay(
      () => flatten(model),
      this.reader.header,
      ({ kind, message }) => {
        if (kind !== "note") emit({ kind: "notice", time: toMilliseconds(this.now), message });
      },
    );
  }

  get next(): Ticks {
    // What was logged before the run is shown at its start.
    let next = Math.max(this.items[this.taken]?.time ?? Infinity, 0);
    for (const node of this.replay.nodes.values()) next = Math.min(next, this.nextOf(node));
    return next;
  }

  watch(paths: ReadonlySet<string>, now: Ticks): void {
    this.paths = paths;
    for (const { replay } of this.replay.nodes.values()) if (replay) this.watchers.get(replay)?.set(paths, now);
  }

  runInstant(): void {
    const now = (this.now = this.next);
    for (let item = this.items[this.taken]; item && item.time <= now; item = this.items[this.taken]) {
      this.replay.take(item);
      this.show(item);
      if (++this.taken === this.items.length) [this.items, this.taken] = [this.reader.read(), 0];
    }
    for (const node of this.replay.nodes.values()) {
      const { replay, epoch } = node;
      if (!replay) continue;
      if ((replay.pending ?? Infinity) <= this.horizonOf(node)) replay.settle();
      replay.runTo(Math.min(now - epoch, this.horizonOf(node)));
      this.replay.check(node);
    }
  }

  close(): void {
    this.reader.close();
  }

  private horizonOf({ name, boots }: ReplayedNode): Ticks {
    return this.horizons.get(name)![boots - 1]!;
  }

  private nextOf(node: ReplayedNode): Ticks {
    const { replay, epoch } = node;
    return replay && !replay.fault && replay.kernel.next <= this.horizonOf(node)
      ? replay.kernel.next + epoch
      : Infinity;
  }

  private show(item: Item): void {
    if (item.note?.kind === "event") this.emit(item.note.event);
    else if (item.note) {
      const node = "node" in item.note ? this.replay.nodes.get(item.note.node) : undefined;
      if (node?.replay) this.follow(node.replay, node.epoch);
      if (item.note.kind !== "resume") return;
      for (const [channel, , value] of item.note.standing) this.showValue(channel, this.reader.header.from ?? 0, value);
    } else this.showValue(item.channel, item.time, item.value);
  }

  private showValue(channel: number, ticks: Ticks, value: unknown): void {
    const { emit, structure } = this;
    const time = toMilliseconds(ticks);
    const { kind, path, outputs = [] } = this.reader.header.channels[channel]!;
    for (const port of kind === "logged" ? [path] : outputs) emit({ kind: "output", time, port, value });
    const isFromUser = kind === "inlet" && [...structure.inputs, ...structure.tunables].some((it) => it.path === path);
    if (isFromUser) emit({ kind: "input", time, port: path, value });
    const isSetting = kind === "restored" && structure.tunables.some((it) => it.path === path);
    if (isSetting) emit({ kind: "tuned", time, path, value: value as number });
  }

  private follow(replay: NodeReplay, epoch: Ticks): void {
    const known = this.watchers.get(replay);
    const watcher = Object.assign(known ?? new KernelWatch(replay.kernel, this.emit), { epoch });
    this.watchers.set(replay, watcher);
    if (!known) watcher.set(this.paths, Math.max(this.now, this.reader.header.from ?? 0));
  }
}
