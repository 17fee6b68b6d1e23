import type { Atom, Port } from "../../../../runtime/network/network.ts";
import { areSame, filled, shapesOf, type Hole } from "../shapes.ts";
import type { Instances } from "../specialise/instances.ts";
import { sequence } from "../specialise/values.ts";
import type { Agenda } from "./agenda.ts";
import type { Messages } from "./context.ts";
import { Handlers, statement } from "./handlers.ts";
import type { Kind } from "./kind.ts";
import type { Module } from "./module.ts";
import { blankOf } from "./narrowing.ts";
import { tap } from "./probe.ts";

/** The bits of the mark of an atom with its own confluent function. */
export const IMMINENT = 1;
export const HAS_INPUT = 2;

export const MESSAGE = "$message";

/**
 * A step that is right for any set of imminent atoms, at a cost that follows their number and not the model's
 * size. Each takes its turn: its output, then its internal transition, which is also the first half of the
 * default confluent one. A receiver that could still hear from another is queued, and runs when all have sent.
 */
export abstract class Step<Scheduler extends Agenda> {
  constructor(protected readonly module: Module<Scheduler>) {}

  /** The expression that queues the present instance of a kind. */
  protected abstract enqueue(kind: Kind, reason: number): string;

  /** The expressions that put a message in the bag of any atom's input, and queue the atom. */
  protected abstract put(input: Port, value: string, hole: Hole, senders: Instances): string[];

  /** The variable that says why an atom is queued, if it has one. */
  protected abstract mark(kind: Kind): string | undefined;

  /**
   * The expressions that take a message to each bag and outlet that the present instance's port leads to.
   * Instances whose routes have one shape share them.
   *
   * @param isRepeated Whether it is written in several places, and so is better a function.
   */
  deliver(senders: Instances, sources: readonly Port[], value: string, isRepeated = false): string[] {
    const { linker } = this.module;
    const routes = (message: string): ReturnType<typeof shapesOf> =>
      shapesOf(sources, (source, hole) => this.route(source, message, hole, senders).join(", "));
    const shapes = routes(MESSAGE);
    // Each shape's first hole is kept in the same field, and so on, as an instance has only one shape.
    const holesOf = new Map(shapes.flatMap(({ holes }) => [...holes]));
    const fill = (values: unknown[], hole: number): string => {
      const all = sources.map((_, instance) => holesOf.get(instance)![hole]);
      const alike = all.map((other) => (typeof other === typeof values[0] ? other : values[0]));
      return senders.textOf(areSame(values) ? values : alike);
    };
    if (shapes.length === 1 && !(isRepeated && shapes[0]!.text)) return [filled(routes(value)[0]!, fill)];
    const names = shapes.map((shape) => senders.declare("route", [MESSAGE], statement(filled(shape, fill))));
    const numbers = sources.map((_, instance) => shapes.findIndex(({ holes }) => holes.has(instance)));
    const callee = names.length > 1 ? `${linker.list("routes", names)}[${senders.textOf(numbers)}]` : names[0]!;
    return [`${callee}(${senders.arguments([value])})`];
  }

  private route(source: Port, value: string, hole: Hole, senders: Instances): string[] {
    const { plan } = this.module;
    return [
      tap(this.module, [source], value, ([slot]) => hole(slot)),
      ...plan.receivers(source).flatMap((input) => this.put(input, value, hole, senders)),
      ...plan.outlets(source).map((index) => this.outlet(index, value, hole)),
    ].filter(Boolean);
  }

  private outlet(index: number, value: string, hole: Hole): string {
    const { linker, options, agenda } = this.module;
    const values: unknown[] = [];
    const parameter = (place: number): string => `$given${place}`;
    const body = options.outlet(index, MESSAGE, agenda.now, (given) => parameter(values.push(given) - 1));
    const name = linker.hoist("outlet", [MESSAGE, ...values.map((_, place) => parameter(place))].join(", "), body);
    return `${name}(${[value, ...values.map(hole)].join(", ")})`;
  }

  /** The output function, with every message put in its bags as it is sent. */
  protected sending(kind: Kind): string {
    const { linker, options } = this.module;
    return new Handlers(this.module, kind).output((port, value, counting, caller) => {
      const isSimple = value.kind !== "code" || value.variable !== undefined;
      const text = linker.textOf(value);
      const message = isSimple ? text : caller.temporary();
      const isRepeated = options.machine !== undefined && kind.usage.sends.get(port)!.places > 1;
      return [isSimple ? "" : `${message} = ${text}`, counting, ...this.send(kind, port, message, isRepeated)];
    }).text;
  }

