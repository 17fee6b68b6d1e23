// The twin of a sampled sensor. It gives what the driver would read from the same quantity, and takes as long.
import { mayRetry, type RetryPolicy } from "../../../runtime/activities/retry.ts";
import { fail, failureOf, type Failure, type Mimic, type Quantity } from "../../../runtime/model/activity.ts";
import { checkQuantity } from "./quantity.ts";

/** What a device does to the quantity that it measures. Times are in milliseconds of model time. */
export interface Instrument<Reading, Memory = undefined> {
  /** What it remembers between samples, as plain data. Each component has a copy. */
  readonly memory?: Memory;
  /** The reading, rounded and limited as the device does it. It may call `fail`. */
  readonly read?: (quantity: Reading, memory: Memory, time: number) => Reading;
  /** Whether it measures as a sample begins, and not as it ends. */
  readonly measuresFirst?: boolean;
  /** How much longer than usual this sample takes. */
  readonly delay?: (quantity: Reading, memory: Memory, time: number) => number;
  /** For a device that works between samples: hears the quantity whenever it may have changed, or nothing during a fault. */
  readonly follow?: (quantity: Reading | undefined, memory: Memory, time: number) => void;
  /** Hears of a sample that a fault has spoilt. */
  readonly miss?: (cause: Failure, memory: Memory, time: number) => void;
}

export interface Sampling {
  /** The names in a reading that is a record. */
  readonly fields: readonly string[] | undefined;
  readonly duration: number;
  readonly retry: RetryPolicy | undefined;
  /** When the sensor's own signal may next change. */
  readonly nextChange: (time: number) => number;
}

interface State {
  memory: unknown;
  /** What the latest look found: a quantity, unless there is a cause. */
  quantity: unknown;
  cause: Failure | undefined;
  /** When the signal must next be looked at, for a device that follows it. */
  followAt: number;
  startedAt: number;
  tries: number;
  /** What the sample is waiting for, and for how long. */
  stage: "pause" | "conversion" | "delay";
  wait: number | undefined;
}

/** The least step of model time, in milliseconds. */
const TICK = 0.001;

export function sampledTwin(
  { memory, read, measuresFirst, delay, follow, miss }: Instrument<unknown, unknown>,
  { fields, duration, retry, nextChange }: Sampling,
  quantityAt: Quantity<unknown>,
): Mimic<State> {
  function look(state: State, supplied: unknown, time: number): void {
    try {
      state.quantity = checkQuantity(quantityAt(supplied, time), fields);
      state.cause = undefined;
    } catch (thrown) {
      state.quantity = undefined;
      state.cause = failureOf(thrown);
    }
    if (!follow) return;
    follow(state.quantity, state.memory, time);
    state.followAt = supplied === undefined ? Math.max(nextChange(time), time + TICK) : Infinity;
  }

  function catchUpAndLook(state: State, supplied: unknown, time: number): void {
    if (follow) while (state.followAt < time) look(state, undefined, state.followAt);
    look(state, supplied, time);
  }

  function convert(state: State, supplied: unknown, time: number): void {
    if (measuresFirst) catchUpAndLook(state, supplied, time);
    state.stage = "conversion";
    state.wait = state.tries++ ? (retry?.duration ?? duration) : duration;
  }

  /** Gives nothing if the device needs longer. */
  function collect(state: State, supplied: unknown, time: number): unknown {
    if (!measuresFirst) catchUpAndLook(state, supplied, time);
    if (state.cause) {
      if (miss) miss(state.cause, state.memory, time);
      fail(state.cause);
    }
    const longer = delay && state.stage !== "delay" ? delay(state.quantity, state.memory, time) : 0;
    if (!longer) return read ? read(state.quantity, state.memory, time) : state.quantity;
    state.stage = "delay";
    state.wait = longer;
    return undefined;
  }

  return {
    state: {
      memory,
      quantity: undefined,
      cause: undefined,
      followAt: 0,
      startedAt: 0,
      tries: 0,
      stage: "conversion",
      wait: undefined,
    },
    begin(state, supplied, time) {
      state.startedAt = time;
      state.tries = 0;
      convert(state, supplied, time);
    },
    answer(state, supplied, time) {
      state.wait = undefined;
      try {
        if (state.stage !== "pause") return collect(state, supplied, time);
        convert(state, supplied, time);
      } catch (thrown) {
        if (!retry || !mayRetry(retry, failureOf(thrown), state.tries, time - state.startedAt)) throw thrown;
        state.stage = "pause";
        state.wait = retry.pause;
      }
      return undefined;
    },
    wait: (state) => state.wait,
    reboot: look,
    supply(state, supplied, time) {
      // What the world supplies in the instant in which a sample begins is in time for it.
      if (follow || (measuresFirst && time === state.startedAt)) catchUpAndLook(state, supplied, time);
    },
  };
}
