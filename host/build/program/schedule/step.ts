import type { Expression, Statement } from "estree";
import type { Atom, Port } from "../../../../runtime/network/network.ts";
import { asStatements, expression, identifier, literal, statements } from "../../language/tree.ts";
import { outletCode } from "../options.ts";
import { areSame, filled, shapesOf, type Hole, type Shape } from "../shapes.ts";
import type { Instances } from "../specialise/instances.ts";
import type { Agenda } from "./agenda.ts";
import type { Messages } from "./context.ts";
import { Handlers } from "./handlers.ts";
import type { Kind } from "./kind.ts";
import type { Module } from "./module.ts";
import { blankOf } from "./narrowing.ts";
import { tap } from "./probe.ts";

/** The bits of the mark of an atom with its own confluent function. */
export const IMMINENT = 1;
export const HAS_INPUT = 2;

export const MESSAGE = identifier("$message");
/** The parameter that brings a value from an inlet or a driver. */
export const GIVEN = identifier("$value");

/**
 * A step that is right for any set of imminent atoms, at a cost that follows their number and not the model's
 * size. Each takes its turn: its output, then its internal transition, which is also the first half of the
 * default confluent one. A receiver that could still hear from another is queued, and runs when all have sent.
 */
export abstract class Step<Scheduler extends Agenda> {
  constructor(protected readonly module: Module<Scheduler>) {}

  /** The expressions that queue the present instance of a kind. */
  protected abstract enqueue(kind: Kind, reason: number): Expression[];

  /** The expressions that put a message in the bag of any atom's input, and queue the atom. */
  protected abstract put(input: Port, value: Expression, hole: Hole, senders: Instances): Expression[];

  /** The variable that says why an atom is queued, if it has one. */
  protected abstract mark(kind: Kind): Expression | undefined;

  /**
   * The expressions that take a message to each bag and outlet that the present instance's port leads to.
   * Instances whose routes have one shape share them.
   *
   * @param isRepeated Whether it is written in several places, and so is better a function.
   */
  deliver(senders: Instances, sources: readonly Port[], value: Expression, isRepeated = false): Expression[] {
    const { linker } = this.module;
    const routes = (message: Expression): Shape<Expression>[] =>
      shapesOf(sources, (source, hole) => this.route(source, message, hole, senders));
    const shapes = routes(MESSAGE);
    // Each shape's first hole is kept in the same field, and so on, as an instance has only one shape.
    const holesOf = new Map(shapes.flatMap(({ holes }) => [...holes]));
    const fill = (values: unknown[], hole: number): Expression => {
      const all = sources.map((_, instance) => holesOf.get(instance)![hole]);
      const alike = all.map((other) => (typeof other === typeof values[0] ? other : values[0]));
      return senders.nodeOf(areSame(values) ? values : alike);
    };
    if (shapes.length === 1 && !(isRepeated && shapes[0]!.code.length > 0)) return filled(routes(value)[0]!, fill);
    const names = shapes.map((shape) => senders.declare("route", [MESSAGE], asStatements(filled(shape, fill))));
    const numbers = sources.map((_, instance) => shapes.findIndex(({ holes }) => holes.has(instance)));
    const callee =
      names.length > 1 ? expression`${linker.list("routes", names)}[${senders.nodeOf(numbers)}]` : names[0]!;
    return [expression`${callee}(${senders.arguments([value])})`];
  }

  private route(source: Port, value: Expression, hole: Hole, senders: Instances): Expression[] {
    const { plan } = this.module;
    return [
      ...tap(this.module, [source], value, ([slot]) => hole(slot)),
      ...plan.receivers(source).flatMap((input) => this.put(input, value, hole, senders)),
      ...plan.outlets(source).map((index) => this.outlet(index, value, hole)),
    ];
  }

  private outlet(index: number, value: Expression, hole: Hole): Expression {
    const { linker, options, agenda } = this.module;
    const values: unknown[] = [];
    const parameter = (place: number): Expression => identifier(`$given${place}`);
    const body = outletCode(options, index, MESSAGE, agenda.now, (given) => parameter(values.push(given) - 1));
    const name = linker.hoist(
      "outlet",
      expression`function (${MESSAGE}, ${values.map((_, place) => parameter(place))}) { ${body} }`,
    );
    return expression`${name}(${value}, ${values.map(hole)})`;
  }

