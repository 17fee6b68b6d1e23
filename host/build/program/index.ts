import { workOf } from "../../../runtime/activities/work.ts";
import type { Lasting } from "../../../runtime/model/activity.ts";
import { isTask, type Network, type Port } from "../../../runtime/network/network.ts";
import { packageFile } from "../../support/package-files.ts";
import type { GeneratedModule } from "../bundle.ts";
import { canTimeOut } from "../../contracts/taps.ts";
import { Agenda } from "./schedule/agenda.ts";
import { fuseInlet, fuseSoloStep, type Fused } from "./schedule/fused-step.ts";
import { GeneralStep } from "./schedule/general-step.ts";
import { Handlers, statement } from "./schedule/handlers.ts";
import type { Module, ProgramOptions } from "./schedule/module.ts";
import { narrowed, typed } from "./schedule/narrowing.ts";
import { Plan, type AtomPlan } from "./schedule/plan.ts";
import { probe, statusLayout, withoutTaps } from "./schedule/probe.ts";
import { type StatusLayout } from "../../contracts/trace-map.ts";
import { outcomePorts, survey } from "./schedule/survey.ts";
import { literal } from "./source-text.ts";
import { createLinker } from "./specialise/rewrite.ts";
import { code, Effects } from "./specialise/values.ts";

export type { ProgramOptions };

/** Fused code repeats handlers, so it may weigh only this much beside the general step, which has each once. */
const FUSED_SHARE = 2;
const FUSED_ALLOWANCE = 100;

/**
 * Specialises a network into a module that runs it and nothing else. The module exports:
 *
 * - `start(time, executor)`, which sets up the activities and runs the start handlers
 * - `advance` and `inlets`, as the executor takes them
 * - `makeSafe(only?)`, for every activity or for the tasks at these places in `network.atoms`
 * - `resume(only?)`, which sets the levels again that guards have held back
 * - `faultOf()`, which after a throw gives the atom's place there, the time, and the fault's code or -1
 */
export function compileProgram(
  network: Network,
  options: ProgramOptions,
): GeneratedModule & { readonly statuses: StatusLayout[] } {
  const linker = createLinker();
  const module = {
    linker,
    agenda: new Agenda(linker),
    plan: new Plan(network, linker, options.guard, options.lockStep),
    options,
  };
  survey(module);
  module.agenda.enrol(module.plan);
  const exports = new Program(module).exports();
  const imports = `import { createDrivers as $createDrivers } from ${literal(packageFile("runtime/activities/driver.ts"))};`;
  const text = [imports, options.preamble ?? "", linker.toString(), exports].join("\n");
  return { ...linker.origins.toModule(text), statuses: module.plan.atoms.map(statusLayout) };
}

class Program {
  private readonly general: GeneralStep;
  private budget: number;

  constructor(private readonly module: Module) {
    this.general = new GeneralStep(module);
    this.budget = module.options.lockStep ? 0 : this.general.weight * FUSED_SHARE + FUSED_ALLOWANCE;
  }

  exports(): string {
    const { linker, agenda, plan, options } = this.module;
    const { general } = this;
    const { now } = agenda;
    // In this order, the budget goes to what runs most often.
    const soloSteps = agenda.scheduled.map((atom) => this.soloStep(atom));
    const drivers = this.drivers(plan.atoms.filter(({ driver }) => driver));
    const inlets = plan.network.inlets.map((port) => this.inlet(port));
    linker.run(agenda.declare(general.step, soloSteps, plan.atoms.length));

    const setups = plan.atoms.flatMap((task) =>
      task.atom.activity?.setup ? [`${agenda.blame(task)}; ${linker.link(task.atom.activity.setup)}();`] : [],
    );
    const starts = plan.atoms.map((atom) => new Handlers(this.module, atom).start(general.hold).text);
    const halves = `
      export function beginStep($time) { ${now} = $time; ${general.beginStep} }
      export function endStep() { ${general.endStep} return ${now}; }`;
    return `
      export function start($time, $executor) {
        "rare";
        ${now} = $time;
        ${drivers}${setups.join("")}
        makeSafe();
        ${starts.join("")}
        ${agenda.scan}();
      }
      export ${linker.functionText("advance", "$limit", `while (${now} <= $limit) ${agenda.front}(); return ${now};`)}
      export var inlets = [${inlets.join(", ")}];
      export function makeSafe($only) { ${this.forTasks((atom) => this.safeState(atom))} }
      export function resume($only) { ${this.forTasks(({ resumption }) => resumption)} }
      export function faultOf() { "rare"; return { atom: ${agenda.culprit}, time: ${now}, code: ${agenda.faultCode} }; }
      ${options.lockStep ? halves + this.inspection() : ""}
      ${options.slotOf ? probe(this.module, general.step) : ""}`;
  }

