// The module's own functions where it runs as script.
import type { Expression, Statement } from "estree";
import { isTask, type Port } from "../../../../runtime/network/network.ts";
import { canTimeOut } from "../../../contracts/taps.ts";
import { asStatements, expression, literal, statement, statements } from "../../language/tree.ts";
import { Instances } from "../specialise/instances.ts";
import { INSTANCE } from "../specialise/values.ts";
import { createDrivers } from "./activities.ts";
import { fuseInlet, fuseSoloStep, type Fused } from "./fused-step.ts";
import { GeneralStep } from "./general-step.ts";
import { Handlers } from "./handlers.ts";
import type { Kind } from "./kind.ts";
import type { Parts } from "./module.ts";
import { typed } from "./narrowing.ts";
import { probe, withoutTaps } from "./probe.ts";
import type { ScriptModule } from "./script-agenda.ts";
import { GIVEN } from "./step.ts";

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
      this.outcome(task.instances, task.portsLike(port), isFrequent),
    );
    const inlets = plan.network.inlets.map((port) => this.inlet(port));
    linker.run(agenda.declare(soloSteps, plan.network.atoms.length));
    const starts = plan.kinds.flatMap((kind) =>
      kind.instances.forEach(new Handlers(module, kind).start(agenda.hold).body),
    );
    return {
      drivers,
      starts: statements`${starts}; ${agenda.scan}();`,
      inlets,
      exports: statements`
        export function advance($limit) { while (${now} <= $limit) ${agenda.front}(); return ${now}; }
        ${options.lockStep ? [...this.halves(), this.inspection()] : []};
        ${options.slotOf ? probe(module) : []};`,
    };
  }

  private halves(): Statement[] {
    const { now } = this.module.agenda;
    return statements`
      export function beginStep($time) { ${now} = $time; ${this.general.beginStep} }
      export function endStep() { ${this.general.endStep}; return ${now}; }`;
  }

  private inspection(): Statement {
    const { plan, agenda } = this.module;
    const cases = plan.kinds.flatMap((kind) => {
      if (kind.isTask) return [];
      const status = statements`return { phase: ${kind.phase}, state: ${kind.snapshot()}, due: ${agenda.timeOf(kind) ?? agenda.never} }`;
      if (!kind.isShared) return statement`if ($index === ${kind.index}) ${status}`;
      return statement`{
        let ${INSTANCE} = [${kind.indexes.map(literal)}].indexOf($index);
        if (${INSTANCE} >= 0) { ${kind.instances.scoped(status)} }
      }`;
    });
    return statement`export function inspect($index) { ${cases} }`;
  }

  private soloStep(kind: Kind): Expression | undefined {
    // A streaming activity is started once.
    const recurs = kind.isTimed && !(kind.activity && "streaming" in kind.activity && kind.activity.streaming);
    // A sampled chip's readings have their own code, so this would serve only its failures and deadlines.
    const isSampler = kind.outputPhase !== undefined && kind.atom.tasks.filter(isTask).every(canTimeOut);
    const fused =
      recurs && !isSampler ? this.spend(fuseSoloStep(withoutTaps(this.module), kind, this.budget)) : undefined;
    return fused && expression`function () { ${fused} }`;
  }

  private inlet(source: Port): Expression {
    const { linker, agenda, options } = this.module;
    const deliveries = this.deliveries(new Instances(linker, 1), [source]);
    if (options.lockStep) return linker.hoist("inlet", expression`function (${GIVEN}) { ${deliveries} }`);
    const body = statements`${agenda.now} = $time; ${deliveries}`;
    return linker.hoist(
      "inlet",
      options.joinsInlets
        ? expression`function (${GIVEN}, $time, $more) { ${body}; $more || ${agenda.step}(); }`
        : expression`function (${GIVEN}, $time) { ${body}; ${agenda.step}(); }`,
    );
  }

  /** Only a periodic one is worth code of its own: taking any other input costs far more than its steps. */
  private outcome(senders: Instances, sources: readonly Port[], isFrequent: boolean): Statement[] {
    const { linker, agenda } = this.module;
    const source = sources[0]!;
    const value = isFrequent && !senders.areSeveral ? linker.lend(agenda.input, source) : undefined;
    const fused = value && this.spend(fuseInlet(this.module, source, value, this.budget));
    if (fused) return statements`${value} = ${typed(source.type, GIVEN, linker)}; ${fused}`;
    return statements`${this.deliveries(senders, sources)}; ${agenda.step}();`;
  }

  private deliveries(senders: Instances, sources: readonly Port[]): Statement[] {
    return asStatements(this.general.deliver(senders, sources, typed(sources[0]!.type, GIVEN, this.module.linker)));
  }

  private spend(fused: Fused | undefined): Statement[] | undefined {
    this.budget -= fused?.weight ?? 0;
    return fused?.body;
  }
}
