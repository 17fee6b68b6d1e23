// What is known of memory: which accesses can meet, and which values were just loaded or stored.

import type { Data } from "../../ir.ts";
import { addressNode, ELEMENT_BYTES, isConstant, isWord, type Node, wordNode } from "../graph.ts";

/** Beyond this, the oldest is forgotten. */
const MOST_REMEMBERED = 24;

/** What the whole program does with its data. Until that is known, anything is possible. */
export interface DataUse {
  /** It is only ever loaded and stored at constant addresses. */
  readonly isPrivate: (data: Data) => boolean;
  readonly isWritten: (data: Data) => boolean;
  readonly isRead: (data: Data) => boolean;
}

export const ANY_USE: DataUse = { isPrivate: () => false, isWritten: (data) => !data.isConstant, isRead: () => true };

/** The data that a pointer is seen to point into. */
const dataOf = (base: Node): Data | undefined => base.data ?? (base.operation === "+" ? base.args[1]!.data : undefined);

export function mayOverlap(a: Node, b: Node, use: DataUse): boolean {
  const baseA = a.args[0]!;
  const baseB = b.args[0]!;
  if (baseA === baseB)
    return a.value < b.value + ELEMENT_BYTES[b.element] && b.value < a.value + ELEMENT_BYTES[a.element];
  const dataA = dataOf(baseA);
  const dataB = dataOf(baseB);
  if (dataA && dataB) return dataA === dataB;
  const data = dataA ?? dataB;
  return !data || !(data.isConstant === true || use.isPrivate(data));
}

/** Moves constants from an access's base to its offset. A constant base is then the start of its data. */
export function normaliseAccess(access: Node): void {
  const base = access.args[0]!;
  if (base.data) {
    access.value += base.value;
    access.args[0] = addressNode(base.data, 0);
  } else if (base.operation === "+" && isWord(base.args[1]!) && access.value + base.args[1]!.value >= 0) {
    access.value += base.args[1]!.value;
    access.args[0] = base.args[0]!;
  }
}

const narrowed = (value: number, { element }: Node): number => {
  const unused = 32 - 8 * ELEMENT_BYTES[element];
  return element.startsWith("u") ? (value << unused) >>> unused : (value << unused) >> unused;
};

/** What a load gives, if it is from data that never changes. */
export function initialValue(load: Node, use: DataUse): Node | undefined {
  const { data } = load.args[0]!;
  if (!data || use.isWritten(data)) return undefined;
  const pointer = data.pointers?.find(({ at }) => at === (load.value & ~3));
  if (pointer) return load.element === "word" ? addressNode(pointer.to.of, pointer.to.offset) : undefined;
  let value = 0;
  for (let byte = 0; byte < 4; byte++) value |= (data.initial?.[load.value + byte] ?? 0) << (8 * byte);
  return wordNode(narrowed(value, load));
}

const valueOf = (access: Node): Node => (access.operation === "store" ? access.args[1]! : access);

export const isSamePlace = (a: Node, b: Node): boolean =>
  a.args[0] === b.args[0] && a.value === b.value && a.element === b.element;

/** The loads and stores whose values are still in memory. */
export class Remembered {
  constructor(private accesses: readonly Node[] = []) {}

  static common(all: readonly Remembered[]): Remembered {
    const [first, ...others] = all;
    return new Remembered(first?.accesses.filter((access) => others.every((other) => other.accesses.includes(access))));
  }

  /** The value at the place of an access. */
  valueAt(access: Node): Node | undefined {
    for (const known of this.accesses) {
      if (!isSamePlace(known, access)) continue;
      const value = valueOf(known);
      if (known.operation === "load" || known.element === "word") return value;
      if (isWord(value)) return wordNode(narrowed(value.value, known));
    }
    return undefined;
  }

  note(access: Node, use: DataUse): void {
    const kept =
      access.operation === "load" ? this.accesses : this.accesses.filter((known) => !mayOverlap(known, access, use));
    this.accesses = [access, ...kept.slice(0, MOST_REMEMBERED)];
  }

  /** To keep a value in a register across a call takes more code than to load it again. */
  passCall(writes: boolean): void {
    if (this.accesses.length > 0)
      this.accesses = writes ? [] : this.accesses.filter((known) => isConstant(valueOf(known)));
  }
}
