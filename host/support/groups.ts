import { append } from "../../runtime/append.ts";

/** The items that have equal keys, in the order of each group's first. */
export function groupsOf<Item>(items: Iterable<Item>, keyOf: (item: Item, index: number) => unknown): Item[][] {
  const groups = new Map<unknown, Item[]>();
  for (const [index, item] of [...items].entries()) append(groups, keyOf(item, index), item);
  return [...groups.values()];
}
