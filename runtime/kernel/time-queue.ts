import type { Ticks } from "../time.ts";

/** What is still to be done to a run, by model time and then in the order given. */
export class TimeQueue<Item extends { readonly time: Ticks }> {
  /** The time of the first, or Infinity. */
  next: Ticks = Infinity;

  private items: Item[] = [];
  private taken = 0;
  private ordered = true;

  add(item: Item): void {
    this.ordered &&= item.time >= (this.items.at(-1)?.time ?? 0);
    this.items.push(item);
    this.next = Math.min(this.next, item.time);
  }

  /** All that is still to come. Those of one time are in their order. */
  get waiting(): Item[] {
    return this.items.slice(this.taken);
  }

  /** The first, which stays in the queue. */
  peek(): Item | undefined {
    if (!this.ordered || 2 * this.taken > this.items.length) {
      this.items = this.items.slice(this.taken).sort((first, second) => first.time - second.time);
      this.taken = 0;
      this.ordered = true;
    }
    return this.items[this.taken];
  }

  /** Removes the first. There must be one. */
  take(): Item {
    const item = this.peek()!;
    this.next = this.items[++this.taken]?.time ?? Infinity;
    return item;
  }
}
