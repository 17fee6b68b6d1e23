import type { Expression } from "estree";
import { createAgenda, type Agenda as Functions, type Scheduled } from "../../../../board/firmware/agenda.ts";
import { isTask, type Network } from "../../../../runtime/network/network.ts";
import { stepLimit, ZERO_TIME_LOOP } from "../../../../runtime/realtime/faults.ts";
import { expression, identifier, statements } from "../../language/tree.ts";
import type { Linker } from "../specialise/linker.ts";
import { code, namespace, type Value } from "../specialise/values.ts";
import { Agenda, type Hold } from "./agenda.ts";
import type { Kind } from "./kind.ts";
import { typedNumber } from "./narrowing.ts";

/** Joins the generated module to board/firmware/agenda.ts, which knows at all times whose handler is running. */
export class MachineAgenda extends Agenda {
  readonly never = identifier("Infinity");
  readonly clearsOnTurn = true;
  readonly culprit = this.linker.variable("culprit", 0);
  readonly faultCode = this.linker.variable("faultCode", -1);
  /** The functions that the agenda calls, which are declared once the handlers have been written. */
  readonly callbacks = {
    beginStep: this.linker.name("beginStep"),
    takeTurn: this.linker.name("takeTurn"),
    receive: this.linker.name("receive"),
  };
  private readonly raise = this.linker.hoist(
    "raise",
    expression`function (code) { ${this.faultCode} = code; throw new Error(); }`,
  );
  private readonly functions: Functions;

  constructor(linker: Linker, { atoms }: Network) {
    super(linker);
    // Atoms that feed one bag keep the model's order, and a task precedes its owner.
    const turns = [...atoms.filter((atom) => isTask(atom)), ...atoms.filter((atom): boolean => !isTask(atom))];
    const ranks = new Map(turns.map((atom, rank) => [atom, rank]));
    const model = {} as Scheduled;
    const members: Record<keyof Scheduled, () => Value> = {
      now: () => code(this.now, { variable: "state" }),
      atom: () => code(this.culprit, { variable: "state" }),
      beginStep: () => code(this.callbacks.beginStep),
      takeTurn: () => code(this.callbacks.takeTurn),
      receive: () => code(this.callbacks.receive),
      stall: () => code(linker.hoist("stall", expression`function () { ${this.raise}(${ZERO_TIME_LOOP}); }`)),
    };
    linker.aliases.set(model, namespace("the model", members));
    const order = atoms.map((atom) => ranks.get(atom)!);
    this.functions = createAgenda(order, stepLimit(atoms.length), model);
  }

  readonly hold: Hold = (kind, due, time) => {
    if (!kind.isScheduled) return [];
    if (!kind.instances.isNative) return [expression`${this.entry("hold", "time")}(${kind.index}, ${time})`];
    if (due.length > 1 || due[0] === "later") return [expression`${this.link("hold")}(${kind.index}, ${time})`];
    return [expression`${this.link(due[0] === "now" ? "wake" : "cancel")}(${kind.index})`];
  };

  timeOf(kind: Kind): Expression | undefined {
    if (!kind.isScheduled) return undefined;
    if (kind.instances.isNative) return expression`${this.link("timeOf")}(${kind.index})`;
    return typedNumber(expression`${this.entry("timeOf")}(${kind.index})`, this.linker);
  }

  enqueue(index: Expression, isNative: boolean): Expression {
    return expression`${isNative ? this.link("enqueue") : this.entry("enqueue")}(${index})`;
  }

  blame(): Expression[] {
    return [];
  }

  fault(_: Kind, fault: number): Expression {
    return expression`${this.raise}(${fault})`;
  }

  override after(milliseconds: Expression): Expression {
    const parameter = identifier("milliseconds");
    const after = this.linker.hoist("after", expression`function (${parameter}) { return ${super.after(parameter)}; }`);
    return expression`${after}(${milliseconds})`;
  }

  link(name: keyof Functions): Expression {
    return this.linker.link(this.functions[name]);
  }

  /** The way to one of its functions from script. */
  private entry(name: "hold" | "timeOf" | "enqueue", ...others: string[]): Expression {
    const parameters = others.map(identifier);
    const call = expression`${this.link(name)}(atom | 0, ${parameters})`;
    const body = name === "timeOf" ? statements`return ${call}` : statements`${call}`;
    return this.linker.hoist(name, expression`function (atom, ${parameters}) { "native"; ${body} }`);
  }
}
