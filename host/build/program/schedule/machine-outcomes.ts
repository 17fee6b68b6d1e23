// The way into the model for the outcomes of drivers that are machine code.
import type { Expression, Statement } from "estree";
import type { Port } from "../../../../runtime/network/network.ts";
import { asStatements, expression, identifier, statement, statements } from "../../language/tree.ts";
import type { Kind } from "./kind.ts";
import type { DrivenGroup } from "./machine-drivers.ts";
import type { MachineStep } from "./machine-step.ts";
import type { Module } from "./module.ts";
import { typed } from "./narrowing.ts";

const CAUSE = identifier("$cause");

/** Gives what has to run as the model starts. */
export function declareOutcomes({ plan, agenda, linker }: Module, step: MachineStep): Statement[] {
  for (const group of plan.driven) {
    const cases = plan.kinds.filter(({ setting }) => setting.driven === group).map((kind) => caseOf(kind, group, step));
    linker.declareFunction(
      group.enter,
      expression`function ($task, ${CAUSE}, $time) { ${agenda.now} = $time; ${cases}; ${step.inputStep()} }`,
    );
  }
  return plan.driven.length > 0 ? statements`${linker.shared("executor")} = $executor()` : [];
}

function caseOf(kind: Kind, { tasks, drivers }: DrivenGroup, step: MachineStep): Statement {
  const { atom, atoms, instances } = kind;
  const first = tasks.indexOf(atom);
  const [result, failure] = atom.outputs;
  const latest = instances.nodeOf(drivers.latest.slice(first, first + atoms.length));
  const sending = (port: Port, value: Expression): Statement[] =>
    asStatements(step.deliver(instances, kind.portsLike(port), typed(port.type, value, instances.linker)));
  const body = statements`
    if (${CAUSE} === undefined) { ${sending(result!, expression`${latest}.result`)} }
    else { ${sending(failure!, CAUSE)} }`;
  const send = instances.declare("outcome", [CAUSE], body, kind.directive);
  const args = instances.arguments([CAUSE], expression`$task - ${first} | 0`);
  if (atoms.length === tasks.length) return statement`${send}(${args})`;
  return statement`if ($task >= ${first} && $task < ${first + atoms.length}) ${send}(${args})`;
}
