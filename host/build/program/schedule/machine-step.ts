import type { Expression, Identifier, Statement } from "estree";
import { indexOfAtom, type Atom, type Port } from "../../../../runtime/network/network.ts";
import { asStatements, directive, expression, literal, statements } from "../../language/tree.ts";
import { beforeStep } from "../options.ts";
import type { Hole } from "../shapes.ts";
import { Instances } from "../specialise/instances.ts";
import { INSTANCE } from "../specialise/values.ts";
import { isNativeType } from "./families.ts";
import type { Kind } from "./kind.ts";
import type { MachineAgenda } from "./machine-agenda.ts";
import type { Module } from "./module.ts";
import { sampleOf } from "./narrowing.ts";
import { HAS_INPUT, MESSAGE, Step } from "./step.ts";

/** Where script sends messages of one type into machine code. */
interface Gate {
  readonly name: Identifier;
  /** A port is known by its place here. */
  readonly sources: Port[];
}

/** The step for machine code, in which each piece of code exists once and every receiver is queued. */
export class MachineStep extends Step<MachineAgenda> {
  private readonly gates = new Map<string, Gate>();
  private readonly kindNumbers: Expression;
  private readonly instanceNumbers: Expression;

  constructor(module: Module<MachineAgenda>) {
    super(module);
    const { linker, agenda, plan, options } = module;
    const { atoms } = plan.network;
    const table = (numberOf: (atom: Atom) => number): Expression =>
      linker.link((atoms.length <= 256 ? Uint8Array : Uint16Array).from(atoms.map(numberOf)));
    this.kindNumbers = table((atom) => plan.kinds.indexOf(plan.of(atom)));
    this.instanceNumbers = table((atom) => plan.of(atom).atoms.indexOf(atom));
    const turn = this.dispatch("turn", (kind) =>
      kind.isScheduled ? [...this.sending(kind), ...this.ending(kind)] : [],
    );
    const reception = this.dispatch("reception", (kind) =>
      plan.fedInputs(kind).length > 0 ? this.reception(kind) : [],
    );
    linker.declareFunction(agenda.callbacks.takeTurn, expression`function ($atom) { ${turn} }`);
    linker.declareFunction(agenda.callbacks.receive, expression`function ($atom) { ${reception} }`);
    linker.declareFunction(agenda.callbacks.beginStep, expression`function () { ${beforeStep(options)} }`);
  }

  /** An expression that runs, for the atom `$atom`, whatever statements its kind has for a purpose. */
  dispatch(purpose: string, write: (kind: Kind) => readonly Statement[]): Expression {
    const { linker } = this.module;
    return this.choose(purpose, (kind) => {
      const body = write(kind);
      if (body.length === 0) return linker.hoist("idle", expression`function (${INSTANCE}) {}`);
      const scoped = kind.instances.scoped(body, kind.directive);
      return linker.hoist(`${kind.atom.name}_${purpose}`, expression`function (${INSTANCE}) { ${scoped} }`);
    });
  }

  /** The same with a function for each kind, which takes the instance's number. */
  choose(purpose: string, functionOf: (kind: Kind) => Identifier): Expression {
    const { linker, plan } = this.module;
    const functions = linker.list(purpose, plan.kinds.map(functionOf));
    return expression`${functions}[${this.kindNumbers}[$atom]](${this.instanceNumbers}[$atom])`;
  }

  /**
   * The expressions by which script sends a message from the present instance's port.
   *
   * @param endsStep An expression that is true if the message is the last input of a step.
   */
  enter(senders: Instances, sources: readonly Port[], value: Expression, endsStep?: Expression): Expression[] {
    const { type } = sources[0]!;
    if (!isNativeType(type)) {
      const endInput = (): Expression =>
        this.module.linker.hoist("endInput", expression`function () { "native"; ${this.inputStep()} }`);
      const ending = endsStep ? [expression`${endsStep} && ${endInput()}()`] : [];
      return [...this.deliver(senders, sources, value), ...ending];
    }
    const key = sampleOf(type, true);
    if (!this.gates.has(key)) this.gates.set(key, { name: this.module.linker.name("enter"), sources: [] });
    const gate = this.gates.get(key)!;
    if (!gate.sources.includes(sources[0]!)) gate.sources.push(...sources);
    const source = senders.nodeOf(sources.map((port) => gate.sources.indexOf(port)));
    return [expression`${gate.name}(${source}, ${value}, ${endsStep ?? literal(false)})`];
  }

  /** Once all the script has been written. */
  declareGates(): void {
    const { linker } = this.module;
    for (const [sample, { name, sources }] of this.gates) {
      const senders = new Instances(linker, sources.length, true);
      const routes = senders.declare("routes", [MESSAGE], asStatements(this.deliver(senders, sources, MESSAGE)));
      linker.declareFunction(
        name,
        expression`function ($source, ${MESSAGE}, $endsStep) {
          ${directive(`native Number(), ${sample}, Boolean()`)};
          ${routes}(${senders.arguments([MESSAGE], expression`$source | 0`)});
          if ($endsStep) { ${this.inputStep()} }
        }`,
      );
      senders.declareRecords();
    }
  }

  /** An input has an instant of its own, in which no atom is imminent. */
  inputStep(): Statement[] {
    const { agenda } = this.module;
    return statements`${agenda.callbacks.beginStep}(); ${agenda.link("endStep")}();`;
  }

  protected override send(kind: Kind, port: Port, message: Expression, isRepeated: boolean): Expression[] {
    if (kind.instances.isNative) return super.send(kind, port, message, isRepeated);
    return this.enter(kind.instances, kind.portsLike(port), message);
  }

  protected put(input: Port, value: Expression, hole: Hole, senders: Instances): Expression[] {
    const { plan, agenda } = this.module;
    const receiver = plan.of(input.owner);
    if (receiver.instances.isNative) {
      const arrive = (first: Port): Expression[] => [
        ...this.keep(first, MESSAGE),
        ...this.enqueue(receiver, HAS_INPUT),
      ];
      return [this.putThrough(input, value, hole, arrive)];
    }
    // The sender queues it, so that script need not call back.
    return [
      this.putThrough(input, value, hole, (first) => [
        ...this.keep(first, MESSAGE),
        ...this.marking(receiver, HAS_INPUT),
      ]),
      agenda.enqueue(hole(indexOfAtom(plan.network, input.owner as Atom)), senders.isNative),
    ];
  }

  protected mark(kind: Kind): Expression | undefined {
    return this.awaitsInput(kind) ? kind.variable("mark") : undefined;
  }

  protected enqueue(kind: Kind, reason: number): Expression[] {
    const queueing = this.module.agenda.enqueue(kind.index, kind.instances.isNative);
    return [...this.marking(kind, reason), queueing];
  }

  private marking(kind: Kind, reason: number): Expression[] {
    const mark = this.mark(kind);
    return mark ? [expression`${mark} |= ${reason}`] : [];
  }
}
