import type { Params } from "../model/params.ts";
import type { Ticks } from "../time.ts";

export const PASSIVE = "passive";

/** Everything that changes as the atoms run, in one column for each property, and the handler that is running. */
export class Components {
  readonly states: object[] = [];
  readonly params: Params[] = [];
  readonly phases: string[] = [];
  /** tL: the time of the previous transition. */
  readonly last: Float64Array;
  /** tN: the time of the next internal transition. */
  readonly due: Float64Array;

  now: Ticks = NaN;
  /** The atom whose handler is running. */
  current = 0;
  /** When that atom was due as its handler began. */
  wasDue: Ticks = Infinity;
  /** When it is due once its handler returns. */
  willBeDue: Ticks = Infinity;

  constructor(count: number) {
    this.last = new Float64Array(count);
    this.due = new Float64Array(count).fill(Infinity);
  }
}
