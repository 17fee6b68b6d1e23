// What a tracer needs of a program. In script, only the general step and the inlets have taps, and a tracer sends
// every instant through them, so the fused steps that run while nothing is watched pay nothing. Machine code calls
// board/firmware/tracing/machine.ts itself.
import { TASK_OUTPUT } from "../../../../runtime/activities/task.ts";
import { PASSIVE } from "../../../../runtime/model/context.ts";
import { text } from "../../../../runtime/model/port-types.ts";
import type { Port } from "../../../../runtime/network/network.ts";
import type { StatusLayout } from "../../../contracts/trace-map.ts";
import { INSTANCE } from "../specialise/values.ts";
import type { Kind } from "./kind.ts";
import type { Module } from "./module.ts";
import { typed } from "./narrowing.ts";
import type { ScriptModule } from "./script-agenda.ts";

/** Items kept of a list or an object in a status. */
const STATUS_ITEMS = 32;

/** The expression, if any, that shows a tracer a message on the present instance's port. */
export function tap(
  { options, linker, plan }: Module,
  ports: readonly Port[],
  value: string,
  slotText: (slots: readonly unknown[]) => string,
): string {
  // In script a tracer wraps the network's own inlets, so that those which do the same stay one function.
  const isWrapped = !options.machine && plan.network.inlets.includes(ports[0]!);
  const slots = ports.map((port) => options.slotOf?.(port));
  if (isWrapped || slots[0] === undefined) return "";
  const [isOn, call] = options.machine ? ["$isTracing", "$tap"] : [linker.shared("tap"), linker.shared("tap")];
  return `${isOn} && ${call}(${slotText(slots)}, ${value})`;
}

/** A task is due when it starts and at its deadline. The taps for those are on the ports of its simulated side. */
export function tapTask(module: Module, task: Kind): string {
  const { atom, hasDriver, instances } = task;
  if (!task.isTask || !module.options.slotOf) return "";
  const tapOn = (port: Port, value: string): string =>
    tap(module, task.portsLike(port), value, (slots) => instances.textOf(slots));
  const start = tapOn(atom.outputs[TASK_OUTPUT.effect]!, atom.activity!.argument ? task.field("argument").text : "0");
  const timeout = tapOn(atom.inputs[0]!, "0");
  if (!hasDriver || !(start || timeout)) return start;
  return `${task.field("running").text} ? ${timeout || "0"} : ${start || "0"}`;
}

export function withoutTaps(module: ScriptModule): ScriptModule {
  return { ...module, options: { ...module.options, slotOf: undefined } };
}

export function statusLayout(atom: Kind): StatusLayout {
  const { usage } = atom;
  return {
    timed: atom.isTimed || undefined,
    phases: usage.phase ? undefined : Object.values(usage.resting).map(([phase = PASSIVE]) => phase as string),
    fields: usage.wholeState ? undefined : atom.fieldNames,
  };
}

/** The present instance's status, as a list. */
function statusOf({ agenda }: Module, kind: Kind): string {
  const { timed, phases, fields } = statusLayout(kind);
  return kind.instances.attempt(() => {
    const state = fields?.map((name) => kind.field(name).text) ?? [kind.wholeState().text];
    return `[${[timed && agenda.timeOf(kind), !phases && kind.phase, ...state].filter(Boolean).join(", ")}]`;
  });
}

/** Exports `statusOf(atom)`, which gives the encoded status of any atom but a task, and `stepTime()`. */
export function statusFunctions(
  module: Module,
  step: { choose: (purpose: string, functionOf: (kind: Kind) => string) => string },
): string {
  const { linker, agenda } = module;
  const status = step.choose("statuses", (kind) => {
    if (kind.isTask) return linker.hoist("noStatus", INSTANCE, 'return "";');
    const body = `return $encode(${statusOf(module, kind)}, ${STATUS_ITEMS});`;
    const name = linker.hoist("status", INSTANCE, kind.instances.opening(body, kind.directive) + body);
    if (kind.instances.isNative) return name;
    return linker.hoist("status", INSTANCE, `return ${typed(text(1), `${name}(${INSTANCE})`, linker)};`);
  });
  return `export function statusOf($number) { "native"; const $atom = $number | 0; return ${status}; }
    export function stepTime() { "native"; return ${agenda.now}; }`;
}

/** Exports `probe`, which board/firmware/generated.d.ts describes. */
export function probe(module: ScriptModule): string {
  const { plan, agenda, linker, options } = module;
  const { front, soloSteps, now, step } = agenda;
  const shared = plan.kinds.filter(({ isShared, isTask }) => isShared && !isTask);
  const makers = shared.map((kind, place) => {
    const body = `return () => ${statusOf(module, kind)};`;
    return `var $status${place} = (${INSTANCE}) => { ${kind.instances.opening(body)}${body} };`;
  });
  const statuses = plan.network.atoms.map((atom) => {
    const kind = plan.of(atom);
    if (kind.isTask) return "0";
    return kind.isShared
      ? `$status${shared.indexOf(kind)}(${kind.atoms.indexOf(atom)})`
      : `() => ${statusOf(module, kind)}`;
  });
  const [first] = plan.network.inlets;
  const tapped = `($inlet, $index) => ($value, $time, $more) => {
    ${now} = $time;
    $tap(${first ? options.slotOf!(first)! : 0} + $index, $value);
    $inlet($value, $time, $more);
  }`;
  return `export function probe() {
    "rare";
    var $fused = ${soloSteps}, $inlets = inlets;
    ${makers.join("")}
    return { statuses: [${statuses.join(", ")}], step: ${step}, divert: ($step, $tap) => {
      ${front} = ${step} = $step;
      ${soloSteps} = (${linker.shared("tap")} = $tap) ? ${plan.sharesCode ? "{}" : "$fused.map(() => $step)"} : $fused;
      ${first ? `inlets = $tap ? $inlets.map(${tapped}) : $inlets;` : ""}
    }, now: () => ${now} };
  }`;
}
