import { ModelFault, messageOf } from "../errors.ts";
import { pathOf, type Atom, type Network } from "../network/network.ts";
import { stepLimit, ZERO_TIME_LOOP } from "../realtime/faults.ts";
import { toMilliseconds, type Ticks } from "../time.ts";
import { Agenda } from "./agenda.ts";
import { AtomList } from "./atom-list.ts";
import { Components } from "./components.ts";
import type { Context } from "./context.ts";
import { HAS_INPUT, IMMINENT, Mail } from "./mail.ts";
import { Violation } from "./violation.ts";

export type TransitionKind = "internal" | "external" | "confluent";

const KIND_OF_ROLE = [undefined, "internal", "external", "confluent"] as const;

/** The Parallel DEVS step. Outputs run in atom order, and so do transitions, except that tasks go first. */
export class Engine {
  readonly components: Components;
  readonly mail: Mail;
  readonly agenda: Agenda;
  /** By atom. */
  readonly contexts: Context[] = [];
  /** When the next step is due. */
  next: Ticks = Infinity;
  /** How many steps have run at the present time. */
  stepsNow = 0;
  onTransition: ((atom: number, kind: TransitionKind) => void) | undefined = undefined;

  private readonly atoms: readonly Atom[];
  private readonly stepLimit: number;
  private readonly hasTasks: boolean;
  private imminent: AtomList;
  /** The atoms that are due again at once, which need no place in the agenda. */
  private immediate: AtomList;

  constructor(network: Network) {
    const { atoms } = network;
    this.atoms = atoms;
    this.components = new Components(atoms.length);
    this.mail = new Mail(network);
    this.agenda = new Agenda(this.components.due);
    this.stepLimit = stepLimit(atoms.length);
    this.hasTasks = atoms.some((atom) => atom.activity);
    this.imminent = new AtomList(atoms.length);
    this.immediate = new AtomList(atoms.length);
  }

  start(time: Ticks): void {
    const { components } = this;
    components.now = time;
    components.last.fill(time);
    this.contexts.forEach((context, atom) => {
      components.current = atom;
      if (!context.model.start) return;
      components.willBeDue = Infinity;
      context.model.start(context as never);
      this.schedule(atom);
    });
    this.findNext();
  }

  /** Brings the next step forward to `time`, for the sake of an input. */
  interrupt(time: Ticks): void {
    if (!(time >= this.components.now && time <= this.next && time < Infinity)) {
      throw new RangeError(`a step at tick ${time} is not between ${this.components.now} and ${this.next}`);
    }
    this.next = time;
  }

  /** The first half of the step that is due. */
  runOutputs(): void {
    const { components, agenda, contexts } = this;
    const { roles } = this.mail;
    const imminent = this.immediate;
    this.immediate = this.imminent;
    this.imminent = imminent;
    this.stepsNow = this.next === components.now ? this.stepsNow + 1 : 1;
    components.now = this.next;

    const first = agenda.first();
    if (first >= 0 && components.due[first] === components.now) {
      agenda.takeFirst(imminent);
      if (imminent.size > 1) imminent.sort();
    }
    const { items, size } = imminent;
    if (this.stepsNow > this.stepLimit) this.stopLoop();
    for (let index = 0; index < size; index++) roles[items[index]!]! |= IMMINENT;
    for (let index = 0; index < size; index++) {
      const context = contexts[(components.current = items[index]!)]!;
      const { senders, model } = context;
      for (let port = 0; port < senders.length; port++) senders[port]!.reset();
      model.output?.(context as never);
    }
  }

  /** The second half. */
  runTransitions(): void {
    const { imminent, mail } = this;
    const { receivers } = mail;
    if (receivers.size > 1) receivers.sort();
    if (this.hasTasks) this.runTasks();
    for (let due = 0, receiver = 0; ;) {
      let atom;
      if (due < imminent.size && (receiver === receivers.size || imminent.items[due]! < receivers.items[receiver]!)) {
        atom = imminent.items[due++]!;
      } else if (receiver < receivers.size) atom = receivers.items[receiver++]!;
      else break;
      this.transit(atom);
    }
    imminent.size = receivers.size = mail.slotCount = 0;
    this.findNext();
  }

  /** What a handler threw, as a fault of its component. */
  faultOf(thrown: unknown): ModelFault {
    const { current, now } = this.components;
    return new ModelFault(pathOf(this.atoms[current]!), toMilliseconds(now), messageOf(thrown), { cause: thrown });
  }

  private runTasks(): void {
    this.runTasksIn(this.imminent);
    this.runTasksIn(this.mail.receivers);
  }

  private runTasksIn({ items, size }: AtomList): void {
    for (let index = 0; index < size; index++) if (this.atoms[items[index]!]!.activity) this.transit(items[index]!);
  }

  /** Does nothing for an atom that has already made its transition. */
  private transit(atom: number): void {
    const { components, mail } = this;
    const role = mail.roles[atom]!;
    if (role === 0) return;
    mail.roles[atom] = 0;
    components.current = atom;
    const context = this.contexts[atom]!;
    const { model } = context;

    if (role === HAS_INPUT) {
      components.wasDue = components.willBeDue = components.due[atom]!;
      model.external?.(context as never);
      if (components.willBeDue !== components.wasDue) {
        if (components.wasDue < Infinity) this.agenda.remove(atom);
        this.schedule(atom);
      }
    } else {
      components.wasDue = components.now;
      components.willBeDue = Infinity;
      if (role !== IMMINENT && model.confluent) model.confluent(context as never);
      else {
        model.internal(context as never);
        if (role !== IMMINENT) {
          components.last[atom] = components.now;
          components.wasDue = components.willBeDue;
          model.external?.(context as never);
        }
      }
      this.schedule(atom);
    }
    components.last[atom] = components.now;
    if (role !== IMMINENT) mail.emptyBags(atom);
    this.onTransition?.(atom, KIND_OF_ROLE[role]!);
  }

  /** A task always goes in the agenda, from which its owner can withdraw it. */
  private schedule(atom: number): void {
    const { components } = this;
    const due = (components.due[atom] = components.willBeDue);
    if (due === components.now && !(this.hasTasks && this.atoms[atom]!.activity)) this.immediate.push(atom);
    else if (due < Infinity) this.agenda.add(atom);
  }

  private findNext(): void {
    const { components } = this;
    if (this.immediate.size > 0) this.next = components.now;
    else {
      const first = this.agenda.first();
      this.next = first < 0 ? Infinity : components.due[first]!;
    }
  }

  private stopLoop(): never {
    if (this.imminent.size > 0) this.components.current = this.imminent.items[0]!;
    throw new Violation(ZERO_TIME_LOOP);
  }
}
