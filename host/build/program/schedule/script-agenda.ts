import type { Expression, Identifier, Statement } from "estree";
import { indexOfAtom, type Atom } from "../../../../runtime/network/network.ts";
import { stepLimit, ZERO_TIME_LOOP } from "../../../../runtime/realtime/faults.ts";
import { BuildError } from "../../language/build-error.ts";
import { arrayOf, expression, literal, objectOf, statements } from "../../language/tree.ts";
import type { Linker } from "../specialise/linker.ts";
import { Agenda, type Hold } from "./agenda.ts";
import type { Kind } from "./kind.ts";
import type { Module } from "./module.ts";
import { turnOrder } from "./order.ts";
import type { Plan } from "./plan.ts";

/** The scan passes every time to one native call, and Espruino allows it 256 arguments. */
const MAX_SCHEDULED = 250;

export type ScriptModule = Module<ScriptAgenda>;

/**
 * The agenda in script, which is a list of times. It also keeps a bound, before which only the
 * front atom is due, so that a step which schedules one atom ahead of the bound needs no scan.
 */
export class ScriptAgenda extends Agenda {
  readonly clearsOnTurn = false;
  readonly times: Identifier;
  /** Infinity, in a variable that the minifier cannot fold: a built-in is found only after every global. */
  readonly never: Identifier;
  /** The function that runs the next step. */
  readonly front: Identifier;
  readonly bound: Identifier;
  readonly scan: Identifier;
  /** The function that runs any step. */
  readonly step: Identifier;
  /** For each scheduled atom, the function that runs a step in which only it is due. */
  readonly soloSteps: Identifier;
  /** For the general step: each scheduled atom's turn, a place among them, and the receivers that wait. */
  readonly turns: Identifier;
  readonly cursor: Identifier;
  readonly queue: Identifier;
  /** The value that has entered the model. It is not a parameter, as some handlers are functions of their own. */
  readonly input: Identifier;
  readonly culprit: Identifier;
  readonly faultCode: Identifier;
  /** The atoms that are ever due, in the order of their turns. */
  scheduled: readonly Atom[] = [];
  private plan!: Plan;
  private readonly raise: Identifier;

  constructor(linker: Linker) {
    super(linker);
    this.times = linker.variable("times", undefined);
    this.front = linker.variable("front", undefined);
    this.bound = linker.variable("bound", 0);
    this.never = linker.variable("never", undefined);
    this.soloSteps = linker.variable("soloSteps", undefined);
    this.turns = linker.variable("turns", undefined);
    this.cursor = linker.variable("cursor", undefined);
    this.queue = linker.variable("queue", undefined);
    this.input = linker.variable("input", undefined);
    this.culprit = linker.variable("culprit", 0);
    this.faultCode = linker.variable("faultCode", -1);
    this.scan = linker.name("scan");
    this.step = linker.name("step");
    this.raise = linker.hoist(
      "raise",
      expression`function (atom, code) { ${this.culprit} = atom; ${this.faultCode} = code; throw new Error(); }`,
    );
  }

  /** Gives a place to each atom that is ever due. */
  enrol(plan: Plan): void {
    this.plan = plan;
    this.scheduled = plan.network.atoms.filter((atom) => plan.of(atom).isScheduled);
    if (this.scheduled.length > MAX_SCHEDULED) {
      throw new BuildError(
        `a board runs at most ${MAX_SCHEDULED} components and activities that schedule events, not ${this.scheduled.length}`,
      );
    }
    this.scheduled = turnOrder(plan, this.scheduled);
  }

  readonly hold: Hold = (kind, _due, time) => {
    const place = this.timeOf(kind);
    return place ? [expression`${place} = ${time}`] : [];
  };

  timeOf({ atoms, instances }: Kind): Expression | undefined {
    const places = atoms.map((atom) => this.scheduled.indexOf(atom));
    return places[0]! < 0 ? undefined : expression`${this.times}[${instances.nodeOf(places)}]`;
  }

  blame({ index }: Kind): Expression[] {
    return [expression`${this.culprit} = ${index}`];
  }

  fault({ index }: Kind, code: number): Expression {
    return expression`${this.raise}(${index}, ${code})`;
  }

  /** Ends a step that may have scheduled only `atom`. */
  promote(atom: Kind, mayBeDueNow: boolean): Statement[] {
    const { now, bound, front, scan } = this;
    const time = this.timeOf(atom)!;
    const isAhead = expression`(${now} = ${time}) < ${bound}`;
    const isFront = mayBeDueNow ? expression`${time} > ${now} && ${isAhead}` : isAhead;
    return statements`${isFront} ? ${front} = ${this.soloStep(literal(this.scheduled.indexOf(atom.atom)))} : ${scan}()`;
  }

  /** Declares the scan, and returns the statements that set the agenda up. */
  declare(fused: readonly (Expression | undefined)[], atomCount: number): Statement[] {
    const { linker, now, times, never, bound, front, scheduled } = this;
    const index = linker.temporary(0);
    const earliest = expression`Math.min.apply(0, ${times})`;
    linker.declareFunction(
      this.scan,
      expression`function () {
        ${index} = ${times}.indexOf(${now} = ${earliest});
        ${times}[${index}] = ${never};
        ${front} = (${bound} = ${earliest}) > ${now} ? ${this.soloStep(index)} : ${this.step};
        ${times}[${index}] = ${now};
        ${this.loopGuard(index, atomCount)}
      }`,
    );
    const soloSteps = this.plan.sharesCode
      ? objectOf(fused.flatMap((step, place) => (step ? [[place, step] as const] : [])))
      : arrayOf(fused.map((step) => step ?? this.step));
    return statements`
      ${times} = new Array(${Math.max(scheduled.length, 1)}).fill(Infinity);
      ${never} = ${times}[0];
      ${this.soloSteps} = ${soloSteps};`;
  }

  /** Atoms that share their code have no step of their own, and an entry for each would take RAM. */
  private soloStep(place: Expression): Expression {
    const own = expression`${this.soloSteps}[${place}]`;
    return this.plan.sharesCode ? expression`${own} || ${this.step}` : own;
  }

  private loopGuard(index: Expression, atomCount: number): Statement[] {
    const { linker, now, never, scheduled, plan } = this;
    if (!plan.kinds.some(({ usage }) => usage.due.has("now"))) return [];
    const instant = linker.variable("instant", -1);
    const steps = linker.variable("steps", 0);
    const atoms = scheduled.map((atom) => literal(indexOfAtom(plan.network, atom)));
    return statements`
      if (${now} !== ${instant} || ${now} === ${never}) { ${instant} = ${now}; ${steps} = 0; }
      else if (++${steps} >= ${stepLimit(atomCount)}) ${this.raise}([${atoms}][${index}], ${ZERO_TIME_LOOP});`;
  }
}
