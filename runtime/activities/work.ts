// The form in which lasting activities run. A closure costs a board RAM for as long as it lasts, and time to make, so
// like activities share one `Work`, and all that a job has to remember is in one record, its `Run`.
import { failureOf, type Failure, type Lasting } from "../model/activity.ts";

export interface Work {
  /** It does not throw, but reports a failure. */
  begin(run: Run): void;
  /** Releases what the run holds, however it has ended. */
  end?(run: Run): void;
  readonly streaming?: boolean;
}

/** A work, and what tells one activity from the others that share it. */
export interface Assignment {
  readonly work: Work;
  readonly chip?: unknown;
}

/** A work adds the fields that it needs. */
export interface Run extends Assignment {
  work: Work;
  readonly argument: unknown;
  /** Model time, in milliseconds. */
  readonly deadline: number;
  /** `stamp` is as for a job's `resolve`. */
  report(run: Run, isFailure: boolean, value: unknown, stamp?: number): void;
  /** Whoever ends it sets this first. */
  over?: boolean;
  /** Where a failed run may be tried again. `retry` returns whether it will be. */
  plan?: { retry(run: Run, cause: Failure): boolean };
}

/** A timer that hands its action the run, which then needs no closure. */
export type Later = <Subject extends Run>(
  action: (run: Subject) => void,
  milliseconds: number,
  run?: Subject,
) => unknown;

export function failRun(run: Run, cause: Failure): void {
  if (!(run.plan && run.plan.retry(run, cause))) run.report(run, true, cause);
}

export type Start<Result> = Lasting<undefined, Result>["start"];

interface Call extends Run {
  readonly work: Work & Lasting<unknown, unknown>;
  release?: (() => void) | undefined;
}

function call(run: Call): void {
  try {
    run.release = run.work.start({
      argument: run.argument,
      deadline: run.deadline,
      resolve: (result, stamp) => run.report(run, false, result, stamp),
      fail: (cause) => failRun(run, cause),
    });
  } catch (thrown) {
    failRun(run, failureOf(thrown));
  }
}

function release(run: Call): void {
  const releaseJob = run.release;
  run.release = undefined;
  if (typeof releaseJob === "function") releaseJob();
}

/** The work of calling any `start`. */
export function calling(start: Lasting<never, unknown>["start"]): Work {
  return { begin: call, end: release, start } as Work;
}

/** Whether a work, or one that it is made of, calls a `start`, which may give anything as the cause of a failure. */
export function callsStart(work: unknown): boolean {
  if (typeof work !== "object" || !work || !("begin" in work)) return false;
  return work.begin === call || Object.values(work).some(callsStart);
}

/** What a lasting activity does. A `start` that `startOf` made is not needed for that. */
export function workOf({ start, streaming }: Lasting<never, unknown>): Assignment {
  const { work, chip }: Assignment = (start as { assignment?: Assignment }).assignment ?? { work: calling(start) };
  return { work: !streaming === !work.streaming ? work : { ...work, streaming: !work.streaming }, chip };
}

/** Offers a work as a lasting activity's `start`, which other code may call with a job of its own. */
export function startOf<Result>(assignment: Assignment): Start<Result> {
  const start: Start<Result> = (job) => {
    const run: Run = {
      work: assignment.work,
      chip: assignment.chip,
      argument: job.argument,
      deadline: job.deadline,
      report: (_run, isFailure, value, stamp) =>
        isFailure ? job.fail(value as never) : job.resolve(value as Result, stamp),
    };
    run.work.begin(run);
    return () => {
      run.over = true;
      if (run.work.end) run.work.end(run);
    };
  };
  return Object.assign(start, { assignment });
}
