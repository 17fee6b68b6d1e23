// Drivers that keep their jobs in machine code, in place of runtime/activities/driver.ts.
import type { Failure } from "../../../runtime/model/activity.ts";
import { Health, type Executor } from "../../../runtime/realtime/executor.ts";
import type { Ticks } from "../../../runtime/time.ts";

/** The model that they serve. */
export interface Driven {
  /** Only script can use it. */
  readonly executor: Executor;
  /** Takes a task's latest result, or the cause of its failure, into the model as an inlet does. */
  readonly enter: (task: number, cause: Failure | undefined, time: Ticks) => void;
}

/** A task is known by its place in the list that they were made for. */
export interface MachineDrivers {
  readonly start: (task: number, deadline: number) => void;
  readonly stop: (task: number) => void;
  readonly latest: readonly { result: unknown }[];
}

export function lateCounter(model: Driven): () => void {
  const { lateOutcomes } = Health;
  return () => {
    "rare";
    model.executor.health[lateOutcomes]!++;
  };
}
