// A literal takes an instruction and a word of a pool. Unless others share that word, two instructions are smaller.

import { type Item, plain, type Section } from "../code.ts";
import * as thumb from "../instructions.ts";

/** About half the items that one pool serves. */
const NEIGHBOURHOOD = 200;

function twoInstructionsFor({ register, value }: Item): number[] | undefined {
  const start = (byte: number): number => thumb.withByte("movs", register, byte);
  const zeros = 31 - Math.clz32(value & -value);
  if (value >>> zeros <= 0xff) return [start(value >>> zeros), thumb.shift("lsls", register, register, zeros)];
  if (~value >>> 0 <= 0xff) return [start(~value), thumb.twoRegisters("mvns", register, register)];
  return value >>> 0 <= 2 * 0xff ? [start(0xff), thumb.withByte("adds", register, value - 0xff)] : undefined;
}

/** The code must not need the flags to last across a literal, except one that it loads into r7. */
export function computeRareLiterals(sections: readonly Section[]): void {
  const users = new Map<number, { item: Item; at: number }[]>();
  let at = 0;
  for (const { items } of sections) {
    for (const item of items) {
      at++;
      if (item.kind !== "literal" || item.register === thumb.R7) continue;
      if (users.has(item.value)) users.get(item.value)!.push({ item, at });
      else users.set(item.value, [{ item, at }]);
    }
  }
  const rare = new Set<Item>();
  for (const list of users.values()) {
    list.forEach(({ item, at }, index) => {
      const near = list
        .slice(Math.max(0, index - 2), index + 3)
        .filter((other) => Math.abs(other.at - at) < NEIGHBOURHOOD);
      if (near.length < 3) rare.add(item);
    });
  }
  for (const section of sections) {
    section.items = section.items.flatMap((item) => {
      const codes = rare.has(item) ? twoInstructionsFor(item) : undefined;
      return codes?.map((code) => Object.assign(plain(code), { owner: item.owner })) ?? item;
    });
  }
}
