// What a tracer needs of a program. In script, only the general step and the inlets have taps, and a tracer sends
// every instant through them, so the fused steps that run while nothing is watched pay nothing. Machine code calls
// board/firmware/tracing/machine.ts itself.
import type { Expression, Identifier, Statement } from "estree";
import { TASK_OUTPUT } from "../../../../runtime/activities/task.ts";
import { PASSIVE } from "../../../../runtime/model/context.ts";
import { text } from "../../../../runtime/model/port-types.ts";
import type { Atom, Port } from "../../../../runtime/network/network.ts";
import type { StatusLayout } from "../../../contracts/trace-map.ts";
import { arrayOf, expression, identifier, literal, objectOf, statement, statements } from "../../language/tree.ts";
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
  value: Expression,
  slotAmong: (slots: readonly (number | undefined)[]) => Expression,
): Expression[] {
  // In script a tracer wraps the network's own inlets, so that those which do the same stay one function.
  const isWrapped = !options.machine && plan.network.inlets.includes(ports[0]!);
  const slots = ports.map((port) => options.slotOf?.(port));
  if (isWrapped || slots[0] === undefined) return [];
  const [isOn, call] = options.machine
    ? [identifier("$isTracing"), identifier("$tap")]
    : [linker.shared("tap"), linker.shared("tap")];
  return [expression`${isOn} && ${call}(${slotAmong(slots)}, ${value})`];
}

/** A task is due when it starts and at its deadline. The taps for those are on the ports of its simulated side. */
export function tapTask(module: Module, task: Kind): Expression[] {
  const { atom, hasDriver, instances } = task;
  if (!task.isTask || !module.options.slotOf) return [];
  const zero = literal(0);
  const tapOn = (port: Port, value: Expression): Expression[] =>
    tap(module, task.portsLike(port), value, (slots) => instances.nodeOf(slots));
  const start = tapOn(atom.outputs[TASK_OUTPUT.effect]!, atom.activity!.argument ? task.field("argument").node : zero);
  const timeout = tapOn(atom.inputs[0]!, zero);
  if (!hasDriver || start.length + timeout.length === 0) return start;
  return [expression`${task.field("running").node} ? ${timeout[0] ?? zero} : ${start[0] ?? zero}`];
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
function statusOf({ agenda }: Module, kind: Kind): Expression {
  const { timed, phases, fields } = statusLayout(kind);
  return kind.instances.attempt(() => {
    const state = fields?.map((name) => kind.field(name).node) ?? [kind.wholeState().node];
    return arrayOf([timed && agenda.timeOf(kind), !phases && kind.phase, ...state].flatMap((item) => item || []));
  });
}

/** Exports `statusOf(atom)`, which gives the encoded status of any atom but a task, and `stepTime()`. */
export function statusFunctions(
  module: Module,
  step: { choose: (purpose: string, functionOf: (kind: Kind) => Identifier) => Expression },
): Statement[] {
  const { linker, agenda } = module;
  const status = step.choose("statuses", (kind) => {
    const declare = (body: readonly Statement[]): Identifier =>
      linker.hoist("status", expression`function (${INSTANCE}) { ${body} }`);
    if (kind.isTask) return declare(statements`return ""`);
    const body = statements`return $encode(${statusOf(module, kind)}, ${STATUS_ITEMS})`;
    const name = declare(kind.instances.scoped(body, kind.directive));
    if (kind.instances.isNative) return name;
    return declare(statements`return ${typed(text(1), expression`${name}(${INSTANCE})`, linker)}`);
  });
  return statements`
    export function statusOf($number) { "native"; const $atom = $number | 0; return ${status}; }
    export function stepTime() { "native"; return ${agenda.now}; }`;
}

/** Exports `probe`, which board/firmware/generated.d.ts describes. */
export function probe(module: ScriptModule): Statement {
  const { plan, agenda, linker, options } = module;
  const { front, soloSteps, now, step } = agenda;
  const statuses = plan.kinds.map((kind) => {
    if (kind.isTask) return literal(0);
    if (!kind.isShared) return expression`() => ${statusOf(module, kind)}`;
    return expression`(${INSTANCE}) => { ${kind.instances.scoped(statements`return ${statusOf(module, kind)}`)} }`;
  });
  const byAtom = (numberOf: (atom: Atom) => number): Expression =>
    expression`new Uint16Array([${plan.network.atoms.map((atom) => literal(numberOf(atom)))}])`;
  const lookUp = plan.sharesCode
    ? statements`var $kinds = ${byAtom((atom) => plan.kinds.indexOf(plan.of(atom)))};
        var $places = ${byAtom((atom) => plan.of(atom).atoms.indexOf(atom))}, $statuses = [${statuses}];
        var $statusOf = ($atom) => $statuses[$kinds[$atom]] && $statuses[$kinds[$atom]]($places[$atom])`
    : statements`var $statuses = [${plan.network.atoms.map((atom) => statuses[plan.kinds.indexOf(plan.of(atom))]!)}];
        var $statusOf = ($atom) => $statuses[$atom] && $statuses[$atom]()`;
  const [first] = plan.network.inlets;
  const wrapping = first
    ? statements`inlets = $tap ? $inlets.map(($inlet, $index) => ($value, $time, $more) => {
        ${now} = $time;
        $tap(${options.slotOf!(first) ?? 0} + $index, $value);
        $inlet($value, $time, $more);
      }) : $inlets`
    : [];
  const diverted = plan.sharesCode ? objectOf([]) : expression`$fused.map(() => $step)`;
  return statement`export function probe() {
    "rare";
    var $fused = ${soloSteps}, $inlets = inlets;
    ${lookUp};
    return { statusOf: $statusOf, step: ${step}, divert: ($step, $tap) => {
      ${front} = ${step} = $step;
      ${soloSteps} = (${linker.shared("tap")} = $tap) ? ${diverted} : $fused;
      ${wrapping};
    }, now: () => ${now} };
  }`;
}
