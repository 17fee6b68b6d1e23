// Finds how much stack code takes, by following every path through it.

import { isBarrier, type Item, type Label, type Section } from "../code.ts";
import { isCallByRegister, stackGrowth } from "../instructions.ts";

export interface StackUse {
  readonly deepest: number;
  /** It is -Infinity if there is no call to C. */
  readonly atCallOut: number;
}

/** What a tail call pushes if its target is far away. */
const FAR_TAIL_CALL = 8;

/** Gives a function that measures from a label. It does not follow calls to the `exits`. */
export function stackMeter(sections: readonly Section[], exits: readonly Label[]): (start: Label) => StackUse {
  const items: Item[] = sections.flatMap((section) => section.items);
  const indices = new Map<Label, number>();
  items.forEach(({ kind, target }, index) => kind === "label" && indices.set(target!, index));
  const known = new Map<Label, StackUse>(exits.map((label) => [label, { deepest: 0, atCallOut: -Infinity }]));

  return function measure(start: Label): StackUse {
    if (known.has(start)) return known.get(start)!;
    let [deepest, atCallOut] = [0, -Infinity];
    const depths = new Map([[start, 0]]);
    for (const [label, depthThere] of depths) {
      for (let index = indices.get(label)! + 1, depth = depthThere; ; index++) {
        const item = items[index]!;
        const { kind, value, target, targets } = item;
        if (kind === "plain") {
          deepest = Math.max(deepest, (depth += stackGrowth(value)));
          if (isCallByRegister(value)) atCallOut = Math.max(atCallOut, depth);
        } else if (kind === "call" || kind === "tailCall") {
          const [callee, below] = [measure(target!), depth + (kind === "call" ? 0 : FAR_TAIL_CALL)];
          deepest = Math.max(deepest, below + callee.deepest);
          atCallOut = Math.max(atCallOut, below + callee.atCallOut);
        } else if (kind !== "address") {
          for (const next of targets ?? (target ? [target] : [])) if (!depths.has(next)) depths.set(next, depth);
        }
        if (kind === "label" || isBarrier(item)) break;
      }
    }
    known.set(start, { deepest, atCallOut });
    return { deepest, atCallOut };
  };
}
