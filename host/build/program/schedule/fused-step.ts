// Most instants start with one atom or one input, and what follows is known from the couplings. Such an
// instant is written out as straight-line code: no bags, no marks, and no scan between its steps.
// Wherever two steps could interfere, the code stops, and leaves the rest to the general step.
import type { Expression, Statement } from "estree";
import type { Atom, Port } from "../../../../runtime/network/network.ts";
import { asStatements, expression, joined, statements, weigh } from "../../language/tree.ts";
import { beforeStep } from "../options.ts";
import type { Pasted } from "../specialise/rewrite.ts";
import type { Due, Effects } from "../specialise/values.ts";
import { bagsOf, directOutput, ifSent, isCertain, isDirect, route, sendsDirectly, type Sent } from "./firing.ts";
import { graftAtLast } from "./grafting.ts";
import { Handlers } from "./handlers.ts";
import { NO_HOLD, type Hold } from "./agenda.ts";
import type { ScriptModule } from "./script-agenda.ts";
import type { Kind } from "./kind.ts";

/** What is known of an atom at one point of the code. */
interface Outlook {
  /** "unchanged" is whatever it was before this instant, which is not now. */
  readonly due: ReadonlySet<Due | "unchanged">;
  /** It is certainly due now, and since the code knows that, the board has not recorded it. */
  readonly implied?: boolean;
}

export interface Fused {
  readonly body: Statement[];
  /** With the functions that were split from it. */
  readonly weight: number;
}

/** Espruino reads every token of a branch that it skips, so past this weight a call is cheaper. */
const LONGEST_SKIP = 100;

const UNCHANGED: Outlook = { due: new Set(["unchanged"]) };
const IMPLIED: Outlook = { due: new Set(["now"]), implied: true };

/** The body of a function for an instant in which only `atom` is due, unless it would weigh more than `budget`. */
export function fuseSoloStep(module: ScriptModule, atom: Kind, budget: number): Fused | undefined {
  const instant = new Instant(module, budget);
  if (!instant.canRunInTurn([atom])) return undefined;
  const fused = instant.fromAtom(atom);
  // Others that the instant only sometimes schedules need not cost a scan every time.
  return fused && instant.seldomSchedulesOthers(atom) ? new Instant(module, budget, atom).fromAtom(atom) : fused;
}

/** The same for an instant that starts with `value` on `source`. */
export function fuseInlet(module: ScriptModule, source: Port, value: Expression, budget: number): Fused | undefined {
  return isDirect(module, [source]) ? new Instant(module, budget).fromInlet(source, value) : undefined;
}

class Instant {
  private outlooks = new Map<Kind, Outlook>();
  private readonly fired = new Set<Kind>();
  /** Atoms whose latest handler has one place that schedules them, which runs once at most. */
  private readonly heldOnce = new Set<Kind>();
  private weight = 0;
  private splitWeight = 0;
  private branchDepth = 0;

  constructor(
    private readonly module: ScriptModule,
    private readonly budget: number,
    /** The atom that is expected to be the only one scheduled. Scheduling another spoils the agenda's bound. */
    private readonly usual?: Kind,
  ) {}

  seldomSchedulesOthers(atom: Kind): boolean {
    const others = this.scheduled().filter(([other]) => other !== atom);
    return (
      this.outlook(atom).due.has("later") && others.length > 0 && others.every(([, { due }]) => due.has("unchanged"))
    );
  }

  fromAtom(atom: Kind): Fused | undefined {
    this.outlooks.set(atom, IMPLIED);
    const body = this.steps([]);
    const { agenda } = this.module;
    const [only, ...others] = this.scheduled().filter(([other]) => other === (this.usual ?? other));
    const canPromote = only && others.length === 0 && only[1].due.has("later");
    return this.within([
      ...body,
      ...(canPromote ? agenda.promote(only[0], only[1].due.has("now")) : statements`${agenda.scan}()`),
    ]);
  }

  fromInlet(source: Port, value: Expression): Fused | undefined {
    const body = this.steps([...this.announce(), ...this.route(new Map([[source, { value }]]), true)]);
    return this.within(statements`${body}; ${this.module.agenda.scan}();`);
  }

