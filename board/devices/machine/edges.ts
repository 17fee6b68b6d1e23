// Streams pins' levels into machine code. Script watches each pin, and posts its outcomes as numbers.
import { workOf, type Run } from "../../../runtime/activities/work.ts";
import type { Lasting } from "../../../runtime/model/activity.ts";
import type { Ticks } from "../../../runtime/time.ts";
import { unwatch, watch, type Watch } from "../digital.ts";
import { lateCounter, type Driven, type MachineDrivers } from "./drivers.ts";

// An outcome is the number of its job, with one of these in the lowest bits.
const HIGH = 1;
const FAILED = 2;
const OUTCOME_BITS = 3;
const NO_JOB = 0;

type Numbered = Pick<Watch, "chip" | "report" | "id"> & { job: number };

/** @param activities Each is from `digitalEdges`. */
export function createEdgeDrivers(activities: readonly Lasting<never, unknown>[], model: Driven): MachineDrivers {
  const jobs = new Int32Array(activities.length);
  const issued = new Int32Array(1);
  const latest = activities.map(() => ({ result: false }));
  const runs = activities.map((activity) => ({ chip: workOf(activity).chip, report, job: NO_JOB }) as Numbered);
  const countLate = lateCounter(model);

  function start(task: number): void {
    issued[0] = (issued[0]! + (OUTCOME_BITS + 1)) | 0;
    jobs[task] = issued[0];
    begin(task, issued[0]);
  }

  function stop(task: number): void {
    jobs[task] = NO_JOB;
    end(task);
  }

  function begin(task: number, job: number): void {
    "rare";
    runs[task]!.job = job;
    watch(runs[task] as never);
  }

  function end(task: number): void {
    "rare";
    unwatch(runs[task] as never);
    runs[task]!.id = undefined;
  }

  function report(run: Run & Numbered, isFailure: boolean, level: boolean, stamp?: number): void {
    model.executor.post(deliver, run.job + (isFailure ? FAILED : level ? HIGH : 0), stamp);
  }

  function deliver(outcome: number, time: Ticks): void {
    "native 0 | 0, Number()";
    const task = jobs.indexOf(outcome & ~OUTCOME_BITS);
    if (task < 0) countLate();
    else {
      latest[task]!.result = (outcome & HIGH) !== 0;
      model.enter(task, outcome & FAILED ? "error" : undefined, time);
    }
  }

  return { start, stop, latest };
}
