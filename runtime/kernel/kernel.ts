import { createDriver } from "../activities/driver.ts";
import type { AnyActivity } from "../activities/activity.ts";
import { realTask, TASK_OUTPUT, type Driver } from "../activities/task.ts";
import { ModelFault } from "../errors.ts";
import type { AtomicModel } from "../model/atomic.ts";
import { narrow } from "../model/values.ts";
import { portPath, type Atom, type Network, type Port } from "../network/network.ts";
import type { Executor } from "../realtime/executor.ts";
import { FAULTS, FULL_BAG } from "../realtime/faults.ts";
import type { Advance, Inlet } from "../realtime/program.ts";
import { toMilliseconds, type Ticks } from "../time.ts";
import { PASSIVE } from "./components.ts";
import { Context } from "./context.ts";
import { Engine } from "./engine.ts";
import { Observers, type MessageListener, type TransitionListener } from "./observers.ts";
import { OwnerContext } from "./owner-context.ts";

export interface KernelOptions {
  /** Takes each message on `network.outlets[index]`, in bag order, before the transitions of its step. */
  readonly outlet?: (index: number, value: unknown, time: Ticks) => void;
  /** Given in real time, where the activities that need no board really run. Otherwise all are twins. */
  readonly executor?: () => Executor;
}

export interface AtomStatus {
  readonly phase: string;
  readonly state: object;
  readonly last: Ticks;
  readonly due: Ticks;
}

const NO_INPUT = { next: Infinity };

/** Runs a network, and defines what a model means. After a fault it only throws that fault again. */
export class Kernel {
  /** As `network.inlets`. Values must be valid for their ports. */
  readonly inlets: readonly Inlet<unknown>[];

  private readonly engine: Engine;
  private readonly observers: Observers;
  private readonly realActivities: { readonly task: number; readonly activity: AnyActivity }[] = [];
  private readonly drivers = new Map<number, Driver>();
  private readonly injected: Int32Array;
  private anyInjected = false;
  private fault: ModelFault | undefined = undefined;

  constructor(
    readonly network: Network,
    { outlet, executor }: KernelOptions = {},
  ) {
    this.engine = new Engine(network);
    this.observers = new Observers(this.engine, network);
    this.injected = new Int32Array(network.inlets.length);
    this.inlets = network.inlets.map((_, index) => (value, time) => {
      this.inject(index, value);
      this.step(time);
    });
    this.createContexts(executor);
    if (!outlet) return;
    network.outlets.forEach((port, index) => this.observe(port, (value, time) => outlet(index, value, time)));
  }

  /** The time of the latest step, or of the start. */
  get now(): Ticks {
    return this.engine.components.now;
  }

  /** When the next step is due, or Infinity. */
  get next(): Ticks {
    return this.engine.next;
  }

  /** Sets up the real activities and makes them safe, then runs the start handlers. */
  start(time: Ticks = 0): void {
    const { components } = this.engine;
    components.now = time;
    try {
      for (const { task, activity } of this.realActivities) {
        components.current = task;
        activity.setup?.();
        activity.makeSafe?.();
      }
      this.network.atoms.forEach(({ model, params }, atom) => {
        components.current = atom;
        components.states.push((this.engine.contexts[atom]?.model ?? model).createState(params));
        components.params.push(params);
        components.phases.push(PASSIVE);
      });
      this.engine.start(time);
    } catch (thrown) {
      this.fail(thrown);
    }
  }

  readonly advance: Advance = (limit) => {
    this.advanceBefore(NO_INPUT, limit, Infinity);
    return this.engine.next;
  };

  /**
   * Runs up to `count` steps that are due by `limit` and before the next input, which an observer may bring
   * forward. Returns how many it ran.
   */
  advanceBefore(input: { readonly next: Ticks }, limit: Ticks, count: number): number {
    const { engine } = this;
    if (this.fault) throw this.fault;
    let steps = 0;
    for (; steps < count && engine.next <= limit && engine.next < input.next; steps++) {
      this.runOutputs();
      this.endStep();
    }
    return steps;
  }

  /** Runs one step at `time`, which is from `now` to `next`, with whatever has been injected. */
  step(time: Ticks): void {
    this.beginStep(time);
    this.endStep();
  }

  /** The first half of a step: the output functions run, and the outlets get their messages. */
  beginStep(time: Ticks): void {
    if (this.fault) throw this.fault;
    this.engine.interrupt(time);
    this.runOutputs();
  }

