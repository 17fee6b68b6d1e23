import { listWithRoom } from "../reserve.ts";
import type { Ticks } from "../time.ts";
import type { Advance, Clock, Inlet } from "./program.ts";

/** The places of an executor's counters. They are in a typed array, which script and machine code can share. */
export const Health = {
  /** The most ticks that any step has run after its time. */
  worstLateness: 0,
  /** Inputs that found the queue full. */
  lostInputs: 1,
  /** Outcomes of activities that had already ended. */
  lateOutcomes: 2,
} as const;

export interface Executor {
  /** The model time at a reading of the clock, by default the present one. */
  readonly timeAt: (stamp?: number) => Ticks;
  /** Brings a value into the model, no earlier than `stamp`. Returns false if it is lost. */
  readonly post: <Value>(inlet: Inlet<Value>, value: Value, stamp?: number) => boolean;
  /** Makes `origin` the clock's reading at the start time. If that sets the present back, the model waits for it. */
  readonly retime: (origin: number, rate: number) => void;
  readonly stop: () => void;
  readonly health: Float64Array;
}

/** A model with inputs to catch up on gives way to the link and the watchdog this often, in seconds. */
const SLICE = 1 / 64;

/** As `createExecutor`, with the clock's present reading as the start time. */
export function startExecutor<Timer>(...given: Parameters<typeof createExecutor<Timer>>): Executor {
  const [, now, , , , rate] = given;
  const executor = createExecutor(...given);
  executor.retime(now(), rate);
  return executor;
}

/**
 * Runs a model against a clock, once `retime` has said when it starts. Every timer aims at an absolute time, so
 * lateness never becomes drift. The parameters are not an object, which a board would keep in RAM for good.
 *
 * @param onFault The model has stopped for good, with what it threw.
 * @param rate Ticks of model time in a second of the clock.
 * @param startTime The model time at the start.
 * @param capacity How many inputs may wait for a late model.
 */
export function createExecutor<Timer>(
  advance: Advance,
  now: Clock["now"],
  setTimer: Clock<Timer>["setTimer"],
  clearTimer: Clock<Timer>["clearTimer"],
  onFault: (thrown: unknown) => void,
  rate: number,
  startTime: Ticks,
  capacity: number,
): Executor {
  "once";
  let next = startTime;
  let done = startTime - 1;
  /** The clock's readings at the next instant and at model time 0. */
  let deadline = 0;
  let zero = 0;
  /** In seconds. */
  let lateness = 0;
  let worst = 0;
  /** The timer is set only for an instant before this: none while inputs wait, or once the model has stopped. */
  let horizon = Infinity;
  let timer: Timer | undefined;
  let stopped = false;
  const health = new Float64Array(Health.lateOutcomes + 1);
  /** An input may be any value, so only its time is for machine code to keep. */
  const inputs: { inlet: Inlet; value: never }[] = [];
  const inputTimes = listWithRoom<Ticks>(capacity);

  /** Runs one instant, so even a model that is always late lets everything else have a turn. */
  function wake(): void {
    "native";
    lateness = now() - deadline;
    if (lateness > worst) noteLateness();
    try {
      // A timer may fire early. Less than a tick early counts as on time, because the clock's seconds are rounded.
      if (lateness * rate > -1) {
        done = next;
        next = advance(done);
      }
    } catch (thrown) {
      stop();
      onFault(thrown);
    }
    if (next < horizon) {
      deadline = next / rate + zero;
      timer = setTimer(wake, (deadline - now()) * 1000);
    } else timer = undefined;
  }

  /** An input gets an instant of its own, so the model's trace depends on nothing but the inputs' times. */
  function takeInputs(): void {
    "native";
    const began = now();
    lateness = began - deadline;
    if (lateness > worst) noteLateness();
    try {
      while (inputTimes.length && now() < began + SLICE) {
        done = Math.min(next, Math.max(inputTimes[0]!, done + 1));
        if (done < next) {
          inputTimes.shift();
          enter(done);
        }
        next = advance(done);
      }
    } catch (thrown) {
      stop();
      onFault(thrown);
    }
    if (inputTimes.length) setTimer(takeInputs, 0);
    rearm();
  }

  function enter(time: Ticks): void {
    "script";
    const input = inputs.shift()!;
    input.inlet(input.value, time);
  }

  function noteLateness(): void {
    worst = lateness;
    health[Health.worstLateness] = Math.max(health[Health.worstLateness]!, Math.floor(worst * rate + 0.5));
  }

  function rearm(): void {
    if (timer !== undefined) clearTimer(timer);
    horizon = stopped || inputTimes.length ? -Infinity : Infinity;
    deadline = next / rate + zero;
    timer = next < horizon ? setTimer(wake, (deadline - now()) * 1000) : undefined;
  }

  function timeAt(stamp?: number): Ticks {
    "native Number() || undefined";
    const seconds = (stamp ?? now()) - zero;
    return Math.floor(seconds * rate);
  }

  function post<Value>(inlet: Inlet<Value>, value: Value, stamp?: number): boolean {
    return admit(stamp) && inputs.push({ inlet, value: value as never }) > 0;
  }

  function admit(stamp: number | undefined): boolean {
    "native Number() || undefined";
    if (stopped) return false;
    if (inputTimes.length >= capacity) {
      health[Health.lostInputs]!++;
      return false;
    }
    if (inputTimes.push(timeAt(stamp)) > 1) return true;
    // This does not call `rearm`, because a driver may post from deep within a step, and a board has little stack.
    if (timer !== undefined) clearTimer(timer);
    timer = undefined;
    horizon = -Infinity;
    setTimer(takeInputs, 0);
    return true;
  }

  function retime(origin: number, newRate: number): void {
    "native";
    rate = newRate;
    zero = origin - startTime / rate;
    rearm();
  }

  function stop(): void {
    "native";
    stopped = true;
    inputTimes.splice(0);
    rearm();
  }

  return { timeAt, post, retime, stop, health };
}