  protected send(kind: Kind, port: Port, message: string, isRepeated: boolean): string[] {
    return this.deliver(kind.instances, kind.portsLike(port), message, isRepeated);
  }

  /** What follows the output function in a turn. */
  protected ending(kind: Kind): string {
    if (this.awaitsInput(kind)) return statement(this.enqueue(kind, IMMINENT));
    return new Handlers(this.module, kind).internal(this.module.agenda.hold).text;
  }

  /** Whether its transition cannot be chosen until all the step's messages are in. */
  protected awaitsInput(kind: Kind): boolean {
    return kind.model.confluent !== undefined && kind.isScheduled && this.module.plan.fedInputs(kind).length > 0;
  }

  /** The expressions that add a message to a bag of the present instance. */
  protected keep(input: Port, value: string): string[] {
    const bag = this.bag(input);
    if (bag.kind === "none") return [];
    const { count } = bag;
    const receiver = this.module.plan.of(input.owner);
    // Machine code keeps a number as an integer only where it can tell that it is one.
    const next = this.roomOf(input) > 1 ? `${count!} + 1 | 0` : "1";
    const counting = count ? [receiver.instances.isNative ? `${count} = ${next}` : `${count}++`] : [];
    if (bag.kind === "last") return [`${bag.value} = ${value}`, ...counting];
    return [count ? `${bag.list}[${count}] = ${value}` : `${bag.list}.push(${value})`, ...counting];
  }

  /** A call of a function of the receiver's kind, which runs some expressions for the message. */
  protected putThrough(input: Port, value: string, hole: Hole, write: (first: Port) => string[]): string {
    const { plan, linker } = this.module;
    const { instances, atoms, directive } = plan.of(input.owner);
    const body = `${linker.textOf(sequence(write(plan.standingFor(input))))};`;
    const instance = instances.areSeveral ? hole(atoms.indexOf(input.owner as Atom)) : "";
    return `${instances.declare(`put_${input.name}`, [MESSAGE], body, directive)}(${instances.arguments([value], instance)})`;
  }

  /** The statements that run a queued atom and empty its bags. */
  protected reception(kind: Kind): string {
    const { module, bag } = this;
    const { hold } = module.agenda;
    const handlers = new Handlers(module, kind);
    const mark = this.mark(kind);
    let body = handlers.external(hold, bag).text;
    if (this.awaitsInput(kind)) {
      body = `if (${mark!} === ${HAS_INPUT}) {\n${body}} else if (${mark!} === ${IMMINENT}) {\n${handlers.internal(hold).text}}
        else {\n${handlers.confluent(hold, bag).text}}`;
    }
    const bags = module.plan.fedInputs(kind).map(bag);
    const counts = [mark, ...bags.map((held) => held.kind !== "none" && held.count)].filter(Boolean);
    if (counts.length > 0) body += `${counts.join(" = ")} = 0;`;
    for (const held of bags) if (held.kind === "list" && !held.count) body += `${held.list} = [];`;
    return body;
  }

  /** The link may join more messages for a step than it usually brings. */
  private roomOf(input: Port): number {
    const { plan } = this.module;
    const ports = plan.of(input.owner).portsLike(input);
    return Math.max(plan.capacityOf(input), ...ports.map(({ capacity }) => capacity));
  }

  private readonly bag = (input: Port): Messages => {
    const { plan } = this.module;
    const receiver = plan.of(input.owner);
    const capacity = plan.capacityOf(input);
    if (capacity === 0) return { kind: "none" };
    const blank = (): unknown => blankOf(input.type);
    const count = (): string => receiver.variable(`count ${input.name}`);
    if (capacity > 1 && receiver.usage.items.has(input)) {
      if (!receiver.instances.isNative) return { kind: "list", list: receiver.variable(`bag ${input.name}`, () => []) };
      const list = receiver.variable(`bag ${input.name}`, () => Array.from({ length: this.roomOf(input) }, blank));
      return { kind: "list", list, count: count() };
    }
    const value = receiver.variable(`last ${input.name}`, blank);
    const isCounted = plan.fedInputs(receiver).length > 1 || (capacity > 1 && receiver.usage.sizes.has(input));
    return isCounted ? { kind: "last", value, count: count() } : { kind: "last", value };
  };
}
