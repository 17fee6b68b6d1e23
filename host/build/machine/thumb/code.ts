// Machine code before it has addresses.

import { ALWAYS, isReturn } from "./instructions.ts";

let labels = 0;

export class Label {
  readonly id = labels++;
  address = 0;
}

export type ItemKind =
  /** One instruction, whose code is the value. */
  | "plain"
  /** Loads a register with the value. */
  | "literal"
  /** Loads a register with the target's address plus the value. */
  | "address"
  | "label"
  /** A branch on the condition that is the value. It is free to use lr. */
  | "branch"
  | "call"
  /** A jump that leaves lr as it is, so that the target returns to our caller. */
  | "tailCall"
  /** Follows a call. A throw comes back two bytes later than a return does, and goes on to the target. */
  | "landing"
  /** Goes to the target whose index is in the register, which it may change. */
  | "table"
  | "bytes";

export class Item {
  register = 0;
  targets: readonly Label[] | undefined = undefined;
  bytes: Uint8Array | undefined = undefined;
  owner: string | undefined = undefined;
  /** A call that does not come back. */
  isFinal = false;
  /** A call whose callee reads or writes the caller's frame, or throws to it. */
  usesFrame = false;

  constructor(
    public kind: ItemKind,
    public value = 0,
    public target?: Label,
  ) {}
}

/** A routine's code, or a piece of data. Control never runs off its end. */
export interface Section {
  readonly name: string;
  items: Item[];
  /** It keeps its return address on the stack from its first item on, so that calls may be put into it. */
  readonly savesLink?: boolean;
}

export const plain = (code: number): Item => new Item("plain", code);
export const labelItem = (label: Label): Item => new Item("label", 0, label);
export const jump = (target: Label): Item => new Item("branch", ALWAYS, target);
export const call = (target: Label): Item => new Item("call", 0, target);

export function forRegister(kind: "literal" | "address" | "table", register: number, value = 0, target?: Label): Item {
  const item = new Item(kind, value, target);
  item.register = register;
  return item;
}

export function dataSection(name: string, label: Label, bytes: Uint8Array, owner?: string): Section {
  return { name, items: [labelItem(label), Object.assign(new Item("bytes"), { bytes, owner })] };
}

/** Whether control never passes from an item to the next. */
export function isBarrier({ kind, value, isFinal }: Item): boolean {
  if (kind === "plain") return isReturn(value);
  if (kind === "branch") return value === ALWAYS;
  return isFinal || kind === "tailCall" || kind === "table" || kind === "bytes";
}

/** A number that is the same for items that do the same anywhere. Items that pass control elsewhere have none. */
export function keyOf({ kind, value, register, target }: Item): number | undefined {
  if (kind === "plain") return value;
  if (kind === "call") return 0x10000 + 2 * target!.id;
  if (kind === "tailCall") return 0x10001 + 2 * target!.id;
  const loaded = 2 * (8 * (value >>> 0) + register);
  // In compiled code, every address is one in the constants.
  return kind === "literal" ? -1 - loaded : kind === "address" ? -2 - loaded : undefined;
}

/** Its size in bytes, if what it refers to is near. */
export const usualSize = ({ kind }: Item): number => (kind === "call" || kind === "address" ? 4 : 2);
