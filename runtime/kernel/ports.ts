// The ports that handlers see. One of each serves every component of a model, by asking which atom is running.
// A method that takes or gives a number is tiny, so that V8 always inlines it and never boxes the number.
import type { Bag, Output } from "../model/context.ts";
import type { PortSpec } from "../model/interface.ts";
import type { Shape } from "../model/port-types.ts";
import { narrow, narrowInteger } from "../model/values.ts";
import { FULL_BAG, MISSING_MESSAGE } from "../realtime/faults.ts";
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
    return new NumberIterator(this);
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

class NumberIterator implements Iterator<number> {
  private index = 0;

  constructor(private readonly bag: NumberBag) {}

  next(): IteratorResult<number> {
    const done = this.index >= this.bag.size;
    return { done, value: done ? 0 : this.bag.at(this.index++) };
  }
}

class ValueBag implements Bag<unknown> {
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
    return new ValueIterator(this);
  }
}

class ValueIterator implements Iterator<unknown> {
  private index = 0;

  constructor(private readonly bag: ValueBag) {}

  next(): IteratorResult<unknown> {
    const done = this.index >= this.bag.size;
    return { done, value: done ? undefined : this.bag.at(this.index++) };
  }
}

/** `offset` is that of the port's sender in a record. */
export function createOutput(memory: Memory, mail: Mail, offset: number, port: PortSpec): Output<never> {
  return new (isNumeric(port.type) ? NumberOutput : ValueOutput)(memory, mail, offset, port);
}

class OutputPort {
  protected readonly type: Shape;
  private readonly capacity: number;
  private room = 0;
  /** The run of an output function that `room` belongs to. */
  private turn = NaN;

  constructor(
    private readonly memory: Memory,
    protected readonly mail: Mail,
    private readonly offset: number,
    { type, capacity = 1 }: PortSpec,
  ) {
    this.type = type;
    this.capacity = capacity;
  }

  protected post(): void {
    const { mail, memory } = this;
    if (this.turn !== mail.turn) {
      this.turn = mail.turn;
      this.room = this.capacity;
    }
    if (--this.room < 0 || !memory.sending) refuseSend(memory);
    mail.post(memory.current + this.offset);
  }
}

function refuseSend({ sending }: Memory): never {
  if (!sending) throw new Error("only the output function can send; hold for 0 ms to send at once");
  violate(FULL_BAG);
}

class NumberOutput extends OutputPort {
  private readonly whole = this.type.kind === "integer";
  private readonly single = this.type.kind === "float" && this.type.bits === 32;
  private readonly min = this.type.kind === "integer" ? this.type.min : NaN;
  private readonly max = this.type.kind === "integer" ? this.type.max : NaN;

  send(value: number): void {
    // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-conversion -- a model may not have been type-checked
    this.mail.message = +value;
    this.narrowAndPost();
  }

  private narrowAndPost(): void {
    const { mail } = this;
    if (this.whole) mail.message = narrowInteger(mail.message, this.min, this.max);
    else if (this.single) mail.message = Math.fround(mail.message);
    this.post();
  }
}

class ValueOutput extends OutputPort {
  send(value: unknown): void {
    this.mail.wrap(this.type, narrow(this.type, value));
    this.post();
  }
}
