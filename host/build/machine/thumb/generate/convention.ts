// How routines call each other. No routine is recursive, so each is compiled before its callers, which then know just
// which registers it changes.

import type { Label } from "../code.ts";
import type { Block, Node, Procedure } from "../graph.ts";
import { clobbersOf, type HelperName, type Library, parametersOf } from "../library/index.ts";

/** r0-r6 hold values, and r7 the block's address. */
export const REGISTER_COUNT = 7;
export const ALL_REGISTERS = 0b111_1111;
/** r4-r6, which a routine leaves as it found them. */
export const SAVED_REGISTERS = 0b111_0000;
export const SCRATCH_REGISTERS = ALL_REGISTERS & ~SAVED_REGISTERS;

/** A position from this one on is a word at the bottom of the caller's frame. Those before it are registers. */
export const FIRST_ON_STACK = 8;

export interface Signature {
  /** A C function has none. Its address is its last parameter. */
  readonly label: Label | undefined;
  readonly parameters: readonly number[];
  readonly results: readonly number[];
  /** The set of registers that it may change. */
  readonly clobbers: number;
  /** It leads to C, and so needs the stack aligned to 8 bytes. */
  readonly callsOut: boolean;
}

export const usualPositions = (count: number): number[] =>
  Array.from({ length: count }, (_, index) => (index < 4 ? index : FIRST_ON_STACK + index - 4));

export const stackWordsOf = ({ parameters, results }: Pick<Signature, "parameters" | "results">): number =>
  Math.max(FIRST_ON_STACK - 1, ...parameters, ...results) + 1 - FIRST_ON_STACK;

export class Signatures {
  readonly ofProcedures = new Map<Procedure, Signature>();
  private readonly ofHelpers = new Map<HelperName, Signature>();

  constructor(readonly library: Library) {}

  ofHelper(helper: HelperName, argCount: number): Signature {
    let signature = this.ofHelpers.get(helper);
    if (!signature) {
      const [label, parameters] = [this.library.label(helper), parametersOf(helper, argCount)];
      signature = { label, parameters, results: [0, 1], clobbers: clobbersOf(helper), callsOut: false };
      this.ofHelpers.set(helper, signature);
    }
    return signature;
  }

  /** That of the call which a node of a block makes, if it makes one. */
  of(node: Node, block: Block): Signature | undefined {
    if (node.helper) return this.ofHelper(node.helper, node.args.length);
    if (node.callee) {
      const signature = this.ofProcedures.get(node.callee)!;
      // A throw restores no register.
      return isGuarded(node, block) ? { ...signature, clobbers: ALL_REGISTERS } : signature;
    }
    if (node.operation !== "callOut") return undefined;
    const count = node.args.length - 1;
    const parameters = [...usualPositions(count), count < 4 ? 3 : 6];
    return { label: undefined, parameters, results: [0, 1], clobbers: SCRATCH_REGISTERS, callsOut: true };
  }
}

export const isGuarded = (call: Node, { exit, nodes }: Block): boolean =>
  exit.kind === "guard" && nodes.at(-1) === call;
