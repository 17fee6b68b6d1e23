import type { Ticks } from "../time.ts";
import type { Advance, Clock, Inlet } from "./program.ts";

export interface ExecutorOptions<Timer> {
  readonly advance: Advance;
  readonly clock: Clock<Timer>;
  /** The model has stopped for good, with what it threw. */
  readonly onFault: (thrown: unknown) => void;
  /** Ticks of model time in a second of the clock. */
  readonly rate: number;
  /** The model time now. */
  readonly startTime: Ticks;
  /** How many inputs may wait for a late model. */
  readonly capacity: number;
}

export interface Health {
  /** The most that any step has run after its time. */
  worstLateness: Ticks;
  /** Inputs that found the queue full. */
  lostInputs: number;
  /** Outcomes of activities that had already ended. */
  lateOutcomes: number;
}

export interface Executor {
  /** The model time at a reading of the clock, by default the present one. */
  readonly timeAt: (stamp?: number) => Ticks;
  /** Brings a value into the model, no earlier than `stamp`. Returns false if it is lost. */
  readonly post: <Value>(inlet: Inlet<Value>, value: Value, stamp?: number) => boolean;
  /** Makes `origin` the clock's reading at the start time. If that sets the present back, the model waits for it. */
  readonly retime: (origin: number, rate: number) => void;
  readonly stop: () => void;
  readonly health: Health;
}

/** A model with inputs to catch up on gives way to the link and the watchdog this often, in seconds. */
const SLICE = 1 / 64;
/** A clock that counts seconds from 1970 is no finer than this, so a timer that is this early is on time. */
const ROUNDING = 1 / 2 ** 21;

/** Runs a model against a clock. Every timer aims at an absolute time, so lateness never becomes drift. */
export function startExecutor<Timer>(options: ExecutorOptions<Timer>): Executor {
  let next = options.startTime;
  let done = next - 1;
  /** The clock's readings at the next instant and at model time 0. */
  let deadline: number;
  let zero: number;
  let rate: number;
  /** In seconds. */
  let lateness: number;
  let worst = 0;
  /** The timer is set only for an instant before this: none while inputs wait, or once the model has stopped. */
  let horizon = Infinity;
  let timer: Timer | undefined;
  let stopped = false;
  const { now, setTimer, clearTimer } = options.clock;
  const { advance, onFault, startTime, capacity } = options;
  const health = { worstLateness: 0, lostInputs: 0, lateOutcomes: 0 };
  const inputs: { inlet: Inlet; value: never; time: Ticks }[] = [];

  /** Runs one instant, so even a model that is always late lets everything else have a turn. */
  function wake(): void {
    if ((lateness = now() - deadline) > worst) noteLateness();
    try {
      if (lateness > -ROUNDING) next = advance((done = next));
    } catch (thrown) {
      fail(thrown);
    }
    timer = next < horizon ? setTimer(wake, ((deadline = next / rate + zero) - now()) * 1000) : undefined;
  }

  /** An input gets an instant of its own, so the model's trace depends on nothing but the inputs' times. */
  function takeInputs(): void {
    const sliceEnd = now() + SLICE;
    if ((lateness = now() - deadline) > worst) noteLateness();
    try {
      while (inputs.length && now() < sliceEnd) {
        done = Math.min(next, Math.max(inputs[0]!.time, done + 1));
        if (done < next) {
          const input = inputs.shift()!;
          input.inlet(input.value, done);
        }
        next = advance(done);
      }
    } catch (thrown) {
      fail(thrown);
    }
    if (inputs.length) setTimer(takeInputs, 0);
    rearm();
  }

  function noteLateness(): void {
    worst = lateness;
    health.worstLateness = Math.max(health.worstLateness, Math.floor(worst * rate + 0.5));
  }

  function rearm(): void {
    if (timer !== undefined) clearTimer(timer);
    horizon = stopped || inputs.length ? -Infinity : Infinity;
    deadline = next / rate + zero;
    timer = next < horizon ? setTimer(wake, (deadline - now()) * 1000) : undefined;
  }

  function timeAt(stamp?: number): Ticks {
    return Math.floor(((stamp ?? now()) - zero) * rate);
  }

  function post<Value>(inlet: Inlet<Value>, value: Value, stamp?: number): boolean {
    if (stopped) return false;
    if (inputs.length >= capacity) {
      health.lostInputs++;
      return false;
    }
    if (inputs.push({ inlet, value: value as never, time: timeAt(stamp) }) === 1) {
      rearm();
      setTimer(takeInputs, 0);
    }
    return true;
  }

  function retime(origin: number, newRate: number): void {
    rate = newRate;
    zero = origin - startTime / rate;
    rearm();
  }

  function stop(): void {
    stopped = true;
    inputs.splice(0);
    rearm();
  }

  function fail(thrown: unknown): void {
    stop();
    onFault(thrown);
  }

  retime(now(), options.rate);
  return { timeAt, post, retime, stop, health };
}
