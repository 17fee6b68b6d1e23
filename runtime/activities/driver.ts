import { Health, type Executor } from "../realtime/executor.ts";
import type { Ticks } from "../time.ts";
import type { Run, Work } from "./work.ts";

/** A task is known by its place in the lists that `createDrivers` was given. */
export interface Drivers {
  readonly start: (task: number, argument: unknown, deadline: number) => void;
  readonly stop: (task: number) => void;
}

interface TaskRun extends Run {
  readonly task: number;
}

interface Outcome {
  readonly run: TaskRun;
  readonly isFailure: boolean;
  readonly value: unknown;
}

/**
 * Runs the jobs of lasting activities, one at a time for each. Whether an outcome is late is decided when its
 * turn comes in model time, after any deadline or change of phase that came before it.
 *
 * @param works With `chips`, what `workOf` gives for each activity.
 * @param onOutcome Takes a result, or the cause of a failure, into the model as an inlet does.
 */
export function createDrivers(
  works: readonly Work[],
  chips: readonly unknown[],
  executor: () => Executor,
  onOutcome: (task: number, isFailure: boolean, value: unknown, time: Ticks) => void,
): Drivers {
  "rare";
  const runs: (TaskRun | undefined)[] = [];

  function start(task: number, argument: unknown, deadline: number): void {
    const run: TaskRun = { work: works[task]!, chip: chips[task], task, argument, deadline, report };
    runs[task] = run;
    run.work.begin(run);
  }

  function stop(task: number): void {
    const run = runs[task];
    if (!run) return;
    runs[task] = undefined;
    run.over = true;
    if (run.work.end) run.work.end(run);
  }

  function report(run: TaskRun, isFailure: boolean, value: unknown, stamp?: number): void {
    executor().post(deliver, { run, isFailure, value }, stamp);
  }

  function deliver(outcome: Outcome, time: Ticks): void {
    if (outcome.run.over) {
      executor().health[Health.lateOutcomes]!++;
      return;
    }
    if (!works[outcome.run.task]!.streaming) stop(outcome.run.task);
    onOutcome(outcome.run.task, outcome.isFailure, outcome.value, time);
  }

  return { start, stop };
}