  /** The output function, with every message put in its bags as it is sent. */
  protected sending(kind: Kind): readonly Statement[] {
    const { linker, options } = this.module;
    return new Handlers(this.module, kind).output((port, value, counting, caller) => {
      const isSimple = value.kind !== "code" || value.variable !== undefined;
      const node = linker.nodeOf(value);
      const message = isSimple ? node : caller.temporary();
      const isRepeated = options.machine !== undefined && kind.usage.sends.get(port)!.places > 1;
      return [
        ...(isSimple ? [] : [expression`${message} = ${node}`]),
        ...counting,
        ...this.send(kind, port, message, isRepeated),
      ];
    }).body;
  }

  protected send(kind: Kind, port: Port, message: Expression, isRepeated: boolean): Expression[] {
    return this.deliver(kind.instances, kind.portsLike(port), message, isRepeated);
  }

  /** What follows the output function in a turn. */
  protected ending(kind: Kind): readonly Statement[] {
    if (this.awaitsInput(kind)) return asStatements(this.enqueue(kind, IMMINENT));
    return new Handlers(this.module, kind).internal(this.module.agenda.hold).body;
  }

  /** Whether its transition cannot be chosen until all the step's messages are in. */
  protected awaitsInput(kind: Kind): boolean {
    return kind.model.confluent !== undefined && kind.isScheduled && this.module.plan.fedInputs(kind).length > 0;
  }

  /** The expressions that add a message to a bag of the present instance. */
  protected keep(input: Port, value: Expression): Expression[] {
    const bag = this.bag(input);
    if (bag.kind === "none") return [];
    const { count } = bag;
    const receiver = this.module.plan.of(input.owner);
    // Machine code keeps a number as an integer only where it can tell that it is one.
    const next = count && this.roomOf(input) > 1 ? expression`${count} + 1 | 0` : literal(1);
    const counting = count
      ? [receiver.instances.isNative ? expression`${count} = ${next}` : expression`${count}++`]
      : [];
    if (bag.kind === "last") return [expression`${bag.value} = ${value}`, ...counting];
    return [count ? expression`${bag.list}[${count}] = ${value}` : expression`${bag.list}.push(${value})`, ...counting];
  }

  /** A call of a function of the receiver's kind, which runs some expressions for the message. */
  protected putThrough(input: Port, value: Expression, hole: Hole, write: (first: Port) => Expression[]): Expression {
    const { plan } = this.module;
    const { instances, atoms, directive } = plan.of(input.owner);
    const name = instances.declare(
      `put_${input.name}`,
      [MESSAGE],
      asStatements(write(plan.standingFor(input))),
      directive,
    );
    const instance = instances.areSeveral ? hole(atoms.indexOf(input.owner as Atom)) : undefined;
    return expression`${name}(${instances.arguments([value], instance)})`;
  }

  /** The statements that run a queued atom and empty its bags. */
  protected reception(kind: Kind): Statement[] {
    const { module, bag } = this;
    const { hold } = module.agenda;
    const handlers = new Handlers(module, kind);
    const mark = this.mark(kind);
    const external = handlers.external(hold, bag).body;
    const transition = !this.awaitsInput(kind)
      ? external
      : statements`
          if (${mark!} === ${HAS_INPUT}) { ${external} }
          else if (${mark!} === ${IMMINENT}) { ${handlers.internal(hold).body} }
          else { ${handlers.confluent(hold, bag).body} }`;
    const bags = module.plan.fedInputs(kind).map(bag);
    const counts = [mark, ...bags.map((held) => held.kind !== "none" && held.count)].flatMap((count) => count || []);
    const zeroing = counts.reduceRight((zero: Expression, count) => expression`${count} = ${zero}`, literal(0));
    const emptying = bags.flatMap((held) =>
      held.kind === "list" && !held.count ? [expression`${held.list} = []`] : [],
    );
    return [...transition, ...asStatements([...(counts.length > 0 ? [zeroing] : []), ...emptying])];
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
    const count = (): Expression => receiver.variable(`count ${input.name}`);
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