  /** Adds a message on `network.inlets[index]` to the step that has begun, or else to the next one. */
  inject(index: number, value: unknown): void {
    const port = this.network.inlets[index]!;
    if (++this.injected[index]! > port.capacity) {
      throw (this.fault = new ModelFault(portPath(port), toMilliseconds(this.now), FAULTS[FULL_BAG]));
    }
    this.anyInjected = true;
    this.engine.mail.postFirst(index, value);
  }

  /** The second half of a step: the transitions. */
  endStep(): void {
    const { observers } = this;
    if (this.anyInjected) {
      this.anyInjected = false;
      this.injected.fill(0);
      if (observers.active) observers.reportMessages();
    }
    try {
      this.engine.runTransitions();
    } catch (thrown) {
      this.fail(thrown);
    }
    if (observers.active) observers.reportTransitions();
  }

  /** Ends every real activity and puts what it drives in its safe state. One that throws does not stop the rest. */
  makeSafe(): void {
    const errors = [];
    const stops = [...this.drivers.values()].map((driver) => driver.stop);
    for (const action of [...stops, ...this.realActivities.map(({ activity }) => activity.makeSafe)]) {
      try {
        action?.();
      } catch (thrown) {
        errors.push(thrown);
      }
    }
    if (errors.length > 0) throw errors[0];
  }

  /** Reports each message that a port sends or receives here. Returns a function that stops that. */
  observe(port: Port, listener: MessageListener): () => void {
    return this.observers.watchPort(port, listener);
  }

  /** Reports each transition once its step is over. Returns a function that stops that. */
  observeTransitions(listener: TransitionListener): () => void {
    return this.observers.watchTransitions(listener);
  }

  statusOf(atom: Atom): AtomStatus {
    const { phases, states, last, due } = this.engine.components;
    const index = this.indexOf(atom);
    return { phase: phases[index]!, state: states[index]!, last: last[index]!, due: due[index]! };
  }

  private runOutputs(): void {
    try {
      this.engine.runOutputs();
    } catch (thrown) {
      this.fail(thrown);
    }
    if (this.observers.active) this.observers.reportMessages();
  }

  private fail(thrown: unknown): never {
    throw (this.fault = this.engine.faultOf(thrown));
  }

  private indexOf(atom: Atom): number {
    const { atoms } = this.network;
    let low = 0;
    for (let high = atoms.length - 1; low < high;) {
      const middle = (low + high) >> 1;
      if (atoms[middle]!.id < atom.id) low = middle + 1;
      else high = middle;
    }
    if (atoms[low]?.id !== atom.id) throw new RangeError(`${atom.name} is not in this network`);
    return low;
  }

  private createContexts(executor: (() => Executor) | undefined): void {
    const { components, mail, agenda, contexts } = this.engine;
    const { atoms } = this.network;
    const models = atoms.map(({ model, activity }, index) =>
      executor && activity && !activity.wiring ? this.createRealTask(index, activity, executor) : model,
    );
    const shared = new Map<AtomicModel, Context>();
    atoms.forEach((atom, index) => {
      const model = models[index]!;
      if (atom.tasks.length > 0) {
        const tasks = atom.tasks.map((task) => {
          const index = this.indexOf(task);
          return { task, index, driver: this.drivers.get(index) };
        });
        contexts.push(new OwnerContext(components, mail, atom, tasks, agenda));
      } else {
        if (!shared.has(model)) shared.set(model, new Context(components, mail, model));
        contexts.push(shared.get(model)!);
      }
    });
  }

  private createRealTask(task: number, activity: AnyActivity, executor: () => Executor): AtomicModel {
    this.realActivities.push({ task, activity });
    if ("start" in activity) {
      const onResult = this.outcomeInlet(task, TASK_OUTPUT.result);
      const onFailure = this.outcomeInlet(task, TASK_OUTPUT.failure);
      this.drivers.set(task, createDriver(activity.start, activity.streaming === true, executor, onResult, onFailure));
    }
    return realTask(activity, () => this.drivers.get(task)!);
  }

  private outcomeInlet(task: number, output: number): Inlet<unknown> {
    const { mail, components } = this.engine;
    const sender = mail.firstSender[task]! + output;
    return (value, time) => {
      this.beginStep(time);
      components.current = task;
      try {
        mail.postFirst(sender, narrow(mail.senders[sender]!.type, value));
      } catch (thrown) {
        this.fail(thrown);
      }
      this.anyInjected = true;
      this.endStep();
    };
  }
}