  private inspection(): string {
    const { plan, agenda } = this.module;
    const cases = plan.atoms.map((atom, index) => {
      if (atom.isTask) return "";
      const status = `{ phase: ${atom.phase}, state: ${atom.snapshot()}, due: ${agenda.timeOf(atom) ?? agenda.never} }`;
      return `if ($index === ${index}) return ${status};`;
    });
    return `export function inspect($index) { ${cases.join("\n")} }`;
  }

  private soloStep(atom: AtomPlan): string {
    // A streaming activity is started once.
    const recurs = atom.isTimed && !(atom.activity && "streaming" in atom.activity && atom.activity.streaming);
    // A sampled chip's readings have their own code, so this would serve only its failures and deadlines.
    const isSampler = atom.outputPhase !== undefined && atom.atom.tasks.filter(isTask).every(canTimeOut);
    const fused =
      recurs && !isSampler ? this.spend(fuseSoloStep(withoutTaps(this.module), atom, this.budget)) : undefined;
    return fused ? this.module.linker.functionText("", "", fused) : this.general.step;
  }

  /** Only a periodic one is worth code of its own: taking any other input costs far more than its steps. */
  private inlet(source: Port, isFrequent = false): string {
    const { linker, agenda, options } = this.module;
    const { general } = this;
    const value = linker.lend(agenda.input, source);
    const given = typed(source.type, "$value", linker);
    const fused = isFrequent ? this.spend(fuseInlet(this.module, source, value, this.budget)) : undefined;
    const deliveries = (): string => general.deliver(source, given).map(statement).join("");
    if (options.lockStep) return linker.hoist("inlet", "$value", deliveries());
    const [parameters, unlessMore] = options.joinsInlets ? ["$value, $time, $more", "$more ||"] : ["$value, $time", ""];
    const body = fused ? `${value} = ${given}; ${fused}` : `${deliveries()} ${unlessMore} ${general.step}();`;
    return linker.hoist("inlet", parameters, `${agenda.now} = $time; ${this.outcomeCheck(source)}${body}`);
  }

  /** The link brings only values of a port's type, but a driver may report anything. */
  private outcomeCheck({ owner, type }: Port): string {
    const { linker, agenda, plan } = this.module;
    const task = plan.atoms.find(({ atom }) => atom === owner);
    if (!task?.driver) return "";
    const effects = new Effects(agenda.blame(task));
    const isIgnored = type.kind === "bool" && !task.activity?.result;
    const value = isIgnored ? "!!$value" : linker.textOf(narrowed(type, code("$value"), linker, effects));
    return `${effects.mayThrow ? `${effects.blame!};` : ""} $value = ${value};`;
  }

  private spend(fused: Fused | undefined): string | undefined {
    this.budget -= fused?.weight ?? 0;
    return fused?.text;
  }

  private drivers(tasks: readonly AtomPlan[]): string {
    if (!tasks[0]) return "";
    const { linker } = this.module;
    const assignments = tasks.map(({ activity }) => workOf(activity as Lasting<never, unknown>));
    const lists = (["work", "chip"] as const).map(
      (part) => `[${assignments.map((it) => linker.link(it[part])).join()}]`,
    );
    const cases = tasks.map((task, place) => {
      const [result, failure] = outcomePorts(task);
      const onResult = this.inlet(result!, !assignments[place]!.work.streaming);
      return `if ($task === ${place}) $isFailure ? ${this.inlet(failure!)}($value, $time) : ${onResult}($value, $time);`;
    });
    const onOutcome = linker.hoist("outcome", "$task, $isFailure, $value, $time", cases.join(" else "));
    return `${tasks[0].driver!.all} = $createDrivers(${lists.join()}, $executor, ${onOutcome});`;
  }

  private safeState({ atom: { activity } }: AtomPlan): string {
    return activity?.makeSafe ? `${this.module.linker.link(activity.makeSafe)}();` : "";
  }

  /** One output that fails must not leave the others as they are. */
  private forTasks(statementFor: (task: AtomPlan) => string): string {
    return this.module.plan.atoms
      .map((task) => [task.index, statementFor(task)] as const)
      .filter(([, text]) => text)
      .map(([index, text]) => `if (!$only || $only.indexOf(${index}) >= 0) try { ${text} } catch ($error) {}`)
      .join("\n");
  }
}
