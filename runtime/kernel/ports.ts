// The ports that handlers see. One of each serves every component of a model, by asking which atom is running.
// Each kind of value has its own class, so that the optimiser inlines it and never boxes a number.
import type { Bag, Output } from "../model/context.ts";
import type { PortSpec } from "../model/interface.ts";
import type { Shape } from "../model/port-types.ts";
import { narrow, narrowInteger } from "../model/values.ts";
import { FULL_BAG, MISSING_MESSAGE } from "../realtime/faults.ts";
import type { Components } from "./components.ts";
import { isNumeric, type Mail } from "./mail.ts";
import { Violation } from "./violation.ts";

export function createBag(components: Components, mail: Mail, index: number, type: Shape): Bag<unknown> {
  return new (isNumeric(type) ? NumberBag : ValueBag)(components, mail, index);
}

abstract class InputBag implements Bag<unknown> {
  constructor(
    private readonly components: Components,
    protected readonly mail: Mail,
    private readonly index: number,
  ) {}

  get size(): number {
    return this.mail.sizes[this.bag()]!;
  }

  abstract get last(): unknown;
  abstract at(index: number): unknown;

  [Symbol.iterator](): Iterator<unknown> {
    return new BagIterator(this);
  }

  protected slotAt(index: number): number {
    const { mail } = this;
    const bag = this.bag();
    if (!(index >= 0 && index < mail.sizes[bag]! && (index | 0) === index)) throw new Violation(MISSING_MESSAGE);
    return mail.contents[mail.bagStart[bag]! + index]!;
  }

  private bag(): number {
    return this.mail.firstBag[this.components.current]! + this.index;
  }
}

class NumberBag extends InputBag {
  get last(): number {
    return this.at(this.size - 1);
  }

  at(index: number): number {
    return this.mail.numbers[this.slotAt(index)]!;
  }
}

class ValueBag extends InputBag {
  get last(): unknown {
    return this.at(this.size - 1);
  }

  at(index: number): unknown {
    return this.mail.values[this.slotAt(index)];
  }
}

class BagIterator implements Iterator<unknown> {
  private index = 0;

  constructor(private readonly bag: InputBag) {}

  next(): IteratorResult<unknown> {
    const done = this.index >= this.bag.size;
    return { done, value: done ? undefined : this.bag.at(this.index++) };
  }
}

/** What every kind of output does once its value is narrowed. */
export class Sender {
  private room = 0;

  constructor(
    private readonly components: Components,
    readonly mail: Mail,
    private readonly index: number,
    private readonly capacity: number,
  ) {}

  /** Call before each run of the output function. */
  reset(): void {
    this.room = this.capacity;
  }

  /** Takes up room for one message, and returns the port's number in the mail. */
  claim(): number {
    if (--this.room < 0) throw new Violation(FULL_BAG);
    return this.mail.firstSender[this.components.current]! + this.index;
  }
}

export function createOutput(sender: Sender, { type }: PortSpec): Output<never> {
  if (type.kind === "integer") return new IntegerOutput(sender, type.min, type.max);
  return type.kind === "float" ? new FloatOutput(sender, type.bits === 32) : new ValueOutput(sender, type);
}

class IntegerOutput {
  constructor(
    private readonly sender: Sender,
    private readonly min: number,
    private readonly max: number,
  ) {}

  send(value: number): void {
    const { mail } = this.sender;
    mail.numbers[mail.slotCount] = narrowInteger(value, this.min, this.max);
    mail.post(this.sender.claim());
  }
}

class FloatOutput {
  constructor(
    private readonly sender: Sender,
    private readonly single: boolean,
  ) {}

  send(value: number): void {
    const { mail } = this.sender;
    mail.numbers[mail.slotCount] = this.single ? Math.fround(value) : value;
    mail.post(this.sender.claim());
  }
}

class ValueOutput {
  constructor(
    private readonly sender: Sender,
    private readonly type: Shape,
  ) {}

  send(value: unknown): void {
    const narrowed = narrow(this.type, value);
    this.sender.mail.postValue(this.sender.claim(), narrowed);
  }
}
