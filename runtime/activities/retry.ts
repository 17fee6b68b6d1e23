// Tries a device again when its reply is damaged, for as long as there is time.
import { failureOf, type Failure } from "../model/activity.ts";
import type { Clock } from "../realtime/program.ts";
import { calling, startOf, workOf, type Later, type Run, type Start, type Work } from "./work.ts";

/** All times are in milliseconds. */
export interface RetryPolicy {
  /** The failures that another try may mend. */
  readonly causes: readonly Failure[];
  /** The most, counting the first. */
  readonly tries: number;
  /** The rest that the device is given after each try. */
  readonly pause: number;
  /** How long a further try takes, if that is not as long as the first. */
  readonly duration?: number | undefined;
  /** The time that all the tries may take. */
  readonly within: number;
}

/** Whether a further try is worth making, and would end in time for the device to rest after it. */
export function mayRetry(policy: RetryPolicy, cause: Failure, tries: number, elapsed: number): boolean {
  const end = elapsed + policy.pause + (policy.duration ?? elapsed / tries);
  return policy.causes.indexOf(cause) >= 0 && tries < policy.tries && end + policy.pause <= policy.within;
}

/** Instant work cannot wait, so it is tried again at once. */
export function performWithRetries<Result>(perform: (argument: undefined) => Result, policy: RetryPolicy): Result {
  for (let tries = 1; ; tries++) {
    try {
      return perform(undefined);
    } catch (thrown) {
      if (!mayRetry(policy, failureOf(thrown), tries, 0)) throw thrown;
    }
  }
}

/** Makes a lasting activity's `start` from its first try and the further ones. */
export type WithRetries = <Result>(first: Start<Result>, further: Start<Result>, policy: RetryPolicy) => Start<Result>;

/** It has no `end`, because a run takes on the work of its first try as it begins. */
interface Plan extends Work, RetryPolicy {
  readonly first: Work;
  readonly further: Work;
  retry(run: Run, cause: Failure): boolean;
}

/** Its `work` is that of the present try. */
interface Tries extends Run {
  plan: Plan;
  /** Seconds on the clock. */
  began: number;
  /** How many have failed. */
  tries?: number;
  isPaused?: boolean;
}

export function createRetrier(now: Clock["now"], later: Later): WithRetries {
  /** By the work of their first try. */
  const plans = new WeakMap<Work, Plan[]>();

  function begin(run: Tries): void {
    run.began = now();
    run.plan = run.work as Plan;
    run.work = run.plan.first;
    run.work.begin(run);
  }

  function retry(run: Tries, cause: Failure): boolean {
    if (run.over) return false;
    if (!run.isPaused) {
      const { pause } = run.plan;
      run.tries = (run.tries ?? 0) + 1;
      run.isPaused = mayRetry(run.plan, cause, run.tries, (now() - run.began) * 1000);
      if (run.isPaused) later(tryAgain, pause, run);
    }
    return run.isPaused;
  }

  function tryAgain(run: Tries): void {
    if (run.over) return;
    if (run.work.end) run.work.end(run);
    run.isPaused = false;
    run.work = run.plan.further;
    run.work.begin(run);
  }

  /** Like activities share one plan. */
  function planOf(first: Work, further: Work, policy: RetryPolicy): Plan {
    const plan = { begin, retry, first, further, ...policy };
    const known = plans.get(first) ?? [];
    const same = known.find((other) => other.further === further && JSON.stringify(other) === JSON.stringify(plan));
    if (!same) plans.set(first, [...known, plan]);
    return same ?? plan;
  }

  return (first, further, policy) => {
    const { chip } = workOf({ start: first });
    // A run has one chip and one count of tries.
    const tryOf = (start: Start<unknown>): Work => {
      const own = workOf({ start });
      return own.chip === chip && own.work.begin !== begin ? own.work : calling(start);
    };
    const firstTry = tryOf(first);
    const assignment = { work: planOf(firstTry, further === first ? firstTry : tryOf(further), policy), chip };
    // The first try's other properties describe the work, as its steps do for the build's estimate of the load.
    return Object.assign(startOf<never>(assignment), first, { assignment });
  };
}
