import type { Driver, TaskState } from "../activities/task.ts";
import type { ActivityRequest, Bag } from "../model/context.ts";
import { narrow } from "../model/values.ts";
import type { Atom, Task } from "../network/network.ts";
import { BAD_TIME_WINDOW } from "../realtime/faults.ts";
import { toMilliseconds, toTicks, type Ticks } from "../time.ts";
import type { Agenda } from "./agenda.ts";
import { PASSIVE, type Components } from "./components.ts";
import { Context } from "./context.ts";
import type { Mail } from "./mail.ts";
import { createBag } from "./ports.ts";
import { Violation } from "./violation.ts";

/** A task, as the kernel that runs it knows it. */
export interface RunningTask {
  readonly task: Task;
  readonly index: number;
  readonly driver: Driver | undefined;
}

class Request implements ActivityRequest {
  constructor(
    readonly target: RunningTask,
    readonly argument: unknown,
    readonly earliest: number,
  ) {}

  after(earliest: number): Request {
    return new Request(this.target, this.argument, earliest);
  }
}

class ActivityHandle extends Request {
  constructor(
    target: RunningTask,
    readonly result: Bag<unknown>,
    readonly failure: Bag<unknown>,
  ) {
    super(target, undefined, 0);
  }

  with(argument: unknown): Request {
    return new Request(this.target, argument, 0);
  }
}

/** The context of one component that has activities. */
export class OwnerContext extends Context {
  readonly activities: Readonly<Record<string, ActivityHandle>>;

  constructor(
    components: Components,
    mail: Mail,
    owner: Atom,
    private readonly tasks: readonly RunningTask[],
    private readonly agenda: Agenda,
  ) {
    super(components, mail, owner.model);
    const bagAt = (index: number): Bag<unknown> => createBag(components, mail, index, owner.inputs[index]!.type);
    this.activities = Object.fromEntries(
      tasks.map((running, index) => {
        const result = owner.model.inputs.length + 2 * index;
        return [running.task.name, new ActivityHandle(running, bagAt(result), bagAt(result + 1))];
      }),
    );
  }

  override holdIn(phase: string, duration: number, request?: Request): void {
    const leaving = phase !== this.phase;
    super.holdIn(phase, duration);
    if (request && !(request.earliest >= 0 && request.earliest <= duration)) throw new Violation(BAD_TIME_WINDOW);
    if (leaving || request) this.cancelTasks();
    if (request) this.request(request);
  }

  override passivate(phase = PASSIVE): void {
    if (phase !== this.phase) this.cancelTasks();
    super.passivate(phase);
  }

  private cancelTasks(): void {
    for (const { index, driver } of this.tasks) {
      this.holdTask(index, PASSIVE, Infinity);
      (this.components.states[index] as TaskState).running = false;
      driver?.stop();
    }
  }

  private request({ target, argument, earliest }: Request): void {
    const { states, now, willBeDue } = this.components;
    const type = target.task.activity.argument;
    const state = states[target.index] as TaskState;
    state.argument = type && narrow(type, argument);
    state.deadline = toMilliseconds(willBeDue);
    this.holdTask(target.index, "requested", now + toTicks(earliest));
  }

  private holdTask(task: number, phase: string, due: Ticks): void {
    this.agenda.remove(task);
    this.components.phases[task] = phase;
    this.components.due[task] = due;
    if (due < Infinity) this.agenda.add(task);
  }
}
