// The part of a recording that is exported.
import { UserError } from "../../../../runtime/errors.ts";
import { payloadSize } from "../../../../runtime/protocol/layout.ts";
import type { Ticks } from "../../../../runtime/time.ts";
import { printable } from "../../../support/text/lines.ts";
import type { Item, RecordingReader } from "../reader.ts";
import { signalsOf, type Signal } from "./signals.ts";

export interface Wanted {
  /** Signals, or the records and arrays that hold them. */
  readonly names: readonly string[];
  /** With -Infinity, logged messages from before the run are wanted too. */
  readonly from: Ticks;
  readonly until: Ticks;
}

/** Bytes in one value of every channel together, which bounds the number of signals. */
const WIDEST = 1 << 22;
const MOST_LISTED = 30;

export class Selection {
  /** The latest time that has been read. */
  end: Ticks = 0;
  readonly signals: Signal[] = [];
  /** The places in `signals` of each channel's. */
  readonly byChannel: readonly (readonly number[])[];

  /** @param isUsual Chooses the signals if none is named. */
  constructor(
    readonly reader: RecordingReader,
    readonly wanted: Wanted,
    isUsual: (signal: Signal) => boolean = () => true,
  ) {
    const { channels } = reader.header;
    const width = channels.reduce(
      (sum, it) => sum + (it.type ? payloadSize(it.type) : 1) * (1 + (it.outputs?.length ?? 0)),
      0,
    );
    if (width > WIDEST) throw new UserError(`${reader.file} has too many signals to export`);
    const all = channels.map(signalsOf);
    const named = new Set(wanted.names.flatMap((name) => signalsNamed(name, all.flat())));
    const isWanted = named.size > 0 ? (signal: Signal): boolean => named.has(signal) : isUsual;
    this.byChannel = all.map((signals) => signals.filter(isWanted).map((signal) => this.signals.push(signal) - 1));
  }

  /** From the recording's start, a batch at a time. */
  *items(): Generator<Item[]> {
    const { reader, wanted } = this;
    for (let items = reader.read(); items.length > 0; items = reader.read()) {
      this.end = Math.max(this.end, items.at(-1)!.time);
      yield items;
      if (items[0]!.time > wanted.until) return;
    }
  }
}

/** A message that crosses a link is recorded at both ends under one name, which here means its sender's. */
function signalsNamed(name: string, all: readonly Signal[]): Signal[] {
  const within = all.filter((it) => it.name.startsWith(name) && /^($|[.[])/.test(it.name.slice(name.length)));
  const sent = new Set(within.filter(({ kind }) => kind === "outlet").map((it) => it.name));
  if (within.length > 0) return within.filter((it) => it.kind !== "inlet" || !sent.has(it.name));
  const outputsFirst = [...all.filter(({ kind }) => kind === "output"), ...all];
  const names = [...new Set(outputsFirst.map((it) => it.name))];
  const listed = names.slice(0, MOST_LISTED).join(", ") + (names.length > MOST_LISTED ? ", …" : "");
  throw new UserError(printable(`there is no signal "${name}"; there are: ${listed || "none"}`));
}
