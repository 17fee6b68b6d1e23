// Finds out which instances need the same code, apart from some values.

/** Stands for a value in code that is being written for one instance. */
export type Hole = (value: unknown) => string;

export interface Shape {
  readonly text: string;
  /** For each instance that has this shape, what its holes stand for. */
  readonly holes: Map<number, unknown[]>;
}

const DELIMITER = "\u0002";

export function shapesOf<Item>(items: readonly Item[], write: (item: Item, hole: Hole) => string): Shape[] {
  const shapes = new Map<string, Shape>();
  for (const [instance, item] of items.entries()) {
    const values: unknown[] = [];
    const text = write(item, (value) => `${DELIMITER}${values.push(value) - 1}${DELIMITER}`);
    if (!shapes.has(text)) shapes.set(text, { text, holes: new Map() });
    shapes.get(text)!.holes.set(instance, values);
  }
  return [...shapes.values()];
}

/** @param fill Is given a hole's value in each instance of the shape, and the hole's number. */
export function filled({ text, holes }: Shape, fill: (values: unknown[], hole: number) => string): string {
  const column = (hole: number): unknown[] => Array.from(holes.values(), (values) => values[hole]);
  return text
    .split(DELIMITER)
    .map((part, index) => (index % 2 ? fill(column(Number(part)), Number(part)) : part))
    .join("");
}

export function areSame(values: readonly unknown[]): boolean {
  return values.every((value) => Object.is(value, values[0]));
}