  /** Whether one step of these atoms equals running them one after another, each with its receivers. */
  canRunInTurn(atoms: readonly Kind[]): boolean {
    const { module } = this;
    const { plan } = module;
    const touched = new Set<Atom>();
    return atoms.every((sender) => {
      const inputs = [...sender.usage.sends.keys()].flatMap((port) => plan.receivers(port));
      const receivers = inputs.map(({ owner }) => plan.of(owner));
      const changed = [sender, ...receivers].map(({ atom }) => atom);
      const interferes = changed.some((atom) => touched.has(atom)) || receivers.some((atom) => atoms.includes(atom));
      for (const atom of changed) for (const part of [atom, ...atom.tasks]) touched.add(part);
      return !interferes && sendsDirectly(module, sender);
    });
  }

  private scheduled(): [Kind, Outlook][] {
    return [...this.outlooks].filter(([, { due }]) => due.has("now") || due.has("later"));
  }

  /** The expressions that give an atom its time in the agenda. */
  private enter(atom: Kind, time: Expression): Expression[] {
    const { agenda } = this.module;
    const isUnusual = this.usual !== undefined && atom !== this.usual && time !== agenda.never;
    return [...(isUnusual ? [expression`${agenda.bound} = 0`] : []), expression`${agenda.timeOf(atom)!} = ${time}`];
  }

  private within(body: Statement[]): Fused | undefined {
    const weight = weigh(body) + this.splitWeight;
    return weight <= this.budget ? { body, weight } : undefined;
  }

  private outlook(atom: Kind): Outlook {
    return this.outlooks.get(atom) ?? UNCHANGED;
  }

  /** Adds the rest of the instant to the step before it. */
  private steps(before: Statement[]): Statement[] {
    const due = this.module.plan.kinds
      .filter((atom) => this.outlook(atom).due.has("now"))
      .sort((a, b) => Number(b.isTask) - Number(a.isTask));
    if (due.length === 0) return before;
    if (this.weight > this.budget || due.some((atom) => this.fired.has(atom)) || !this.canRunInTurn(due)) {
      return [...before, ...due.flatMap((atom) => this.record(atom))];
    }
    const [only] = due;
    if (due.length === 1 && !this.outlook(only!).implied) return this.stepsIfDue(only!, before);
    const guards = due.map((atom) => this.guard(atom));
    const announcement = this.announce();
    const mayBeSkipped = announcement.length > 0 && guards.every((guard) => guard !== undefined);
    const opening = mayBeSkipped ? statements`if (${joined("||", guards)}) { ${announcement} }` : announcement;
    const turns = due.flatMap((atom, index) => {
      const guard = guards[index];
      return guard ? statements`if (${guard}) { ${this.splitOff(this.fire(atom, false))} }` : this.fire(atom, true);
    });
    return this.steps([...before, ...opening, ...turns]);
  }

  /** Everything that follows hangs on this one atom, so inside its guard it is certain. */
  private stepsIfDue(atom: Kind, before: Statement[]): Statement[] {
    const skipped = new Map(this.outlooks).set(atom, { due: without(this.outlook(atom).due, "now") });
    const guard = this.guard(atom)!;
    // If the step before ends by raising the flag, the rest can stand in its place.
    const graft = this.heldOnce.has(atom) && !atom.isTimed ? graftAtLast(before, guard) : undefined;
    if (graft) this.outlooks.set(atom, IMPLIED);
    const rest = this.branch(() => this.steps([...this.announce(), ...this.fire(atom, true)]));
    for (const [other, { due }] of this.outlooks)
      this.outlooks.set(other, { due: new Set([...due, ...(skipped.get(other) ?? UNCHANGED).due]) });
    return graft ? graft(rest) : statements`${before}; if (${guard}) { ${rest} }`;
  }

  /** Steps that may not happen. The first such branch is the one most often skipped, so it is split off if it is long. */
  private branch(generate: () => Statement[]): Statement[] {
    this.branchDepth++;
    const body = generate();
    return --this.branchDepth > 0 ? body : this.splitOff(body);
  }

