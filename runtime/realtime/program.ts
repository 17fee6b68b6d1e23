import type { Ticks } from "../time.ts";

/**
 * Runs every step that is due at or before `limit`, and returns when the next is due. The host's kernel
 * and a compiled model both offer this.
 */
export type Advance = (limit: Ticks) => Ticks;

/**
 * Runs one step at `time`, which is later than every step so far and earlier than the next, in which
 * `value` enters the model. Steps that follow from it may run too, or may be left due at `time`.
 */
export type Inlet<Value = never> = (value: Value, time: Ticks) => void;

/** A platform's time. On Espruino these are `getTime`, `setTimeout` and `clearTimeout` themselves. */
export interface Clock<Timer = unknown> {
  /** Seconds since an arbitrary moment. */
  readonly now: () => number;
  /** It may fire early or late. A delay of zero or less means as soon as other work has had a turn. */
  readonly setTimer: (action: () => void, milliseconds: number) => Timer;
  readonly clearTimer: (timer: Timer) => void;
}
