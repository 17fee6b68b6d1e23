import type { Expression, Identifier } from "estree";
import { TICKS_PER_MS } from "../../../../runtime/time.ts";
import { expression } from "../../language/tree.ts";
import type { Linker } from "../specialise/linker.ts";
import type { Due } from "../specialise/values.ts";
import type { Kind } from "./kind.ts";

/** The expressions, if any are needed, that make the present instance of a kind due at `time`. */
export type Hold = (kind: Kind, due: readonly Due[], time: Expression) => Expression[];

/** For a handler that is rewritten only to learn what it does. */
export const NO_HOLD: Hold = () => [];

/** The generated module's record of when each atom is due, and of which is at fault, as handlers use it. */
export abstract class Agenda {
  /** During a step its time, and between steps the time of the next. */
  readonly now: Identifier;
  /** Infinity. */
  abstract readonly never: Identifier;
  /** The atom whose handler is running, where that can throw. */
  abstract readonly culprit: Identifier;
  abstract readonly faultCode: Identifier;
  /** Whether an atom is no longer due once it has its turn, without being told. */
  abstract readonly clearsOnTurn: boolean;
  abstract readonly hold: Hold;

  constructor(protected readonly linker: Linker) {
    this.now = linker.variable("now", 0);
  }

  /** The present instance's time, unless it is never due. */
  abstract timeOf(kind: Kind): Expression | undefined;

  /** The expression, if one is needed, that names the present instance as the culprit before its handler runs. */
  abstract blame(kind: Kind): Expression[];

  abstract fault(kind: Kind, code: number): Expression;

  /** The time that is some milliseconds from now. */
  after(milliseconds: Expression): Expression {
    return expression`${this.now} + Math.floor(${milliseconds} * ${TICKS_PER_MS} + 0.5)`;
  }
}
