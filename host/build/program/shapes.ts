// Finds out which instances need the same code, apart from some values.
import type { Expression, Node } from "estree";
import { fingerprint, identifier, substitute } from "../language/tree.ts";

/** Stands for a value in code that is being written for one instance. */
export type Hole = (value: unknown) => Expression;

export interface Shape<Code extends Node> {
  readonly code: readonly Code[];
  /** For each instance that has this shape, what its holes stand for. */
  readonly holes: Map<number, unknown[]>;
}

/** No variable can begin with it. */
const MARK = "?";

export function shapesOf<Item, Code extends Node>(
  items: readonly Item[],
  write: (item: Item, hole: Hole) => Code[],
): Shape<Code>[] {
  const shapes = new Map<string, Shape<Code>>();
  for (const [instance, item] of items.entries()) {
    const values: unknown[] = [];
    const code = write(item, (value) => identifier(`${MARK}${values.push(value) - 1}`));
    const key = items.length > 1 ? fingerprint(code) : "";
    if (!shapes.has(key)) shapes.set(key, { code, holes: new Map() });
    shapes.get(key)!.holes.set(instance, values);
  }
  return [...shapes.values()];
}

/** @param fill Is given a hole's value in each instance of the shape, and the hole's number. */
export function filled<Code extends Node>(
  { code, holes }: Shape<Code>,
  fill: (values: unknown[], hole: number) => Expression,
): Code[] {
  const valueOf = (name: string): Expression | undefined => {
    const hole = name.startsWith(MARK) ? Number(name.slice(MARK.length)) : undefined;
    return hole === undefined
      ? undefined
      : fill(
          Array.from(holes.values(), (values) => values[hole]),
          hole,
        );
  };
  return code.map((node) => substitute(node, valueOf));
}

export function areSame(values: readonly unknown[]): boolean {
  return values.every((value) => Object.is(value, values[0]));
}
