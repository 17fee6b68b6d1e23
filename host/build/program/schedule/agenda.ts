import { TICKS_PER_MS } from "../../../../runtime/time.ts";
import type { Linker } from "../specialise/linker.ts";
import type { Due } from "../specialise/values.ts";
import type { Kind } from "./kind.ts";

/** The expression, if one is needed, that makes the present instance of a kind due at `time`. */
export type Hold = (kind: Kind, due: readonly Due[], time: string) => string;

/** The generated module's record of when each atom is due, and of which is at fault, as handlers use it. */
export abstract class Agenda {
  /** During a step its time, and between steps the time of the next. */
  readonly now: string;
  /** Infinity. */
  abstract readonly never: string;
  /** The atom whose handler is running, where that can throw. */
  abstract readonly culprit: string;
  abstract readonly faultCode: string;
  /** Whether an atom is no longer due once it has its turn, without being told. */
  abstract readonly clearsOnTurn: boolean;
  abstract readonly hold: Hold;

  constructor(protected readonly linker: Linker) {
    this.now = linker.variable("now", 0);
  }

  /** An expression for the present instance's time, unless it is never due. */
  abstract timeOf(kind: Kind): string | undefined;

  /** The expression, if one is needed, that names the present instance as the culprit before its handler runs. */
  abstract blame(kind: Kind): string;

  abstract fault(kind: Kind, code: number): string;

  /** The time that is some milliseconds from now. */
  after(milliseconds: string): string {
    return `${this.now} + Math.floor(${milliseconds} * ${TICKS_PER_MS} + 0.5)`;
  }
}
