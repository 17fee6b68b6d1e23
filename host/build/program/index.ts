import type { Program, Statement } from "estree";
import type { Network } from "../../../runtime/network/network.ts";
import type { StatusLayout } from "../../contracts/trace-map.ts";
import { packageFile } from "../../support/package-files.ts";
import { GENERATED } from "../language/linking/origins.ts";
import { parseStatements, statements } from "../language/tree.ts";
import type { Guard, ProgramOptions, Vary } from "./options.ts";
import { makeSafe, resume, setUp } from "./schedule/activities.ts";
import type { Agenda } from "./schedule/agenda.ts";
import { familiesOf, parted, scriptReason, type Family } from "./schedule/families.ts";
import { MachineAgenda } from "./schedule/machine-agenda.ts";
import { machineParts } from "./schedule/machine-program.ts";
import type { Module, Parts } from "./schedule/module.ts";
import { persistenceExports } from "./schedule/persistence.ts";
import { instancesOf, Plan } from "./schedule/plan.ts";
import { statusLayout } from "./schedule/probe.ts";
import { ScriptAgenda } from "./schedule/script-agenda.ts";
import { ScriptProgram } from "./schedule/script-program.ts";
import { survey } from "./schedule/survey.ts";
import { Difference, type Instances } from "./specialise/instances.ts";
import type { Linker } from "./specialise/linker.ts";
import { createLinker } from "./specialise/rewrite.ts";

export { isNativeType } from "./schedule/families.ts";
export type { Guard, ProgramOptions, Vary };

/** Atoms that share one copy of their code. */
export interface CompiledKind {
  /** Places in `network.atoms`. The first is the one that its functions' directives name. */
  readonly atoms: readonly number[];
  /** For an instant activity, this is about its work. */
  readonly isScript: boolean;
  readonly hasScriptDriver: boolean;
  /** Why it is script although the options did not ask for that. */
  readonly reason: string | undefined;
}

export interface CompiledProgram {
  readonly program: Program;
  /** For each atom. */
  readonly statuses: readonly StatusLayout[];
  readonly kinds: readonly CompiledKind[];
}

/**
 * Specialises a network into a module that runs it and nothing else. The module exports:
 *
 * - `start(time, executor)`, which sets up the activities and runs the start handlers
 * - `advance` and `inlets`, as the executor takes them
 * - `makeSafe(only?)`, for every activity or for the tasks at these places in `network.atoms`
 * - `resume(only?)`, which sets the levels again that guards have held back
 * - `persistentValues`, and `gatherValues()` and `scatterValues()`, which fill it from the state and the reverse
 * - `faultOf()`, which after a throw gives the atom's place there, the time, and the fault's code or -1
 */
export function compileProgram(network: Network, options: ProgramOptions): CompiledProgram {
  for (let families = familiesOf(network, options); ;) {
    const linker = createLinker(options.machine !== undefined);
    const written = new Map(families.map((family) => [instancesOf(family, network, linker, options), family]));
    try {
      return compileFamilies(network, written, linker, options);
    } catch (error) {
      const family = error instanceof Difference && written.get(error.instances);
      if (!family) throw error;
      families = families.flatMap((other) => (other === family ? parted(family, error.keys) : [other]));
    }
  }
}

function compileFamilies(
  network: Network,
  families: ReadonlyMap<Instances, Family>,
  linker: Linker,
  options: ProgramOptions,
): CompiledProgram {
  const surveyed = <Scheduler extends Agenda>(agenda: Scheduler): Module<Scheduler> => {
    const module = { linker, agenda, options, plan: new Plan(network, families, linker, options) };
    survey(module);
    return module;
  };
  const finish = (module: Module, parts: Parts): CompiledProgram => {
    const exports = exportsOf(module, parts);
    for (const instances of families.keys()) instances.declareRecords();
    const body = [...parseStatements(importsOf(options) + (options.preamble ?? "")), ...linker.statements, ...exports];
    const { plan } = module;
    const kinds = plan.kinds.map(({ indexes, instances, setting, lasts }) => ({
      atoms: indexes,
      isScript: !instances.isNative || setting.performsInScript,
      hasScriptDriver: lasts && !setting.driven,
      reason: options.machine && scriptReason(families.get(instances)!),
    }));
    return {
      program: { type: "Program", sourceType: "module", body, loc: GENERATED },
      statuses: network.atoms.map((atom) => statusLayout(plan.of(atom))),
      kinds,
    };
  };
  if (options.machine) {
    const module = surveyed(new MachineAgenda(linker, network));
    return finish(module, machineParts(module));
  }
  const module = surveyed(new ScriptAgenda(linker));
  return finish(module, new ScriptProgram(module).parts());
}

function importsOf({ machine, slotOf }: ProgramOptions): string {
  const from = (names: string, file: string): string =>
    `import { ${names} } from ${JSON.stringify(packageFile(file))};`;
  const tracing = [
    from("isTracing as $isTracing, tap as $tap", "board/firmware/tracing/machine.ts"),
    from("encode as $encode", "board/firmware/tracing/values.ts"),
  ];
  return [
    from("createDrivers as $createDrivers", "runtime/activities/driver.ts"),
    ...(machine && slotOf ? tracing : []),
  ].join("\n");
}

function exportsOf(module: Module, { drivers, starts, inlets, exports }: Parts): Statement[] {
  const { now, culprit, faultCode } = module.agenda;
  return statements`
    export function start($time, $executor) {
      "rare";
      ${now} = $time;
      ${drivers};
      ${setUp(module)};
      makeSafe();
      ${starts};
    }
    ${exports};
    ${persistenceExports(module)};
    export var inlets = [${inlets}];
    export function makeSafe($only) { ${makeSafe(module)} }
    export function resume($only) { ${resume(module)} }
    export function faultOf() { "rare"; return { atom: ${culprit}, time: ${now}, code: ${faultCode} }; }`;
}
