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

/** A late model gives way to the link and the watchdog this often, in seconds. */
const SLICE = 1 / 64;

/** Runs a model against a clock. Every timer aims at an absolute time, so lateness never becomes drift. */
export function startExecutor<Timer>(options: ExecutorOptions<Timer>): Executor {
  const { advance, onFault, startTime, capacity } = options;
  const { now, setTimer, clearTimer } = options.clock;
  let { rate } = options;
  let origin = now();
  const health = { worstLateness: 0, lostInputs: 0, lateOutcomes: 0 };
  const inputs: { inlet: Inlet; value: never; time: Ticks }[] = [];
  let done = startTime - 1;
  let next = startTime;
  let stopped = false;
  let timer: Timer | undefined = setTimer(wake, 0);

  function timeAt(stamp?: number): Ticks {
    return startTime + Math.floor(((stamp ?? now()) - origin) * rate);
  }

  /** An input gets an instant of its own, so the model's trace depends on nothing but the inputs' times. */
  function runNext(present: Ticks): boolean {
    const input = inputs[0];
    const inputTime = input ? Math.max(input.time, done + 1) : Infinity;
    if (inputTime < next) {
      done = inputTime;
      inputs.shift();
      input!.inlet(input!.value, done);
    } else if (next <= present || input) {
      done = next;
      health.worstLateness = Math.max(health.worstLateness, present - done);
    } else return false;
    next = advance(done);
    return true;
  }

  function wake(): void {
    const sliceEnd = now() + SLICE;
    try {
      while (!stopped && runNext(timeAt()) && now() < sliceEnd);
    } catch (thrown) {
      stopped = true;
      onFault(thrown);
    }
    const wait = inputs.length ? 0 : ((next - timeAt()) * 1000) / rate;
    timer = stopped || wait === Infinity ? undefined : setTimer(wake, Math.max(wait, 0));
  }

  function disarm(): void {
    if (timer !== undefined) clearTimer(timer);
    timer = undefined;
  }

  function wakeSoon(): void {
    disarm();
    timer = setTimer(wake, 0);
  }

  function post<Value>(inlet: Inlet<Value>, value: Value, stamp?: number): boolean {
    if (stopped) return false;
    if (inputs.length >= capacity) {
      health.lostInputs++;
      return false;
    }
    if (inputs.push({ inlet, value: value as never, time: timeAt(stamp) }) === 1) wakeSoon();
    return true;
  }

  function retime(newOrigin: number, newRate: number): void {
    origin = newOrigin;
    rate = newRate;
    wakeSoon();
  }

  function stop(): void {
    stopped = true;
    disarm();
  }

  return { timeAt, post, retime, stop, health };
}
