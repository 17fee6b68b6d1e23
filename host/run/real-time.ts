import { UserError } from "../../runtime/errors.ts";
import { Kernel, type KernelOptions } from "../../runtime/kernel/kernel.ts";
import type { Network } from "../../runtime/network/network.ts";
import type { Recall } from "../../runtime/network/persistence.ts";
import { startExecutor, type Executor } from "../../runtime/realtime/executor.ts";
import type { Clock } from "../../runtime/realtime/program.ts";
import { TICKS_PER_MS } from "../../runtime/time.ts";
import { hostClock } from "../support/clocks/clock.ts";

export interface RealTimeOptions<Timer> extends Pick<KernelOptions, "outlet" | "intercept"> {
  /** The model has stopped for good and its activities are safe. A fault of the model is a `ModelFault`. */
  readonly onFault: (fault: unknown) => void;
  /** Seconds of model time in a second of the clock. */
  readonly scale?: number;
  /** How many inputs may wait for a late model. */
  readonly capacity: number;
  readonly clock?: Clock<Timer>;
  readonly recall?: Recall | undefined;
}

export interface RealTimeRun {
  readonly kernel: Kernel;
  readonly executor: Executor;
  /** Brings a valid value in on `network.inlets[inlet]`, no earlier than `stamp` on the clock. False if it is lost. */
  readonly post: (inlet: number, value: unknown, stamp?: number) => boolean;
  /** Stops the model and makes its activities safe. */
  readonly stop: () => void;
}

/** Starts a network against the clock. A fault in a start handler is thrown; no step runs before this returns. */
export function runInRealTime<Timer>(network: Network, options: RealTimeOptions<Timer>): RealTimeRun {
  const { outlet, intercept, onFault, scale = 1, capacity, clock = hostClock } = options;
  if (!(scale > 0 && scale < Infinity)) throw new UserError(`the time scale must be a number above 0, not ${scale}`);
  const kernel = new Kernel(network, { outlet, intercept, executor: () => executor });
  try {
    kernel.start(0, options.recall);
  } catch (fault) {
    kernel.makeSafe();
    throw fault;
  }
  const fail = (fault: unknown): void => {
    try {
      kernel.makeSafe();
    } finally {
      onFault(fault);
    }
  };
  const { now, setTimer, clearTimer } = clock as Clock;
  const rate = scale * 1000 * TICKS_PER_MS;
  const executor: Executor = startExecutor(kernel.advance, now, setTimer, clearTimer, fail, rate, 0, capacity);
  return {
    kernel,
    executor,
    post: (inlet, value, stamp) => executor.post(kernel.inlets[inlet]!, value, stamp),
    stop() {
      executor.stop();
      kernel.makeSafe();
    },
  };
}
