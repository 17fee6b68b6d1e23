// Moves several values to their places as if all at once, for a call, a return or an edge.

import { isConstant, type Node, UNSET } from "../graph.ts";
import * as thumb from "../instructions.ts";
import { ALL_REGISTERS } from "./convention.ts";
import type { Location } from "./life.ts";
import type { Machine } from "./machine.ts";

export interface Move {
  readonly value: Node;
  readonly to: Location;
  /** Where the value is, if not at its home. */
  from?: Location | undefined;
}

const bitOf = (location: Location | undefined): number => (typeof location === "number" ? 1 << location : 0);

/** It leaves the registers in the set `kept` alone, unless they are destinations. */
export function moveAll(machine: Machine, moves: readonly Move[], kept: number): void {
  const waiting: Move[] = [];
  for (const move of moves) {
    const { value, to } = move;
    const isHeld = typeof to === "number" && machine.holds[to] === value;
    const isThere = value === UNSET || (move.from ?? machine.homeOf(value)) === to || isHeld;
    if (isThere) kept |= bitOf(to);
    else {
      if (!isConstant(value)) move.from ??= machine.find(value) ?? machine.homeOf(value);
      waiting.push(move);
      kept &= ~bitOf(to);
    }
  }

  // Slots come first, while most registers are free, and constants last, when they can be made from each other.
  const rank = ({ to, from }: Move): number => (typeof to === "object" ? 0 : from === undefined ? 2 : 1);
  waiting.sort((a, b) => rank(a) - rank(b));
  while (waiting.length > 0) {
    machine.busy = waiting.reduce((busy, { from }) => busy | bitOf(from), kept);
    const index = waiting.findIndex(({ to }) => waiting.every(({ from }) => from !== to));
    if (index < 0) {
      const { value, from } = waiting.find((move) => move.from !== undefined)!;
      const destinations = waiting.reduce((set, { to }) => set | bitOf(to), 0);
      const spare = ALL_REGISTERS & ~(machine.busy | destinations) & (machine.written | 0b1111);
      const to = spare ? thumb.lowestRegister(spare) : thumb.IP;
      perform(machine, { value, from, to });
      for (const move of waiting) if (move.from === from) move.from = to;
    } else {
      const [move] = waiting.splice(index, 1) as [Move];
      perform(machine, move);
      kept |= bitOf(move.to);
    }
  }
}

function perform(machine: Machine, { value, from, to }: Move): void {
  if (typeof to === "number" && (typeof from === "number" || to !== thumb.IP)) {
    if (from === undefined) {
      machine.load(to, value);
      return;
    }
    if (typeof from === "number") machine.emit(thumb.move(to, from));
    else machine.access("ldr", to, from);
    machine.set(to, value);
    return;
  }
  const finish = (register: number): void =>
    typeof to === "number" ? machine.emit(thumb.move(to, register)) : machine.access("str", register, to);
  const holder = from ?? machine.find(value);
  if (typeof holder === "number" && holder !== thumb.IP) {
    finish(holder);
    return;
  }

  // It has to pass through a register. If none is free, r0 waits in lr.
  const isCrowded = (ALL_REGISTERS & ~machine.busy) === 0;
  const [register, held] = isCrowded ? [0, machine.holds[0]] : [machine.scratch()];
  if (isCrowded) machine.emit(thumb.move(thumb.LR, 0));
  perform(machine, { value, from, to: register });
  finish(register);
  if (!isCrowded) return;
  machine.emit(thumb.move(0, thumb.LR));
  machine.set(0, held);
}
