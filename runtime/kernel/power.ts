// A simulation's power cuts, and what each node has stored against them.
import { listed, UserError } from "../errors.ts";
import { WORLD, type Atom } from "../network/network.ts";
import { keyOf, paceOf, persistentIn, toStore, type Scalar, type Witnessed } from "../network/persistence.ts";
import { toTicks, type Ticks } from "../time.ts";
import type { Kernel } from "./kernel.ts";

interface Switching {
  readonly node: string;
  readonly time: Ticks;
  readonly isOn: boolean;
}

/** All that changes, as plain data. */
export interface PowerState {
  /** Earliest first. */
  readonly switchings: Switching[];
  /** For each node, how many cuts are under way. They may overlap. */
  readonly cuts: Map<string, number>;
  /** For each node with persistent state, when it next stores that. */
  readonly storeAt: Map<string, Ticks>;
  readonly stored: Map<string, Scalar | undefined>;
}

export class Power {
  state: PowerState = { switchings: [], cuts: new Map(), storeAt: new Map(), stored: new Map() };
  private readonly values: readonly Witnessed[];

  constructor(private readonly kernel: Kernel) {
    this.values = persistentIn(kernel.network);
    for (const { holder } of this.values) this.beginStoring(holder.node, 0);
  }

  /** When the power next goes or returns. */
  get next(): Ticks {
    return this.state.switchings[0]?.time ?? Infinity;
  }

  cut(node: string, from: Ticks, until: Ticks): void {
    const nodes = [...new Set(this.kernel.network.atoms.map((atom) => atom.node))].filter((it) => it !== WORLD);
    if (!nodes.includes(node)) throw new UserError(`the model has no node "${node}"; it has ${listed(nodes)}`);
    const { switchings } = this.state;
    switchings.push({ node, time: from, isOn: false }, { node, time: until, isOn: true });
    switchings.sort((a, b) => a.time - b.time || 0);
  }

  /** Does the storing that is due before a time at which something happens. Returns when more is due. */
  storeBefore(time: Ticks): Ticks {
    let earliest = Infinity;
    for (const [node, due] of this.state.storeAt) {
      if (due < time) {
        const pace = toTicks(paceOf(this.valuesOn(node)));
        this.store(this.valuesOn(node));
        this.state.storeAt.set(node, due + Math.ceil((time - due) / pace) * pace);
      }
      earliest = Math.min(earliest, this.state.storeAt.get(node)!);
    }
    return earliest;
  }

  switchNext(): void {
    const { switchings, cuts, storeAt, stored } = this.state;
    const { node, time, isOn } = switchings.shift()!;
    const before = cuts.get(node) ?? 0;
    cuts.set(node, before + (isOn ? -1 : 1));
    if (before === 0) {
      this.store(this.valuesOn(node).filter(({ every }) => every === undefined));
      storeAt.delete(node);
      this.kernel.switchOff(this.atomsOn(node), time);
    } else if (cuts.get(node) === 0) {
      this.beginStoring(node, time);
      this.kernel.switchOn(this.atomsOn(node), time, (value) => stored.get(keyOf(value)));
    }
  }

  /** Goes on from another state, as the kernel has. */
  restore(state: PowerState): void {
    for (const node of new Set([...this.state.cuts.keys(), ...state.cuts.keys()])) {
      this.kernel.mute(this.atomsOn(node), Boolean(state.cuts.get(node)));
    }
    this.state = state;
  }

  private beginStoring(node: string, time: Ticks): void {
    const pace = paceOf(this.valuesOn(node));
    if (pace < Infinity) this.state.storeAt.set(node, time + toTicks(pace));
  }

  private store(values: readonly Witnessed[]): void {
    for (const value of values) this.state.stored.set(keyOf(value), storable(this.kernel, value));
  }

  private valuesOn(node: string): Witnessed[] {
    return this.values.filter(({ holder }) => holder.node === node);
  }

  private atomsOn(node: string): Atom[] {
    return this.kernel.network.atoms.filter((atom) => atom.node === node);
  }
}

/** What is to be stored of a value as it is now. */
export function storable(kernel: Kernel, value: Witnessed): Scalar | undefined {
  return toStore(value, (kernel.statusOf(value.holder).state as Record<string, unknown>)[value.field]);
}
