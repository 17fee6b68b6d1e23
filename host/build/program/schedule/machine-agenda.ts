import { createAgenda, type Agenda as Functions, type Scheduled } from "../../../../board/firmware/agenda.ts";
import { isTask, type Network } from "../../../../runtime/network/network.ts";
import { stepLimit, ZERO_TIME_LOOP } from "../../../../runtime/realtime/faults.ts";
import type { Linker } from "../specialise/linker.ts";
import { code, namespace, type Value } from "../specialise/values.ts";
import { Agenda, type Hold } from "./agenda.ts";
import type { Kind } from "./kind.ts";
import { typedNumber } from "./narrowing.ts";

/** Joins the generated module to board/firmware/agenda.ts, which knows at all times whose handler is running. */
export class MachineAgenda extends Agenda {
  readonly never = "Infinity";
  readonly clearsOnTurn = true;
  readonly culprit = this.linker.variable("culprit", 0);
  readonly faultCode = this.linker.variable("faultCode", -1);
  /** The functions that the agenda calls, which are declared once the handlers have been written. */
  readonly callbacks = {
    beginStep: this.linker.name("beginStep"),
    takeTurn: this.linker.name("takeTurn"),
    receive: this.linker.name("receive"),
  };
  private readonly raise = this.linker.hoist("raise", "code", `${this.faultCode} = code; throw new Error();`);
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
      stall: () => code(linker.hoist("stall", "", `${this.raise}(${ZERO_TIME_LOOP});`)),
    };
    linker.aliases.set(model, namespace("the model", members));
    const order = atoms.map((atom) => ranks.get(atom)!);
    this.functions = createAgenda(order, stepLimit(atoms.length), model);
  }

  readonly hold: Hold = (kind, due, time) => {
    if (!kind.isScheduled) return "";
    if (!kind.instances.isNative) return `${this.entry("hold", "time")}(${kind.index}, ${time})`;
    if (due.length > 1 || due[0] === "later") return `${this.link("hold")}(${kind.index}, ${time})`;
    return `${this.link(due[0] === "now" ? "wake" : "cancel")}(${kind.index})`;
  };

  timeOf(kind: Kind): string | undefined {
    if (!kind.isScheduled) return undefined;
    if (kind.instances.isNative) return `${this.link("timeOf")}(${kind.index})`;
    return typedNumber(`${this.entry("timeOf")}(${kind.index})`, this.linker);
  }

  enqueue(index: string, isNative: boolean): string {
    return `${isNative ? this.link("enqueue") : this.entry("enqueue")}(${index})`;
  }

  blame(): string {
    return "";
  }

  fault(_: Kind, fault: number): string {
    return `${this.raise}(${fault})`;
  }

  override after(milliseconds: string): string {
    return `${this.linker.hoist("after", "milliseconds", `return ${super.after("milliseconds")};`)}(${milliseconds})`;
  }

  link(name: keyof Functions): string {
    return this.linker.link(this.functions[name]);
  }

  /** The way to one of its functions from script. */
  private entry(name: "hold" | "timeOf" | "enqueue", ...others: string[]): string {
    const call = `${this.link(name)}(${["atom | 0", ...others].join(", ")});`;
    return this.linker.hoist(
      name,
      ["atom", ...others].join(", "),
      `"native"; ${name === "timeOf" ? "return " : ""}${call}`,
    );
  }
}
