// The encodings of the items whose size depends on how far away their targets are. Each has forms of growing size.

import type { Item } from "../code.ts";
import * as thumb from "../instructions.ts";

const { ALWAYS, PC, SMALLEST_FRAME } = thumb;

/** `b` or `bl` at an address, if it reaches. */
function jumpFrom(at: number, target: number, isLong: boolean): number[] | undefined {
  const distance = target - at - 4;
  if (isLong) return thumb.bl(distance);
  return thumb.branchReaches(ALWAYS, distance) ? [thumb.branch(ALWAYS, distance)] : undefined;
}

/** A jump, after a branch that passes over it. */
function skipped(condition: number, at: number, target: number, isLong: boolean): number[] | undefined {
  const jump = jumpFrom(at + 2, target, isLong);
  return jump && [thumb.branch(condition, 2 * jump.length - 2), ...jump];
}

function table({ register, targets }: Item, form: number, at: number): number[] | undefined {
  const addToPc = thumb.anyRegisters("add", PC, register);
  if (form > 0) {
    const jumps = targets!.map(({ address }, index) => jumpFrom(at + 6 + 2 * form * index, address, form === 2));
    const start = [thumb.shift("lsls", register, register, form), addToPc, thumb.move(8, 8)];
    return jumps.every((jump) => jump !== undefined) ? [...start, ...jumps.flat()] : undefined;
  }
  const entries = targets!.map(({ address }) => (address - at - 10) / 2);
  if (entries.some((entry) => entry < 0 || entry > 0xff)) return undefined;
  const codes = [
    thumb.anyRegisters("add", register, PC),
    thumb.withOffset("ldrb", register, register, 4),
    thumb.shift("lsls", register, register, 1),
    addToPc,
  ];
  for (let index = 0; index < entries.length; index += 2)
    codes.push(entries[index]! | ((entries[index + 1] ?? 0) << 8));
  return codes;
}

/** The halfwords of an item that has a target, in one of its forms, unless that does not reach. */
export function encodeForm(item: Item, form: number, at: number): number[] | undefined {
  if (item.kind === "table") return table(item, form, at);
  const target = item.target!.address;
  if (item.kind === "call") return thumb.bl(target - at - 4);
  if (item.kind === "landing") return skipped(ALWAYS, at, target, form > 0);
  if (item.kind === "tailCall") {
    if (form === 0) return jumpFrom(at, target, false);
    return [thumb.push(SMALLEST_FRAME), ...thumb.bl(target - at - 6), thumb.pop(SMALLEST_FRAME | (1 << PC))];
  }
  if (item.value === ALWAYS) return jumpFrom(at, target, form > 0);
  if (form > 0) return skipped(thumb.opposite(item.value), at, target, form > 1);
  return thumb.branchReaches(item.value, target - at - 4) ? [thumb.branch(item.value, target - at - 4)] : undefined;
}

export function sizeOfForm(item: Item, form: number): number {
  switch (item.kind) {
    case "label":
      return 0;
    case "bytes":
      return (item.bytes!.length + 1) & ~1;
    case "address":
    case "call":
    case "landing":
      return 4 + 2 * form;
    case "tailCall":
      return 2 + 6 * form;
    case "table":
      return form === 0 ? 8 + ((item.targets!.length + 1) & ~1) : 6 + 2 * form * item.targets!.length;
    default:
      return 2 + 2 * form;
  }
}
