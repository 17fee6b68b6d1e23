// Writes instructions, and knows what is in each register as it does, so that nothing is loaded that is there already.

import { forRegister, type Item, type Label, plain } from "../code.ts";
import { type Exit, isConstant, isWord, type Node, UNSET, wordNode } from "../graph.ts";
import * as thumb from "../instructions.ts";
import { ANCHORS, CONSTANTS } from "../places.ts";
import { ALL_REGISTERS, REGISTER_COUNT, SAVED_REGISTERS } from "./convention.ts";
import type { Life, Location, Slot } from "./life.ts";

/** A load or store whose offset is not known until the frame is. */
export interface SlotAccess {
  readonly kind: "ldr" | "str";
  readonly register: number;
  readonly slot: Slot;
  owner: string | undefined;
}

export type Step = Item | SlotAccess;

export const isByte = (value: number): boolean => value >= 0 && value <= 0xff;

export class Machine {
  steps: Step[] = [];
  owner: string | undefined;
  /** For each register, a value that it is known to hold. */
  holds: (Node | undefined)[] = [];
  /** The value whose sign and zero the flags show. */
  flagsOf: Node | undefined;
  /** The branch whose comparison the flags show. */
  compared: Exit | undefined;
  /** The set of registers that may not be taken for scratch. */
  busy = 0;
  /** The set of registers that have been changed anywhere. */
  written = 0;

  /** @param constants Where the constant data begins. */
  constructor(
    private readonly lives: ReadonlyMap<Node, Life>,
    private readonly constants: Label,
  ) {}

  add(step: Step): void {
    step.owner = this.owner;
    this.steps.push(step);
    this.flagsOf = this.compared = undefined;
  }

  emit(code: number): void {
    this.add(plain(code));
  }

  /** Notes that a register has been changed. */
  set(register: number, value: Node | undefined): void {
    if (register >= REGISTER_COUNT) return;
    this.holds[register] = value;
    this.written |= 1 << register;
  }

  homeOf(value: Node): Location | undefined {
    return this.lives.get(value)?.home;
  }

  /** A low register that holds a value now. */
  find(value: Node): number | undefined {
    const home = this.homeOf(value);
    if (typeof home === "number") return home;
    if (value === ANCHORS[0]!.address) return thumb.R7;
    const register = this.holds.indexOf(value);
    return register < 0 ? undefined : register;
  }

  /** Takes a free register until `busy` is next set. */
  scratch(preferred?: number): number {
    const free = ALL_REGISTERS & ~this.busy;
    if (free === 0) throw new Error("no register is free");
    let choice = preferred;
    if (choice === undefined || !(free & (1 << choice))) {
      const cheap = free & (this.written | ~SAVED_REGISTERS) || free;
      let empty = 0;
      for (let register = 0; register < REGISTER_COUNT; register++)
        if (!this.isWorthKeeping(register)) empty |= 1 << register;
      choice = 31 - Math.clz32(cheap & empty || cheap);
      if (cheap & SAVED_REGISTERS && !(cheap & this.written)) choice = thumb.lowestRegister(cheap);
    }
    this.busy |= 1 << choice;
    return choice;
  }

  private isWorthKeeping(register: number): boolean {
    const value = this.holds[register];
    return value !== undefined && typeof this.homeOf(value) !== "number";
  }

  /** Keeps scratch away from the registers that hold these values. */
  protect(values: readonly Node[]): void {
    for (const value of values) {
      const register = this.find(value);
      if (register !== undefined) this.busy |= 1 << register;
    }
  }

  /** Gives a register that holds a value, having loaded it if need be. */
  obtain(value: Node, preferred?: number): number {
    let register = this.find(value);
    if (register === undefined) this.load((register = this.scratch(preferred)), value);
    this.busy |= 1 << register;
    return register;
  }

  /** Puts a value in a register, and changes no other. */
  load(register: number, value: Node): void {
    if (value === UNSET || this.holds[register] === value) return;
    const holder = this.find(value);
    if (holder === register) return;
    if (isWord(value) && isByte(value.value)) this.emit(thumb.withByte("movs", register, value.value));
    else if (holder !== undefined) this.emit(thumb.move(register, holder));
    else if (!isConstant(value)) this.access("ldr", register, this.homeOf(value) as Slot);
    else if (!this.deriveConstant(register, value)) {
      if (value.data === CONSTANTS) this.add(forRegister("address", register, value.value, this.constants));
      else if (value.data) this.loadAddress(register, value);
      else this.add(forRegister("literal", register, value.value));
    }
    this.set(register, value);
  }

  access(kind: "ldr" | "str", register: number, slot: Slot): void {
    const { flagsOf } = this;
    if (kind === "ldr") slot.isRead = true;
    this.add({ kind, register, slot, owner: undefined });
    if (kind === "str") this.flagsOf = flagsOf;
  }

  /** Makes a constant in one instruction from one that is at hand, if it can. */
  private deriveConstant(register: number, { data, value }: Node): boolean {
    for (let other = 0; other <= thumb.R7; other++) {
      const known = other === thumb.R7 ? ANCHORS[0]!.address : this.holds[other];
      if (!known || !isConstant(known) || known.data !== data) continue;
      const step = value - known.value;
      if (Math.abs(step) <= 7) this.emit(thumb.addSmall(register, other, step));
      else if (other === register && isByte(Math.abs(step))) this.addByte(register, step);
      else continue;
      return true;
    }
    return false;
  }

  addByte(register: number, value: number): void {
    this.emit(thumb.withByte(value < 0 ? "subs" : "adds", register, Math.abs(value)));
  }

  private loadAddress(register: number, { value }: Node): void {
    const anchor = ANCHORS.findLast(({ address }) => isByte(value - address.value)) ?? ANCHORS[0]!;
    const offset = value - anchor.address.value;
    if (offset === 0) {
      this.emit(thumb.move(register, anchor.register));
      return;
    }
    this.load(register, wordNode(offset));
    this.emit(thumb.anyRegisters("add", register, anchor.register));
  }
}
