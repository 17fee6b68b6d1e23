// The timers of a Node interpreter. A reset ends them all.
import type { Clock } from "../../../../runtime/realtime/program.ts";

type Action = string | ((...values: unknown[]) => unknown);

export interface EventLoop {
  /** Espruino's timer functions. */
  readonly timers: Readonly<Record<string, unknown>>;
  readonly stop: () => void;
}

/** Milliseconds. Espruino has the first limit, and Node would fire a longer timer than the second at once. */
const WAITS = { shortest: 0.1, longest: 2 ** 31 - 1 };

/** @param enter Runs a callback as the interpreter does. */
export function createEventLoop(
  { setTimer, clearTimer }: Clock,
  enter: (callback: () => void) => void,
  evaluate: (code: string) => unknown,
): EventLoop {
  const timers = new Map<number, { timeout: unknown; callback: () => void }>();
  let timerCount = 0;

  function arm(id: number, callback: () => void, milliseconds: number, repeats: boolean): void {
    const fire = (): void => {
      if (repeats) arm(id, callback, milliseconds, true);
      else timers.delete(id);
      enter(callback);
    };
    const wait = Math.min(Math.max(milliseconds || 0, WAITS.shortest), WAITS.longest);
    timers.set(id, { timeout: setTimer(fire, wait), callback });
  }

  function starter(repeats: boolean): (action: Action, milliseconds: number, ...values: unknown[]) => number {
    return (action, milliseconds, ...values) => {
      const callback = (): unknown => (typeof action === "string" ? evaluate(action) : action(...values));
      arm(++timerCount, callback, milliseconds, repeats);
      return timerCount;
    };
  }

  function changeInterval(id: number, milliseconds: number): void {
    const timer = timers.get(id);
    if (!timer) throw new Error("Unknown Interval");
    clearTimer(timer.timeout);
    arm(id, timer.callback, milliseconds, true);
  }

  function clear(id?: number): void {
    for (const cleared of id === undefined ? [...timers.keys()] : [id]) {
      clearTimer(timers.get(cleared)?.timeout);
      timers.delete(cleared);
    }
  }

  return {
    timers: {
      setTimeout: starter(false),
      setInterval: starter(true),
      clearTimeout: clear,
      clearInterval: clear,
      changeInterval,
    },
    stop: () => clear(),
  };
}
