// The module's own functions where it runs as script.
import { isTask, type Port } from "../../../../runtime/network/network.ts";
import { canTimeOut } from "../../../contracts/taps.ts";
import { Instances } from "../specialise/instances.ts";
import { INSTANCE } from "../specialise/values.ts";
import { createDrivers } from "./activities.ts";
import { fuseInlet, fuseSoloStep, type Fused } from "./fused-step.ts";
import { GeneralStep } from "./general-step.ts";
import { Handlers, statement } from "./handlers.ts";
import type { Kind } from "./kind.ts";
import type { Parts } from "./module.ts";
import { typed } from "./narrowing.ts";
import { probe, withoutTaps } from "./probe.ts";
import type { ScriptModule } from "./script-agenda.ts";

/** Fused code repeats handlers, so it may weigh only this much beside the general step, which has each once. */
const FUSED_SHARE = 2;
const FUSED_ALLOWANCE = 100;

export class ScriptProgram {
  private readonly general: GeneralStep;
  private budget: number;

  constructor(private readonly module: ScriptModule) {
    module.agenda.enrol(module.plan);
    this.general = new GeneralStep(module);
    this.budget = module.options.lockStep ? 0 : this.general.weight * FUSED_SHARE + FUSED_ALLOWANCE;
  }

  parts(): Parts {
    const { module } = this;
    const { linker, agenda, plan, options } = module;
    const { now } = agenda;
    // In this order, the budget goes to what runs most often.
    const soloSteps = agenda.scheduled.map((atom) => this.soloStep(plan.of(atom)));
    const drivers = createDrivers(module, (task, port, isFrequent) =>
      this.input(task.instances, task.portsLike(port), isFrequent, ""),
    );
    const inlets = plan.network.inlets.map((port) => this.inlet(port));
    linker.run(agenda.declare(soloSteps, plan.network.atoms.length));
    const starts = plan.kinds.map((kind) =>
      kind.instances.forEach(new Handlers(module, kind).start(agenda.hold).text.trim()),
    );
    return {
      drivers,
      starts: `${starts.join("")} ${agenda.scan}();`,
      inlets,
      exports: `
        export function advance($limit) { while (${now} <= $limit) ${agenda.front}(); return ${now}; }
        ${options.lockStep ? this.halves() + this.inspection() : ""}
        ${options.slotOf ? probe(module) : ""}`,
    };
  }

  private halves(): string {
    const { now } = this.module.agenda;
    return `
      export function beginStep($time) { ${now} = $time; ${this.general.beginStep} }
      export function endStep() { ${this.general.endStep} return ${now}; }`;
  }

  private inspection(): string {
    const { plan, agenda } = this.module;
    const cases = plan.kinds.map((kind) => {
      if (kind.isTask) return "";
      const status = `return { phase: ${kind.phase}, state: ${kind.snapshot()}, due: ${agenda.timeOf(kind) ?? agenda.never} };`;
      if (!kind.isShared) return `if ($index === ${kind.index}) ${status}`;
      return `{ let ${INSTANCE} = [${kind.indexes.join(", ")}].indexOf($index);
        if (${INSTANCE} >= 0) { ${kind.instances.opening(status)}${status} } }`;
    });
    return `export function inspect($index) { ${cases.join("\n")} }`;
  }

  private soloStep(kind: Kind): string | undefined {
    // A streaming activity is started once.
    const recurs = kind.isTimed && !(kind.activity && "streaming" in kind.activity && kind.activity.streaming);
    // A sampled chip's readings have their own code, so this would serve only its failures and deadlines.
    const isSampler = kind.outputPhase !== undefined && kind.atom.tasks.filter(isTask).every(canTimeOut);
    const fused =
      recurs && !isSampler ? this.spend(fuseSoloStep(withoutTaps(this.module), kind, this.budget)) : undefined;
    return fused && this.module.linker.functionText("", "", fused);
  }

  private inlet(source: Port): string {
    const { linker, agenda, options } = this.module;
    const outside = new Instances(linker, 1);
    if (options.lockStep) return linker.hoist("inlet", "$value", this.deliveries(outside, [source]));
    const [parameters, unlessMore] = options.joinsInlets ? ["$value, $time, $more", "$more ||"] : ["$value, $time", ""];
    return linker.hoist(
      "inlet",
      parameters,
      `${agenda.now} = $time; ${this.input(outside, [source], false, unlessMore)}`,
    );
  }

  /** Only a periodic one is worth code of its own: taking any other input costs far more than its steps. */
  private input(senders: Instances, sources: readonly Port[], isFrequent: boolean, unlessMore: string): string {
    const { linker, agenda } = this.module;
    const source = sources[0]!;
    const value = isFrequent && !senders.areSeveral ? linker.lend(agenda.input, source) : undefined;
    const fused = value && this.spend(fuseInlet(this.module, source, value, this.budget));
    if (fused) return `${value} = ${typed(source.type, "$value", linker)}; ${fused}`;
    return `${this.deliveries(senders, sources)} ${unlessMore} ${agenda.step}();`;
  }

  private deliveries(senders: Instances, sources: readonly Port[]): string {
    const given = typed(sources[0]!.type, "$value", this.module.linker);
    return this.general.deliver(senders, sources, given).map(statement).join("");
  }

  private spend(fused: Fused | undefined): string | undefined {
    this.budget -= fused?.weight ?? 0;
    return fused?.text;
  }
}
