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

/** Runs a model against a clock. Every timer aims at an absolute time, so lateness never becomes drift. */
export function startExecutor<Timer>(options: ExecutorOptions<Timer>): Executor {
  const { advance, onFault, startTime, capacity } = options;
  const { now, setTimer, clearTimer } = options.clock;
  const health = { worstLateness: 0, lostInputs: 0, lateOutcomes: 0 };
  const inputs: { inlet: Inlet; value: never; time: Ticks }[] = [];
  let done = startTime - 1;
  let next = startTime;
  let stopped = false;
  let timer: Timer | undefined;
  let rate: number;
  /** The clock's reading at model time 0. */
  let zero: number;

  /** Runs one instant, so even a model that is always late lets everything else have a turn. */
  function wake(): void {
    timer = undefined;
    // Within a tick is on time: the clock's seconds round.
    const lateness = (now() - zero) * rate - next;
    if (lateness > health.worstLateness) health.worstLateness = Math.floor(lateness);
    try {
      if (inputs.length) takeInputs();
      else if (lateness > -1) next = advance((done = next));
    } catch (thrown) {
      stop();
      onFault(thrown);
    }
    // eslint-disable-next-line @typescript-eslint/no-unnecessary-condition -- a step may post an input, which sets the timer
    if (next < Infinity && timer === undefined && !stopped) timer = setTimer(wake, (next / rate + zero - now()) * 1000);
  }

  /** An input gets an instant of its own, so the model's trace depends on nothing but the inputs' times. */
  function takeInputs(): void {
    const sliceEnd = now() + SLICE;
    do {
      done = Math.min(next, Math.max(inputs[0]!.time, done + 1));
      if (done < next) {
        const input = inputs.shift()!;
        input.inlet(input.value, done);
      }
      next = advance(done);
    } while (inputs.length && !stopped && now() < sliceEnd);
    if (inputs.length) rearm();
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
    if (inputs.push({ inlet, value: value as never, time: timeAt(stamp) }) === 1) rearm();
    return true;
  }

  function retime(origin: number, newRate: number): void {
    rate = newRate;
    zero = origin - startTime / rate;
    rearm();
  }

  function stop(): void {
    stopped = true;
    rearm();
  }

  function rearm(): void {
    if (timer !== undefined) clearTimer(timer);
    timer = stopped ? undefined : setTimer(wake, 0);
  }

  retime(now(), options.rate);
  return { timeAt, post, retime, stop, health };
}
