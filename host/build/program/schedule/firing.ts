// An imminent atom's output, and the way of its messages to receivers that can take them at once.
import type { Expression, Statement } from "estree";
import type { Port } from "../../../../runtime/network/network.ts";
import { asStatements, expression, joined, primitive, statements } from "../../language/tree.ts";
import { outletCode } from "../options.ts";
import type { Messages } from "./context.ts";
import { Handlers, sentCount } from "./handlers.ts";
import type { Module } from "./module.ts";
import type { Kind } from "./kind.ts";
import { tap } from "./probe.ts";

/** A port's one message. Without a `count`, it has certainly been sent. */
export interface Sent {
  readonly value: Expression;
  readonly count?: Expression;
}

/** The messages that one step brings to a receiver, by input. */
export type Arrivals = ReadonlyMap<Port, Sent>;

/** Whether no two paths from these ports meet in one bag, and every receiver has its code to itself. */
export function isDirect({ plan }: Module, sources: readonly Port[]): boolean {
  if (sources.some((source) => plan.receivers(source).some(({ owner }) => plan.of(owner).isShared))) return false;
  const ends = sources.flatMap((source) => [...plan.receivers(source), ...plan.outlets(source)]);
  return new Set(ends).size === ends.length;
}

/** Whether each message of the atom is alone on its port and in its bags, so that variables can carry them. */
export function sendsDirectly(module: Module, { usage, isShared }: Kind): boolean {
  if (isShared) return false;
  const ports = [...usage.sends.keys()];
  // Outlets may meet in a bag on another node, so their messages must leave in the order sent.
  if (module.options.lockStep && ports.filter((port) => module.plan.outlets(port).length > 0).length > 1) return false;
  return ports.every(({ capacity }) => capacity === 1) && isDirect(module, ports);
}

/**
 * The output function of an atom that sends directly. A message that is a field of its state is not
 * copied, so it must be routed before the atom's own transition. Any other is kept until the next output.
 */
export function directOutput(
  module: Module,
  atom: Kind,
): { body: readonly Statement[]; sent: ReadonlyMap<Port, Sent> } {
  const { linker } = module;
  const { usage } = atom;
  const sent = new Map<Port, Sent>();
  const { body } = new Handlers(module, atom).output((port, value, counting, caller) => {
    const { certain, mayOverflow } = usage.sends.get(port)!;
    const isField =
      value.kind === "code" && value.variable === "state" && !usage.outputAssigns && !usage.wholeState && !atom.isTask;
    const isForwarded = (value.kind === "constant" || isField) && !mayOverflow;
    const message = isForwarded
      ? linker.nodeOf(value)
      : linker.shared(`message${atom.atom.outputs.indexOf(port)}`, port);
    sent.set(port, certain ? { value: message } : { value: message, count: sentCount(module, atom, port) });
    if (mayOverflow && caller.effects.mayCatch) {
      // A message that finds the bag full must not take the place of the one that is in it.
      const held = caller.temporary();
      return [expression`${held} = ${linker.nodeOf(value)}`, ...counting, expression`${message} = ${held}`];
    }
    return isForwarded ? counting : [expression`${message} = ${linker.nodeOf(value)}`, ...counting];
  }, true);
  return { body, sent };
}

/** Hands each message to its outlets, and gives each receiver its arrivals by the statements from `receive`. */
export function route(
  module: Module,
  sent: ReadonlyMap<Port, Sent>,
  receive: (receiver: Kind, arrivals: Arrivals) => readonly Statement[],
): Statement[] {
  const { plan, options, agenda } = module;
  const receivers = new Map<Kind, Map<Port, Sent>>();
  const body: Statement[] = [];
  for (const [port, message] of sent) {
    const tapping = asStatements(tap(module, [port], message.value, ([slot]) => primitive(slot)));
    const outlets = plan
      .outlets(port)
      .flatMap((index) => outletCode(options, index, message.value, agenda.now, primitive));
    body.push(...ifSent([message], [...tapping, ...outlets]));
    for (const input of plan.receivers(port)) {
      const receiver = plan.of(input.owner);
      receivers.set(receiver, (receivers.get(receiver) ?? new Map<Port, Sent>()).set(input, message));
    }
  }
  return [...body, ...[...receivers].flatMap(([receiver, arrivals]) => receive(receiver, arrivals))];
}

/** The bags of a receiver that hears nothing else in this step, given that something has arrived. */
export function bagsOf(arrivals: Arrivals): (input: Port) => Messages {
  const isOnly = new Set(arrivals.values()).size === 1;
  return (input) => {
    const message = arrivals.get(input);
    return !message ? { kind: "none" } : isOnly ? { kind: "last", value: message.value } : { kind: "last", ...message };
  };
}

export function isCertain(messages: Iterable<Sent>): boolean {
  return [...messages].some(({ count }) => count === undefined);
}

/** Runs `body` if any of the messages was sent. */
export function ifSent(messages: readonly Sent[], body: readonly Statement[]): readonly Statement[] {
  if (body.length === 0 || isCertain(messages)) return body;
  return statements`if (${joined(
    "||",
    [...new Set(messages)].map(({ count }) => count!),
  )}) { ${body} }`;
}
