// What the allocator gives homes to.

import type { Node } from "../graph.ts";

/** A word of the stack. */
export interface Slot {
  readonly area: "outgoing" | "local" | "incoming";
  index: number;
  /** A store to a local slot that is never read is left out. */
  isRead: boolean;
}

export type Location = number | Slot;

/** Values that are never needed at once and are moved into each other, and so share a home. */
export class Life {
  readonly values: Node[] = [];
  /** The first and the last moment of each stretch, in order. */
  stretches: number[] = [];
  /** The moments at which it must be in a register. */
  operandAt: number[] = [];
  /** For each register, how many moves are saved if it is there. */
  readonly hints = [0, 0, 0, 0, 0, 0, 0];
  /** Values with which it would save a move by sharing a register. */
  partners: Node[] = [];
  /** The calls that it is passed to in a register which they leave alone, as pairs of a moment and that register. */
  keptIn: number[] = [];
  /** Roughly how many instructions a register saves. */
  weight = 0;
  home: Location | undefined = undefined;
}
