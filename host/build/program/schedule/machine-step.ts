import { indexOfAtom, type Atom, type Port } from "../../../../runtime/network/network.ts";
import type { Hole } from "../shapes.ts";
import { literal } from "../source-text.ts";
import { Instances } from "../specialise/instances.ts";
import { INSTANCE } from "../specialise/values.ts";
import { isNativeType } from "./families.ts";
import { statement } from "./handlers.ts";
import type { Kind } from "./kind.ts";
import type { MachineAgenda } from "./machine-agenda.ts";
import type { Module } from "./module.ts";
import { sampleOf } from "./narrowing.ts";
import { HAS_INPUT, MESSAGE, Step } from "./step.ts";

/** Where script sends messages of one type into machine code. */
interface Gate {
  readonly name: string;
  /** A port is known by its place here. */
  readonly sources: Port[];
}

/** The step for machine code, in which each piece of code exists once and every receiver is queued. */
export class MachineStep extends Step<MachineAgenda> {
  private readonly gates = new Map<string, Gate>();
  private readonly kindNumbers: string;
  private readonly instanceNumbers: string;

  constructor(module: Module<MachineAgenda>) {
    super(module);
    const { linker, agenda, plan, options } = module;
    const { atoms } = plan.network;
    const table = (numberOf: (atom: Atom) => number): string =>
      linker.link((atoms.length <= 256 ? Uint8Array : Uint16Array).from(atoms.map(numberOf)));
    this.kindNumbers = table((atom) => plan.kinds.indexOf(plan.of(atom)));
    this.instanceNumbers = table((atom) => plan.of(atom).atoms.indexOf(atom));
    const turn = this.dispatch("turn", (kind) => kind.isScheduled && this.sending(kind) + this.ending(kind));
    const reception = this.dispatch("reception", (kind) => plan.fedInputs(kind).length > 0 && this.reception(kind));
    linker.declareFunction(agenda.callbacks.takeTurn, "$atom", `${turn};`);
    linker.declareFunction(agenda.callbacks.receive, "$atom", `${reception};`);
    linker.declareFunction(agenda.callbacks.beginStep, "", options.beforeStep ?? "");
  }

  /** An expression that runs, for the atom `$atom`, whatever statements its kind has for a purpose. */
  dispatch(purpose: string, write: (kind: Kind) => string | false): string {
    const { linker } = this.module;
    return this.choose(purpose, (kind) => {
      const body = write(kind);
      if (!body) return linker.hoist("idle", INSTANCE, "");
      return linker.hoist(
        `${kind.atom.name}_${purpose}`,
        INSTANCE,
        kind.instances.opening(body, kind.directive) + body,
      );
    });
  }

  /** The same with a function for each kind, which takes the instance's number. */
  choose(purpose: string, functionOf: (kind: Kind) => string): string {
    const { linker, plan } = this.module;
    const functions = linker.list(purpose, plan.kinds.map(functionOf));
    return `${functions}[${this.kindNumbers}[$atom]](${this.instanceNumbers}[$atom])`;
  }

  /**
   * The expressions by which script sends a message from the present instance's port.
   *
   * @param endsStep An expression that is true if the message is the last input of a step.
   */
  enter(senders: Instances, sources: readonly Port[], value: string, endsStep?: string): string[] {
    const { type } = sources[0]!;
    if (!isNativeType(type)) {
      const ending =
        endsStep && `${endsStep} && ${this.module.linker.hoist("endInput", "", `"native"; ${this.inputStep()}`)}()`;
      return [...this.deliver(senders, sources, value), ending ?? ""];
    }
    const key = sampleOf(type, true);
    if (!this.gates.has(key)) this.gates.set(key, { name: this.module.linker.name("enter"), sources: [] });
    const gate = this.gates.get(key)!;
    if (!gate.sources.includes(sources[0]!)) gate.sources.push(...sources);
    const source = senders.textOf(sources.map((port) => gate.sources.indexOf(port)));
    return [`${gate.name}(${source}, ${value}, ${endsStep ?? "false"})`];
  }

  /** Once all the script has been written. */
  declareGates(): void {
    const { linker } = this.module;
    for (const [sample, { name, sources }] of this.gates) {
      const senders = new Instances(linker, sources.length, true);
      const body = this.deliver(senders, sources, MESSAGE).map(statement).join("");
      const route = `${senders.declare("routes", [MESSAGE], body)}(${senders.arguments([MESSAGE], "$source | 0")});`;
      const directive = literal(`native Number(), ${sample}, Boolean()`);
      linker.declareFunction(
        name,
        `$source, ${MESSAGE}, $endsStep`,
        `${directive}; ${route} if ($endsStep) { ${this.inputStep()} }`,
      );
      senders.declareRecords();
    }
  }

  /** An input has an instant of its own, in which no atom is imminent. */
  private inputStep(): string {
    const { agenda } = this.module;
    return `${agenda.callbacks.beginStep}(); ${agenda.link("endStep")}();`;
  }

  protected override send(kind: Kind, port: Port, message: string, isRepeated: boolean): string[] {
    if (kind.instances.isNative) return super.send(kind, port, message, isRepeated);
    return this.enter(kind.instances, kind.portsLike(port), message);
  }

  protected put(input: Port, value: string, hole: Hole, senders: Instances): string[] {
    const { plan, agenda } = this.module;
    const receiver = plan.of(input.owner);
    if (receiver.instances.isNative) {
      const arrive = (first: Port): string[] => [...this.keep(first, MESSAGE), this.enqueue(receiver, HAS_INPUT)];
      return [this.putThrough(input, value, hole, arrive)];
    }
    // The sender queues it, so that script need not call back.
    return [
      this.putThrough(input, value, hole, (first) => [...this.keep(first, MESSAGE), this.marking(receiver, HAS_INPUT)]),
      agenda.enqueue(hole(indexOfAtom(plan.network, input.owner as Atom)), senders.isNative),
    ];
  }

  protected mark(kind: Kind): string | undefined {
    return this.awaitsInput(kind) ? kind.variable("mark") : undefined;
  }

  protected enqueue(kind: Kind, reason: number): string {
    const queueing = this.module.agenda.enqueue(kind.index, kind.instances.isNative);
    return [this.marking(kind, reason), queueing].filter(Boolean).join(", ");
  }

  private marking(kind: Kind, reason: number): string {
    const mark = this.mark(kind);
    return mark ? `${mark} |= ${reason}` : "";
  }
}
