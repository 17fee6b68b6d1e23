// The script that sets activities up, takes their drivers' outcomes and makes their outputs safe.
import { TASK_OUTPUT } from "../../../../runtime/activities/task.ts";
import { workOf } from "../../../../runtime/activities/work.ts";
import type { Lasting } from "../../../../runtime/model/activity.ts";
import type { Port } from "../../../../runtime/network/network.ts";
import { areSame } from "../shapes.ts";
import { invoke } from "../specialise/rewrite.ts";
import { code, Effects, INSTANCE } from "../specialise/values.ts";
import type { Kind } from "./kind.ts";
import type { Module } from "./module.ts";
import { narrowed } from "./narrowing.ts";

/** The statements that run a step at the present time, in which `$value` is sent on a port of a task. */
export type Outcome = (task: Kind, port: Port, isFrequent: boolean) => string;

/** The ports on which a driver reports, if the kind has one. */
export function outcomePorts({ atom, hasDriver }: Kind): Port[] {
  return hasDriver ? [atom.outputs[TASK_OUTPUT.result]!, atom.outputs[TASK_OUTPUT.failure]!] : [];
}

/** The statement that makes the drivers of all lasting activities. */
export function createDrivers(module: Module, outcome: Outcome): string {
  const { linker, plan, agenda } = module;
  const tasks = plan.kinds
    .filter(({ hasDriver }) => hasDriver)
    .sort((a, b) => a.setting.firstDriver - b.setting.firstDriver);
  if (tasks.length === 0) return "";
  const lists = (["work", "chip"] as const).map((part) => {
    const items = tasks.flatMap(({ activities, instances }) => {
      const values = activities.map((activity) => workOf(activity as Lasting<never, unknown>)[part]);
      return instances.attempt(() => {
        if (!areSame(values)) linker.table(values);
        return values.map((value) => linker.link(value));
      });
    });
    return `[${items.join(", ")}]`;
  });
  const cases = tasks.map((task) => {
    const { scriptSide, firstDriver } = task.setting;
    const streams = "streaming" in task.activity! && task.activity.streaming === true;
    const [onResult, onFailure] = outcomePorts(task).map((port, place) => {
      const body = checked(module, task, port) + outcome(task, port, place === 0 && !streams);
      const name = scriptSide.declare("outcome", ["$value"], body);
      return `${name}(${scriptSide.arguments(["$value"], `$task - ${firstDriver}`)})`;
    });
    const test = task === tasks.at(-1) ? "" : `if ($task < ${firstDriver + task.atoms.length})`;
    return `${test} $isFailure ? ${onFailure!} : ${onResult!};`;
  });
  const body = `${agenda.now} = $time; ${cases.join(" else ")}`;
  const onOutcome = linker.functionText("", "$task, $isFailure, $value, $time", body);
  return `${linker.shared("drivers")} = $createDrivers(${lists.join(", ")}, $executor, ${onOutcome});`;
}

/** The link brings only values of a port's type, but a driver may report anything. */
function checked(module: Module, task: Kind, { type }: Port): string {
  const { linker } = module;
  const effects = new Effects(task.isShared ? undefined : blame(module, task));
  const isIgnored = type.kind === "bool" && !task.activity?.result;
  const value = isIgnored ? "!!$value" : linker.textOf(narrowed(type, code("$value"), linker, effects));
  return `${effects.mayThrow ? `${blame(module, task)};` : ""} $value = ${value};`;
}

function blame({ agenda }: Module, { setting, indexes }: Kind): string {
  return `${agenda.culprit} = ${setting.scriptSide.textOf(indexes)}`;
}

export function setUp(module: Module): string {
  const statements = module.plan.kinds.map((task) => {
    const { scriptSide } = task.setting;
    return task.atom.activity?.setup ? scriptSide.forEach(`${blame(module, task)}; ${callOf(task, "setup")};`) : "";
  });
  return statements.join("");
}

/** The body of `makeSafe($only)`. */
export function makeSafe(module: Module): string {
  return forTasks(module, (task) => (task.atom.activity?.makeSafe ? callOf(task, "makeSafe") : ""));
}

/** The body of `resume($only)`. */
export function resume(module: Module): string {
  return forTasks(module, ({ resumptions, instances, setting }) => {
    if (resumptions.length === 0) return "";
    if (!instances.isNative || setting.performsInScript) return invoke(resumptions, [], setting.scriptSide);
    const inner = instances.declare("resume", [], `${invoke(resumptions, [], instances)};`);
    const call = `${inner}(${instances.arguments([], `${INSTANCE} | 0`)});`;
    return `${module.linker.hoist("resume", instances.arguments(), `"native"; ${call}`)}(${instances.arguments()})`;
  });
}

function callOf({ atoms, setting }: Kind, name: "setup" | "makeSafe"): string {
  const functions = atoms.map(({ activity }) => activity![name]);
  return invoke(functions, [], setting.scriptSide);
}

/** One output that fails must not leave the others as they are. */
function forTasks({ plan }: Module, callFor: (task: Kind) => string): string {
  const statements = plan.kinds.map((task) => {
    const { scriptSide } = task.setting;
    const call = callFor(task);
    if (!call) return "";
    return scriptSide.forEach(
      `if (!$only || $only.indexOf(${scriptSide.textOf(task.indexes)}) >= 0) try { ${call}; } catch ($error) {}`,
    );
  });
  return statements.join("\n");
}
