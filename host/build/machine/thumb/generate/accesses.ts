// The instructions for loads and stores.

import { Item } from "../code.ts";
import { addressNode, ELEMENT_BYTES, isAccess, isWord, Node, wordNode } from "../graph.ts";
import * as thumb from "../instructions.ts";
import { ANCHORS } from "../places.ts";
import { REGISTER_COUNT } from "./convention.ts";
import { isByte, type Machine } from "./machine.ts";
import { indexOf, offsetFits } from "./prepare.ts";

const LOADS = { int8: "ldrb", uint8: "ldrb", int16: "ldrh", uint16: "ldrh", word: "ldr" } as const;
const STORES = { int8: "strb", uint8: "strb", int16: "strh", uint16: "strh", word: "str" } as const;
const SIGNED = { int8: ["ldrsb", "sxtb"], int16: ["ldrsh", "sxth"] } as const;

/** A register and what to add to it. */
type Reach = { base: number; offset: number; index?: undefined } | { base: number; index: number };

export interface Surroundings {
  readonly next: Node | undefined;
  /** The set of registers that are still needed afterwards. */
  readonly liveAfter: number;
  /** Chooses the register that a load is to write. */
  readonly resultIn: (preferred: number) => number;
}

/** How far an access's address is beyond a pointer, if that is known. */
function offsetFrom(pointer: Node, { args, value }: Node): number | undefined {
  const base = args[0]!;
  if (base.data) return pointer.data === base.data ? base.value - pointer.value : undefined;
  if (pointer === base) return value;
  const isDerived = pointer.operation === "+" && pointer.args[0] === base && isWord(pointer.args[1]!);
  return isDerived ? value - pointer.args[1]!.value : undefined;
}

const registerOf = (machine: Machine, node: Node | undefined): number | undefined => {
  const home = node && machine.homeOf(node);
  return typeof home === "number" ? home : undefined;
};

function reach(machine: Machine, access: Node, next: Node | undefined): Reach {
  const base = access.args[0]!;
  const home = registerOf(machine, access);
  const index = indexOf(access);
  if (index) return { base: machine.obtain(base, home), index: machine.obtain(index, home) };
  if (!base.data && offsetFits(access, access.value)) return { base: machine.obtain(base, home), offset: access.value };

  for (let register = thumb.R7; register >= 0; register--) {
    const pointer = register === REGISTER_COUNT ? ANCHORS[0]!.address : machine.holds[register];
    const offset = pointer && offsetFrom(pointer, access);
    if (offset !== undefined && offsetFits(access, offset)) return { base: register, offset };
  }

  // A pointer is worth making if the next access can use it too, as for the halves of a double.
  const own = base.data ? base : new Node("+", [base, wordNode(access.value)]);
  const nextOffset = next && isAccess(next) && !indexOf(next) ? offsetFrom(own, next) : undefined;
  const isShared = nextOffset !== undefined && offsetFits(next!, nextOffset);
  const preferred = isShared ? registerOf(machine, next) : undefined;
  if (base.data) {
    const anchor = ANCHORS.find(
      ({ address }) => address.data === base.data && offsetFits(access, base.value - address.value),
    );
    if (anchor) return { base: machine.obtain(anchor.address), offset: base.value - anchor.address.value };
    if (isShared || base.data !== ANCHORS[0]!.address.data) return { base: machine.obtain(base, preferred), offset: 0 };
    const rounded = base.value & ~31;
    if (!isByte(base.value) && ANCHORS.some(({ address }) => isByte(rounded - address.value))) {
      return { base: machine.obtain(addressNode(base.data, rounded)), offset: base.value & 31 };
    }
    return { base: thumb.R7, index: machine.obtain(wordNode(base.value), home) };
  }
  const n = machine.obtain(base);
  if (!isShared) return { base: n, index: machine.obtain(wordNode(access.value), home) };
  const pointer = machine.scratch(preferred);
  machine.load(pointer, wordNode(access.value));
  machine.emit(thumb.threeRegisters("adds", pointer, pointer, n));
  machine.set(pointer, own);
  return { base: pointer, offset: 0 };
}

/** Writes a load or a store, and gives the register that was loaded or stored. */
export function writeAccess(machine: Machine, access: Node, { next, liveAfter, resultIn }: Surroundings): number {
  const { element, operation } = access;
  const place = reach(machine, access, next);
  machine.busy |= 1 << place.base;
  const t = operation === "load" ? resultIn(-1) : machine.obtain(access.args[1]!);
  const mnemonic = (operation === "load" ? LOADS : STORES)[element];
  const signed = operation === "load" && (element === "int8" || element === "int16") ? SIGNED[element] : undefined;
  if (place.index !== undefined) {
    machine.emit(thumb.threeRegisters(signed?.[0] ?? mnemonic, t, place.base, place.index));
    return t;
  }

  // The two words of a double can move in one instruction, which moves the pointer on unless it loads it.
  const { base, offset } = place;
  const previous = machine.steps.at(-1);
  const first = previous instanceof Item && previous.kind === "plain" ? previous.value & 7 : t;
  const isSpent = base !== thumb.R7 && (operation === "load" && base === t ? true : !(liveAfter & (1 << base)));
  const isSecond = ELEMENT_BYTES[element] === 4 && offset === 4 && first < t && first !== base && isSpent;
  if (
    isSecond &&
    (operation === "load" || base !== t) &&
    (previous as Item).value === thumb.withOffset(mnemonic, first, base, 0)
  ) {
    (previous as Item).value = thumb.multiple(operation === "load" ? "ldm" : "stm", base, (1 << first) | (1 << t));
    machine.set(base, undefined);
    return t;
  }
  machine.emit(thumb.withOffset(mnemonic, t, base, offset));
  if (signed) machine.emit(thumb.twoRegisters(signed[1], t, t));
  return t;
}
