// The module's own functions where it is compiled to machine code.
import type { Port } from "../../../../runtime/network/network.ts";
import { groupsOf } from "../../../support/groups.ts";
import { Instances } from "../specialise/instances.ts";
import { createDrivers } from "./activities.ts";
import { Handlers, statement } from "./handlers.ts";
import type { MachineAgenda } from "./machine-agenda.ts";
import { MachineStep } from "./machine-step.ts";
import type { Module, Parts } from "./module.ts";
import { typed } from "./narrowing.ts";
import { statusFunctions } from "./probe.ts";

export function machineParts(module: Module<MachineAgenda>): Parts {
  const { linker, agenda, plan, options } = module;
  const step = new MachineStep(module);
  const input = (senders: Instances, sources: readonly Port[], endsStep: string): string =>
    step
      .enter(senders, sources, typed(sources[0]!.type, "$value", linker), endsStep)
      .map(statement)
      .join("");
  const drivers = createDrivers(module, (task, port) => input(task.setting.scriptSide, task.portsLike(port), "true"));

  // Inlets of one type are closures of one function.
  const inlets = new Map<Port, string>();
  for (const ports of groupsOf(plan.network.inlets, ({ type }) => JSON.stringify(type))) {
    const senders = new Instances(linker, ports.length);
    const body = `${agenda.now} = $time; ${input(senders, ports, options.joinsInlets ? "!$more" : "true")}`;
    const inlet = linker.functionText("", "$value, $time, $more", body);
    const maker = senders.areSeveral && senders.declare("inlet", [], `return ${inlet};`);
    for (const [instance, port] of ports.entries()) inlets.set(port, maker ? `${maker}(${instance})` : inlet);
  }

  const start = step.dispatch("start", (kind) => new Handlers(module, kind).start(agenda.hold).text.trim());
  const starts = `"native";
    for (let $atom = 0; $atom < ${plan.network.atoms.length}; $atom++) { ${agenda.culprit} = $atom; ${start}; }
    ${agenda.link("endStep")}();`;
  const exports = `
    export function advance($limit) { "native"; return ${agenda.link("advance")}($limit); }
    ${options.slotOf ? statusFunctions(module, step) : ""}`;
  step.declareGates();
  return {
    drivers,
    starts: `${linker.hoist("startAtoms", "", starts)}();`,
    inlets: plan.network.inlets.map((port) => inlets.get(port)!),
    exports,
  };
}
