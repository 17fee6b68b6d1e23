import type { Port } from "../../../../runtime/network/network.ts";
import { weigh } from "../source-text.ts";
import type { Messages } from "./context.ts";
import { Handlers, statement, type CountedSend } from "./handlers.ts";
import type { Hold } from "./holding.ts";
import type { Module } from "./module.ts";
import type { AtomPlan } from "./plan.ts";

/** The bits of an atom's mark, which say why it has a transition to make. */
const IMMINENT = 1;
const HAS_INPUT = 2;

/**
 * The step that is right for any set of imminent atoms. Each one's output function marks it and its
 * receivers, and then every marked atom makes its transition, so the cost follows the activity and not the size.
 */
export class GeneralStep {
  readonly step: string;
  /** Runs the output functions of the atoms that are due. */
  readonly beginStep: string;
  /** Makes the transitions and finds the next step. */
  readonly endStep: string;
  /** Roughly how much code it takes. */
  weight = 0;
  private readonly marked: string;
  private readonly transitions = new Map<AtomPlan, string>();

  readonly hold: Hold = (atom, _due, time) => {
    const place = this.module.agenda.timeOf(atom);
    return place ? `${place} = ${time}` : "";
  };

  constructor(
    private readonly module: Module,
    scheduled: readonly AtomPlan[],
  ) {
    const { linker, agenda, options } = module;
    this.marked = linker.variable("marked", []);
    const outputs = linker.variable("outputs", undefined);
    const cursor = linker.variable("cursor", 0);
    linker.run(`${outputs} = [${scheduled.map((atom) => this.declareOutput(atom)).join(", ")}];`);
    this.beginStep = `${options.onStep?.(agenda.now) ?? ""}
      for (${cursor} = -1; (${cursor} = ${agenda.times}.indexOf(${agenda.now}, ${cursor} + 1)) >= 0; ) ${outputs}[${cursor}]();`;
    this.endStep = linker.hoist(
      "endStep",
      "",
      `while (${cursor} = ${this.marked}.pop()) ${cursor}(); ${agenda.scan}();`,
    );
    this.step = linker.hoist("step", "", `${this.beginStep} ${this.endStep}();`);
  }

  /** The expressions that put a message in each bag and outlet that `source` leads to. */
  deliver(source: Port, value: string): string[] {
    const { plan, linker, options, agenda } = this.module;
    const outlets = plan
      .outlets(source)
      .map((index) => `${linker.hoist("outlet", "$message", options.outlet(index, "$message", agenda.now))}(${value})`);
    const bags = plan.receivers(source).flatMap((input) => {
      const receiver = plan.of(input.owner);
      const messages = this.messages(input);
      const kept =
        messages.kind === "list"
          ? [`${messages.list}.push(${value})`]
          : messages.kind === "last"
            ? [`${messages.value} = ${value}`, messages.count ? `${messages.count}++` : ""]
            : [];
      return [...kept, ...this.mark(receiver, HAS_INPUT)];
    });
    return [...bags, ...outlets].filter(Boolean);
  }

  private readonly messages = (input: Port): Messages => {
    const { plan } = this.module;
    const receiver = plan.of(input.owner);
    const capacity = plan.capacityOf(input);
    if (capacity === 0) return { kind: "none" };
    if (capacity > 1 && receiver.usage.items.has(input))
      return { kind: "list", list: receiver.variable(`bag ${input.name}`, []) };
    const value = receiver.variable(`last ${input.name}`);
    const isCounted = plan.fedInputs(receiver).length > 1 || (capacity > 1 && receiver.usage.sizes.has(input));
    return isCounted
      ? { kind: "last", value, count: receiver.variable(`count ${input.name}`) }
      : { kind: "last", value };
  };

  private mark(atom: AtomPlan, reason: number): string[] {
    const mark = atom.variable("mark");
    return [`${mark} || ${this.marked}.push(${this.transitionOf(atom)})`, `${mark} |= ${reason}`];
  }

  private declareOutput(atom: AtomPlan): string {
    const { linker, plan } = this.module;
    const send: CountedSend = (port, value, counting, caller) => {
      const isSimple = value.kind !== "code" || value.variable !== undefined;
      const message = isSimple ? linker.textOf(value) : caller.temporary();
      return [isSimple ? "" : `${message} = ${linker.textOf(value)}`, counting, ...this.deliver(port, message)];
    };
    const handlers = new Handlers(this.module, atom);
    // With no input to wait for, the transition follows at once. So a task's comes before its owner's.
    const isAlone = plan.fedInputs(atom).length === 0 && atom.atom.tasks.length === 0;
    const ending = isAlone ? handlers.internal(this.hold).text : this.mark(atom, IMMINENT).map(statement).join("");
    return this.declare(linker.name(`${atom.atom.name}_output`), handlers.output(send).text + ending);
  }

  private transitionOf(atom: AtomPlan): string {
    const known = this.transitions.get(atom);
    if (known) return known;
    const { linker, plan, agenda } = this.module;
    const name = linker.name(`${atom.atom.name}_transition`);
    this.transitions.set(atom, name);

    const handlers = new Handlers(this.module, atom);
    const mark = atom.variable("mark");
    const inputs = plan.fedInputs(atom);
    const internal = (): string => handlers.internal(this.hold).text;
    const external = (): string => handlers.external(this.hold, this.messages).text;
    let body: string;
    if (!agenda.timeOf(atom)) body = external();
    else if (inputs.length === 0) body = internal();
    else {
      body = `if (${mark} & ${IMMINENT}) {\n${internal()}} if (${mark} & ${HAS_INPUT}) {\n${external()}}`;
      if (atom.model.confluent) {
        body = `if (${mark} === ${IMMINENT | HAS_INPUT}) {\n${handlers.confluent(this.hold, this.messages).text}} else { ${body} }`;
      }
    }
    const bags = inputs.map(this.messages);
    const counts = bags.flatMap((bag) => (bag.kind === "last" && bag.count ? [bag.count] : []));
    const lists = bags.flatMap((bag) => (bag.kind === "list" ? [`${bag.list} = [];`] : []));
    return this.declare(name, `${body}\n${[mark, ...counts].join(" = ")} = 0; ${lists.join("")}`);
  }

  private declare(name: string, body: string): string {
    this.weight += weigh(body);
    return this.module.linker.declareFunction(name, "", body);
  }
}
