import type { AtomicModel } from "../model/atomic.ts";
import type { Bag, Output } from "../model/context.ts";
import type { Params } from "../model/params.ts";
import { BAD_TIME_ADVANCE } from "../realtime/faults.ts";
import { toMilliseconds, toTicks } from "../time.ts";
import { PASSIVE, type Components } from "./components.ts";
import type { Mail } from "./mail.ts";
import { createBag, createOutput, Sender } from "./ports.ts";
import { Violation } from "./violation.ts";

/** The `m` of handlers. One serves every component of a model, by asking which atom is running. */
export class Context {
  readonly inputs: Readonly<Record<string, Bag<unknown>>>;
  readonly outputs: Readonly<Record<string, Output<never>>>;
  readonly senders: readonly Sender[];

  constructor(
    protected readonly components: Components,
    mail: Mail,
    readonly model: AtomicModel,
  ) {
    this.senders = model.outputs.map(({ capacity = 1 }, index) => new Sender(components, mail, index, capacity));
    this.outputs = Object.fromEntries(
      model.outputs.map((port, index) => [port.name, createOutput(this.senders[index]!, port)]),
    );
    this.inputs = Object.fromEntries(
      model.inputs.map(({ name, type }, index) => [name, createBag(components, mail, index, type)]),
    );
  }

  get params(): Params {
    return this.components.params[this.components.current]!;
  }

  get state(): object {
    return this.components.states[this.components.current]!;
  }

  get phase(): string {
    return this.components.phases[this.components.current]!;
  }

  get now(): number {
    return toMilliseconds(this.components.now);
  }

  get elapsed(): number {
    const { components } = this;
    return toMilliseconds(components.now - components.last[components.current]!);
  }

  get remaining(): number {
    return toMilliseconds(this.components.wasDue - this.components.now);
  }

  holdIn(phase: string, duration: number): void {
    const { components } = this;
    if (!(duration >= 0)) throw new Violation(BAD_TIME_ADVANCE);
    components.phases[components.current] = phase;
    components.willBeDue = components.now + toTicks(duration);
  }

  passivate(phase = PASSIVE): void {
    const { components } = this;
    components.phases[components.current] = phase;
    components.willBeDue = Infinity;
  }
}
