// A routine's part of the stack. From the top down: the words that its caller passes, the saved registers, its own
// slots, and the words that it passes on.

import { forRegister, Item, plain } from "../code.ts";
import * as thumb from "../instructions.ts";
import { SAVED_REGISTERS, type Signature, stackWordsOf } from "./convention.ts";
import type { Slot } from "./life.ts";
import type { Step } from "./machine.ts";

const MOST_SLOT_OFFSET = 1020;

export class Frame {
  callsOut = false;
  /** The registers that are pushed and popped in place of moving the stack pointer. */
  padding = 0;
  private outgoingWords = 0;
  private words = 0;
  private saved = 0;
  private readonly slots = { incoming: [] as Slot[], outgoing: [] as Slot[] };

  slot(area: "incoming" | "outgoing", index: number): Slot {
    return (this.slots[area][index] ??= { area, index, isRead: true });
  }

  noteCall(signature: Signature): void {
    this.outgoingWords = Math.max(this.outgoingWords, stackWordsOf(signature));
    this.callsOut ||= signature.callsOut;
  }

  /** Fixes its size. `spare` is the set of registers that a return may change. */
  close(localWords: number, written: number, spare: number, needsLink: boolean): void {
    this.words = this.outgoingWords + localWords;
    this.saved = written & SAVED_REGISTERS;
    if (needsLink || this.saved || this.words > 0) this.saved |= 1 << thumb.LR;
    if (this.callsOut && (thumb.countRegisters(this.saved) + this.words) % 2 === 1) {
      // r7 never changes, so it does no harm to save it.
      if (this.words === 0 || this.words === thumb.countRegisters(spare)) this.saved |= 1 << thumb.R7;
      else this.words++;
    }
    if (this.words > thumb.countRegisters(spare)) return;
    for (let count = 0; count < this.words; count++) this.padding |= 1 << (31 - Math.clz32(spare & ~this.padding));
  }

  get isEmpty(): boolean {
    return this.saved === 0;
  }

  private moveStack(direction: 1 | -1): Item[] {
    const items: Item[] = [];
    for (let left = this.padding ? 0 : 4 * this.words; left > 0; left -= thumb.MOST_STACK_STEP) {
      items.push(plain(thumb.addToStack(direction * Math.min(left, thumb.MOST_STACK_STEP))));
    }
    return items;
  }

  prologue(): Item[] {
    return this.isEmpty ? [] : [plain(thumb.push(this.saved | this.padding)), ...this.moveStack(-1)];
  }

  epilogue(): Item[] {
    if (this.isEmpty) return [plain(thumb.bx(thumb.LR))];
    return [...this.moveStack(1), plain(thumb.pop(this.saved | this.padding | (1 << thumb.PC)))];
  }

  /** The instructions for a step, now that each slot has its offset. */
  resolve(step: Step): Item[] {
    if (step instanceof Item) return [step];
    const { kind, register, slot, owner } = step;
    if (!slot.isRead) return [];
    const below = { outgoing: 0, local: this.outgoingWords, incoming: this.words + thumb.countRegisters(this.saved) };
    const offset = 4 * (below[slot.area] + slot.index);
    const items =
      offset <= MOST_SLOT_OFFSET
        ? [plain(thumb.withOffset(kind, register, thumb.SP, offset))]
        : farAccess(kind, register, offset);
    for (const item of items) item.owner = owner;
    return items;
  }
}

/** It borrows r7, and leaves the flags alone. */
const farAccess = (kind: "ldr" | "str", register: number, offset: number): Item[] => [
  plain(thumb.push(1 << thumb.R7)),
  forRegister("literal", thumb.R7, offset + 4),
  plain(thumb.anyRegisters("add", thumb.R7, thumb.SP)),
  plain(thumb.withOffset(kind, register, thumb.R7, 0)),
  plain(thumb.pop(1 << thumb.R7)),
];
