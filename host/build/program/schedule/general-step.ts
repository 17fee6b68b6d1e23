import type { Expression, Identifier, Statement } from "estree";
import type { Atom, Port } from "../../../../runtime/network/network.ts";
import { tunableOf } from "../../../../runtime/network/tuner.ts";
import { asStatements, expression, memberOf, statements, weigh } from "../../language/tree.ts";
import { beforeStep } from "../options.ts";
import type { Hole } from "../shapes.ts";
import { INSTANCE } from "../specialise/values.ts";
import { bagsOf, directOutput, ifSent, route, sendsDirectly, type Arrivals } from "./firing.ts";
import { Handlers } from "./handlers.ts";
import type { Kind } from "./kind.ts";
import { typedIndex } from "./narrowing.ts";
import type { ScriptAgenda, ScriptModule } from "./script-agenda.ts";
import { HAS_INPUT, MESSAGE, Step } from "./step.ts";

/** The step in script. Where a receiver can hear from no other, its transition is pasted into the sender's turn. */
export class GeneralStep extends Step<ScriptAgenda> {
  /** The statements that give the imminent atoms their turns. */
  readonly beginStep: Statement[];
  /** The statements that run the queued receivers and find the next step. */
  readonly endStep: Statement[];
  /** Roughly how much code it takes. */
  weight = 0;
  private readonly receptions = new Map<Kind, Identifier>();

  constructor(module: ScriptModule) {
    super(module);
    const { linker, agenda, options, plan } = module;
    const { cursor, turns, queue, scheduled } = agenda;
    const kinds = [...new Set(scheduled.map((atom) => plan.of(atom)))];
    linker.run(statements`${queue} = []; ${turns} = [${kinds.map((kind) => this.turn(kind))}];`);
    const atCursor = (numberOf: (atom: Atom) => number): Expression =>
      expression`${linker.link(Uint8Array.from(scheduled.map(numberOf)))}[${cursor}]`;
    const turn = kinds.some(({ isShared }) => isShared)
      ? expression`${turns}[${atCursor((atom) => kinds.indexOf(plan.of(atom)))}](
          ${typedIndex(
            atCursor((atom) => plan.of(atom).atoms.indexOf(atom)),
            linker,
          )})`
      : expression`${turns}[${cursor}]()`;
    this.beginStep = statements`
      ${beforeStep(options)};
      for (${cursor} = -1; (${cursor} = ${agenda.times}.indexOf(${agenda.now}, ${cursor} + 1)) >= 0; ) ${turn};`;
    this.endStep = statements`while (${cursor} = ${queue}.pop()) ${cursor}(); ${agenda.scan}();`;
    linker.declareFunction(agenda.step, expression`function () { ${this.beginStep}; ${this.endStep} }`);
  }

  /** A kind's turn, as a function expression: a name would lengthen every search for a variable. */
  private turn(kind: Kind): Expression {
    const { module } = this;
    const direct = sendsDirectly(module, kind) ? directOutput(module, kind) : undefined;
    const sending = direct
      ? [...direct.body, ...route(module, direct.sent, (receiver, arrivals) => this.receive(kind, receiver, arrivals))]
      : this.sending(kind);
    const body = this.weighed([...sending, ...this.ending(kind)]);
    return expression`function (${kind.instances.arguments()}) { ${kind.instances.scoped(body)} }`;
  }

  private receive(sender: Kind, receiver: Kind, arrivals: Arrivals): readonly Statement[] {
    const { module } = this;
    const { plan } = module;
    const { scheduled, hold } = module.agenda;
    const hearsNoOther = plan.fedInputs(receiver).every((input) => arrivals.has(input) && plan.capacityOf(input) === 1);
    const affected = [receiver.atom, ...receiver.atom.tasks];
    const hasHadTurn = affected.every((atom) => scheduled.indexOf(atom) < scheduled.indexOf(sender.atom));
    if (hearsNoOther && hasHadTurn && !this.awaitsInput(receiver)) {
      return ifSent([...arrivals.values()], new Handlers(module, receiver).external(hold, bagsOf(arrivals)).body);
    }
    return [...arrivals].flatMap(([input, sent]) => ifSent([sent], asStatements(this.arrive(input, sent.value))));
  }

  protected put(input: Port, value: Expression, hole: Hole): Expression[] {
    if (!this.module.plan.of(input.owner).isShared) return this.arrive(input, value);
    return [this.putThrough(input, value, hole, (first) => this.arrive(first, MESSAGE))];
  }

  private arrive(input: Port, value: Expression): Expression[] {
    return [...this.keep(input, value), ...this.enqueue(this.module.plan.of(input.owner), HAS_INPUT)];
  }

  /** There is none if nothing could queue the atom twice. */
  protected mark(kind: Kind): Expression | undefined {
    const { plan } = this.module;
    const messages = plan.fedInputs(kind).reduce((sum, input) => sum + plan.capacityOf(input), 0);
    return messages > 1 || this.awaitsInput(kind) ? kind.variable("mark") : undefined;
  }

  protected enqueue(kind: Kind, reason: number): Expression[] {
    const mark = this.mark(kind);
    // Only in lock-step can a tuning share its step. As on the kernel, it holds from the next, so it runs last.
    const end = this.module.options.lockStep && tunableOf(kind.atom) ? "unshift" : "push";
    const push = expression`${memberOf(this.module.agenda.queue, end)}(${kind.instances.arguments([this.receiver(kind)])})`;
    if (!mark) return [push];
    if (!this.awaitsInput(kind)) return [expression`${mark}++ || ${push}`];
    return [expression`${mark} || ${push}`, expression`${mark} |= ${reason}`];
  }

  /** The function that stands for an atom in the queue. One that is shared finds its instance's number there. */
  private receiver(kind: Kind): Identifier {
    const { linker, agenda } = this.module;
    if (!this.receptions.has(kind)) {
      const body = this.weighed(this.reception(kind));
      const number = kind.isShared
        ? statements`let ${INSTANCE} = ${typedIndex(expression`${agenda.queue}.pop()`, linker)}`
        : [];
      const reception = expression`function () { ${number}; ${kind.instances.scoped(body)} }`;
      this.receptions.set(kind, linker.hoist(`${kind.atom.name}_reception`, reception));
    }
    return this.receptions.get(kind)!;
  }

  private weighed(body: Statement[]): Statement[] {
    this.weight += weigh(body);
    return body;
  }
}