  private splitOff(body: Statement[]): Statement[] {
    const weight = weigh(body);
    if (weight <= LONGEST_SKIP) return body;
    this.splitWeight += weight;
    return statements`${this.module.linker.hoist("reaction", expression`function () { ${body} }`)}()`;
  }

  private announce(): Statement[] {
    return beforeStep(this.module.options);
  }

  /** An atom that only reacts is due by a flag, which is cheaper than its place in the agenda. */
  private guard(atom: Kind): Expression | undefined {
    const { agenda } = this.module;
    if (this.outlook(atom).implied) return undefined;
    return atom.isTimed ? expression`${agenda.timeOf(atom)!} === ${agenda.now}` : atom.variable("flag");
  }

  /** Tells the agenda that an atom is due now, if it is. */
  private record(atom: Kind): Statement[] {
    const { agenda } = this.module;
    const guard = this.guard(atom);
    const recording = asStatements(this.enter(atom, agenda.now));
    return !guard ? recording : atom.isTimed ? [] : statements`if (${guard}) { ${guard} = 0; ${recording} }`;
  }

  /** An atom's output, its receivers' external transitions, and its internal one. */
  private fire(atom: Kind, certain: boolean): Statement[] {
    const flag = atom.isTimed ? undefined : this.guard(atom);
    this.fired.add(atom);
    this.outlooks.set(atom, { due: without(this.outlook(atom).due, "now") });
    const { body: output, sent } = directOutput(this.module, atom);
    const internal = (hold: Hold): Pasted => new Handlers(this.module, atom).internal(hold);
    // A task's transition must precede its owner's, and one that changes state must follow the messages.
    const transitions =
      atom.isTask || !internal(NO_HOLD).effects.assigns
        ? [...this.transition(internal, certain), ...this.route(sent, certain)]
        : [...this.route(sent, certain), ...this.transition(internal, certain)];
    const body = [...(flag ? statements`${flag} = 0` : []), ...output, ...transitions];
    this.weight += weigh(body);
    return body;
  }

  private route(sent: ReadonlyMap<Port, Sent>, certain: boolean): readonly Statement[] {
    return route(this.module, sent, (receiver, arrivals) => {
      const messages = [...arrivals.values()];
      const external = (hold: Hold): Pasted => new Handlers(this.module, receiver).external(hold, bagsOf(arrivals));
      return ifSent(messages, this.transition(external, certain && isCertain(messages)));
    });
  }

  /** A handler is rewritten twice: first to learn how it leaves each atom, so that no needless record is made. */
  private transition(paste: (hold: Hold) => Pasted, certain: boolean): readonly Statement[] {
    const { agenda, plan } = this.module;
    const { holds } = paste(NO_HOLD).effects;
    this.foresee(holds, certain);
    const holdsNow = new Set(holds.filter(({ due }) => due.includes("now")).map(({ atom }) => plan.of(atom)));
    return paste((atom, due, time) => {
      const place = agenda.timeOf(atom);
      if (!place || this.outlook(atom).implied) return [];
      if (atom.isTimed) return this.enter(atom, time);
      return holdsNow.has(atom) ? [expression`${atom.variable("flag")} = ${Number(due.includes("now"))}`] : [];
    }).body;
  }

  private foresee(holds: Effects["holds"], certain: boolean): void {
    const { plan } = this.module;
    for (const { atom, due, site } of holds) {
      const earlier = certain && site.certain ? [] : this.outlook(plan.of(atom)).due;
      const outcomes = new Set([...earlier, ...due]);
      if (!site.repeated && holds.filter((held) => held.atom === atom).length === 1) this.heldOnce.add(plan.of(atom));
      else this.heldOnce.delete(plan.of(atom));
      const isSure = certain && holds.some((held) => held.atom === atom && held.site.certain);
      this.outlooks.set(plan.of(atom), {
        due: outcomes,
        implied: isSure && outcomes.size === 1 && outcomes.has("now"),
      });
    }
  }
}

function without<Item>(items: ReadonlySet<Item>, removed: Item): Set<Item> {
  return new Set([...items].filter((item) => item !== removed));
}
