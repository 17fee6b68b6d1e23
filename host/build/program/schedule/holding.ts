// What `holdIn` and `passivate` become.
import type { Expression } from "estree";
import type { Atom } from "../../../../runtime/network/network.ts";
import { BAD_TIME_ADVANCE, BAD_TIME_WINDOW } from "../../../../runtime/realtime/faults.ts";
import { TICKS_PER_MS, toTicks } from "../../../../runtime/time.ts";
import { generated } from "../../language/linking/origins.ts";
import { expression, joined, sequenceOf } from "../../language/tree.ts";
import {
  code,
  constant,
  perhaps,
  sequence,
  Unsupported,
  type Caller,
  type Due,
  type Value,
} from "../specialise/values.ts";
import type { Hold } from "./agenda.ts";
import type { Module } from "./module.ts";
import { narrowed } from "./narrowing.ts";
import type { Kind } from "./kind.ts";

interface Delay {
  /** Safe to read more than once. */
  readonly milliseconds: Value;
  readonly due: readonly Due[];
  readonly time: Expression;
}

export class Holding {
  private readonly parts: Expression[] = [];

  constructor(
    private readonly module: Module,
    private readonly owner: Kind,
    private readonly hold: Hold,
    private readonly caller: Caller,
  ) {}

  holdIn(phase: Value, duration: Value, activity: Value = constant(undefined)): Value {
    const request = activity.kind === "virtual" ? activity.request : undefined;
    if (!request && (activity.kind !== "constant" || activity.value !== undefined)) {
      throw new Unsupported("holdIn takes one of m.activities, written out in the call");
    }
    const given = this.settle({ phase, duration, ...request?.given });
    this.enter(given.phase, request === undefined);
    const delay = this.delay(given.duration, BAD_TIME_ADVANCE);
    if (request)
      this.request(request.task, given.argument ?? constant(undefined), given.earliest ?? constant(0), delay);
    this.schedule(this.owner, delay, phase.kind === "constant" ? phase.value : undefined);
    return sequence(this.parts);
  }

  private enter(phase: Value, keepsActivity: boolean): void {
    const { owner, parts, module } = this;
    const name = module.linker.nodeOf(phase);
    if (keepsActivity && owner.leavesActivities) {
      const cancels = owner.atom.tasks.flatMap((task) => this.cancel(module.plan.of(task), perhaps(this.caller.site)));
      if (cancels.length > 0) parts.push(expression`${owner.phase} !== ${name} && ${sequenceOf(cancels)}`);
    }
    if (owner.usage.phase || owner.leavesActivities) parts.push(expression`${owner.phase} = ${name}`);
  }

  private request(task: Atom, argument: Value, earliest: Value, deadline: Delay): void {
    const { owner, parts, module, caller } = this;
    const { linker, plan, agenda } = module;
    const requested = plan.of(task);
    const type = task.activity?.argument;
    if (type) {
      const field = requested.field("argument").node;
      parts.push(expression`${field} = ${linker.nodeOf(narrowed(type, argument, linker, caller.effects))}`);
    }
    const start = this.delay(earliest, BAD_TIME_WINDOW, deadline.milliseconds);
    for (const other of owner.atom.tasks)
      parts.push(...(other === task ? stopDriver(requested) : this.cancel(plan.of(other), caller.site)));
    if (requested.lasts) {
      const milliseconds =
        deadline.time === agenda.never ? agenda.never : expression`${deadline.time} / ${TICKS_PER_MS}`;
      parts.push(expression`${requested.field("deadline").node} = ${milliseconds}`);
    }
    this.schedule(requested, start);
  }

  private cancel(task: Kind, site: Caller["site"]): Expression[] {
    this.caller.effects.holds.push({ atom: task.atom, due: ["never"], site });
    return [...this.hold(task, ["never"], this.module.agenda.never), ...stopDriver(task)];
  }

  private schedule(atom: Kind, { due, time }: Delay, phase?: unknown): void {
    this.caller.effects.holds.push({ atom: atom.atom, due, site: this.caller.site, phase });
    this.parts.push(...this.hold(atom, due, time));
  }

  /** Checks that a duration is from 0 to `most`, and works out when it ends. */
  private delay(milliseconds: Value, fault: number, most: Value = constant(Infinity)): Delay {
    const { linker, agenda } = this.module;
    const { instances } = this.owner;
    const [known, limits] = [milliseconds, most].map((value) => instances.valuesOf(value) as number[] | undefined);
    const isValid = known?.every((value) => value >= 0);
    const isWithin =
      limits?.every((limit) => limit === Infinity) ||
      known?.every((value, at) => value === 0 || value <= (limits?.[at] ?? NaN));
    const node = (): Expression => linker.nodeOf(milliseconds);
    const checks = [
      ...(isValid ? [] : [expression`${node()} >= 0`]),
      ...(isWithin ? [] : [expression`${node()} <= ${linker.nodeOf(most)}`]),
    ];
    if (checks.length > 0)
      this.parts.push(generated(expression`${joined("&&", checks)} || ${agenda.fault(this.owner, fault)}`));
    if (!isValid) return { milliseconds, due: ["now", "later", "never"], time: generated(agenda.after(node())) };
    const ticks = known!.map(toTicks);
    const due = [...new Set(ticks.map((count): Due => (count === 0 ? "now" : count === Infinity ? "never" : "later")))];
    if (due.length > 1 || due[0] === "later")
      return { milliseconds, due, time: expression`${agenda.now} + ${instances.nodeOf(ticks)}` };
    return { milliseconds, due, time: due[0] === "now" ? agenda.now : agenda.never };
  }

  /** Evaluates the arguments, in order and before anything changes, into values that can be read again. */
  private settle<Given extends Record<string, Value>>(given: Given): Given {
    const values = Object.values(given);
    const isPlain = (value: Value): boolean => value.kind !== "code" || value.variable !== undefined;
    const settled = Object.entries(given).map(([name, value], index) => {
      if (value.kind !== "code" || values.slice(index).every(isPlain)) return [name, value];
      const temporary = this.caller.temporary();
      this.parts.push(expression`${temporary} = ${value.node}`);
      return [name, code(temporary, { variable: "local", boolean: value.boolean === true })];
    });
    return Object.fromEntries(settled) as Given;
  }
}

function stopDriver(task: Kind): Expression[] {
  if (!task.lasts) return [];
  const running = task.field("running").node;
  // Stopping takes a call of script, and a driver runs only while its task does.
  return [
    ...(task.hasDriver ? [expression`${running} && ${task.driverCall("stop")}`] : []),
    expression`${running} = false`,
  ];
}
