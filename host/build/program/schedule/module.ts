import type { Expression, Statement } from "estree";
import type { ProgramOptions } from "../options.ts";
import type { Linker } from "../specialise/linker.ts";
import type { Agenda } from "./agenda.ts";
import type { Plan } from "./plan.ts";

/** The module that is being generated. */
export interface Module<Scheduler extends Agenda = Agenda> {
  readonly linker: Linker;
  readonly plan: Plan;
  readonly agenda: Scheduler;
  readonly options: ProgramOptions;
}

/** What script and machine code each write in their own way. */
export interface Parts {
  /** Statements of `start`: those that make the drivers, and those that run the start handlers. */
  readonly drivers: readonly Statement[];
  readonly starts: readonly Statement[];
  readonly inlets: readonly Expression[];
  /** `advance`, and whatever else the options ask for. */
  readonly exports: readonly Statement[];
}
