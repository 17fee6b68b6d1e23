// The inputs that handlers see. One serves every component of a model, by asking which atom is running.
import type { Bag } from "../model/context.ts";
import type { Shape } from "../model/port-types.ts";
import { MISSING_MESSAGE } from "../realtime/faults.ts";
import { isNumeric, type Mail } from "./mail.ts";
import { BAG, FIELD, type Memory } from "./memory.ts";
import { violate } from "./violation.ts";

const { VALUES } = BAG;

export function createBag(memory: Memory, mail: Mail, index: number, type: Shape): Bag<unknown> {
  const offset = FIELD.BAGS + index * BAG.BAG_WORDS;
  if (type.kind === "integer" && type.max < 2 ** 31) return new IntegerBag(memory, offset);
  return isNumeric(type) ? new NumberBag(memory, offset) : new ValueBag(new NumberBag(memory, offset), mail.values);
}

class NumberBag implements Bag<number> {
  protected readonly doubles: Float64Array;
  private readonly words: Int32Array;
  private iterator = new NumberIterator(this);

  constructor(
    private readonly memory: Memory,
    private readonly offset: number,
  ) {
    this.words = memory.words;
    this.doubles = memory.doubles;
  }

  get size(): number {
    return this.words[this.memory.current + this.offset]!;
  }

  get last(): number {
    return this.doubles[this.placeOf(this.size - 1)]!;
  }

  at(index: number): number {
    return this.doubles[this.placeOf(index)]!;
  }

  [Symbol.iterator](): Iterator<number> {
    if (this.iterator.inUse) this.iterator = new NumberIterator(this);
    return this.iterator.open();
  }

  protected placeOf(index: number): number {
    const { words } = this;
    const bag = this.memory.current + this.offset;
    if (index >>> 0 !== index || index >= words[bag]!) violate(MISSING_MESSAGE);
    return words[bag + VALUES]! + index;
  }
}

/** Gives V8's small integers, which keep the state that they are stored in compact. */
class IntegerBag extends NumberBag {
  override get last(): number {
    return this.doubles[this.placeOf(this.size - 1)]! | 0;
  }

  override at(index: number): number {
    return this.doubles[this.placeOf(index)]! | 0;
  }
}

/** A bag lends the same iterator again once a loop is done with it. */
class BagIterator<Value> {
  inUse = false;
  protected index = 0;

  constructor(protected readonly bag: Bag<Value>) {}

  open(): this {
    this.inUse = true;
    this.index = 0;
    return this;
  }

  return(): IteratorResult<Value> {
    this.inUse = false;
    return { done: true, value: undefined };
  }
}

/** It gives nothing but numbers, even when done, so that they stay unboxed. */
class NumberIterator extends BagIterator<number> {
  next(): IteratorResult<number> {
    this.inUse = this.index < this.bag.size;
    return { done: !this.inUse, value: this.inUse ? this.bag.at(this.index++) : 0 };
  }
}

class ValueBag implements Bag<unknown> {
  private iterator = new ValueIterator(this);

  constructor(
    private readonly places: NumberBag,
    private readonly values: readonly unknown[],
  ) {}

  get size(): number {
    return this.places.size;
  }

  get last(): unknown {
    return this.values[this.places.last];
  }

  at(index: number): unknown {
    return this.values[this.places.at(index)];
  }

  [Symbol.iterator](): Iterator<unknown> {
    if (this.iterator.inUse) this.iterator = new ValueIterator(this);
    return this.iterator.open();
  }
}

class ValueIterator extends BagIterator<unknown> {
  next(): IteratorResult<unknown> {
    this.inUse = this.index < this.bag.size;
    return { done: !this.inUse, value: this.inUse ? this.bag.at(this.index++) : undefined };
  }
}
