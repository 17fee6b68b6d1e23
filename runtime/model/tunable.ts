import { UserError } from "../errors.ts";
import { bool, type Shape } from "./port-types.ts";
import { checkValue } from "./values.ts";

/** A parameter that can be changed while the model runs. */
export class Tunable {
  readonly initial: number | boolean;

  constructor(
    name: string,
    readonly type: Shape,
    initial: unknown,
  ) {
    this.initial = checkValue(name, type, initial) as number | boolean;
  }

  /** A value computed from it as the model is built would silently keep the first setting. */
  [Symbol.toPrimitive](): never {
    throw new UserError("a tunable has no value until the model runs; give it to a component as it is");
  }
}

/**
 * Declares a parameter that can be changed while the model runs, as a default or in `add`. Handlers read it as
 * any other, and a change is the root input named by its path, such as `thermostat.band`.
 */
export function tunable(initial: number, range: { readonly min: number; readonly max: number }): number;
export function tunable(initial: boolean): boolean;
export function tunable(initial: unknown, range?: { readonly min: number; readonly max: number }): unknown {
  if (typeof initial === "boolean") return new Tunable("a tunable", bool, initial);
  const { min = NaN, max = NaN } = range ?? {};
  if (!(Number.isFinite(min) && Number.isFinite(max) && min < max)) {
    throw new UserError("a tunable number needs a finite range, such as tunable(21, { min: 5, max: 30 })");
  }
  return new Tunable("a tunable", { kind: "float", bits: 64, range: [min, max] }, initial);
}
