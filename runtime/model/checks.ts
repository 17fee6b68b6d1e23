// Rules for parameters, for use in a model's `check`.
import { UserError } from "../errors.ts";

export interface Rule {
  readonly accepts: (value: number) => boolean;
  /** Completes "must be …". */
  readonly expected: string;
}

const SHORTEST = 0.001;

export const FINITE: Rule = { accepts: Number.isFinite, expected: "a finite number" };
export const POSITIVE: Rule = { accepts: (value) => value > 0 && value < Infinity, expected: "a number above 0" };
export const NOT_NEGATIVE: Rule = { accepts: (value) => value >= 0 && value < Infinity, expected: "0 or more" };
export const PERIOD: Rule = {
  accepts: (value) => value >= SHORTEST && value < Infinity,
  expected: `at least ${SHORTEST} milliseconds`,
};
export const PERIOD_OR_NEVER: Rule = {
  accepts: (value) => value >= SHORTEST,
  expected: `${PERIOD.expected}, or Infinity`,
};

export function wholeNumber(least: number, most: number): Rule {
  return {
    accepts: (value) => Math.floor(value) === value && value >= least && value <= most,
    expected: `a whole number from ${least} ${most === Infinity ? "up" : `to ${most}`}`,
  };
}

/** Refuses the first of the named values that breaks the rule: `demand({ every }, PERIOD)`. */
export function demand(values: Readonly<Record<string, unknown>>, { accepts, expected }: Rule): void {
  for (const [name, value] of Object.entries(values)) {
    if (typeof value !== "number" || !accepts(value)) {
      throw new UserError(
        `"${name}" must be ${expected}, not ${typeof value === "string" ? `"${value}"` : String(value)}`,
      );
    }
  }
}
