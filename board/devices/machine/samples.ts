// Takes the samples of I2C chips in machine code. The steps, the arbiter and the retries are those that script runs,
// but every job's record is there from the start, and only the transfers themselves are left to Espruino.
import { createArbiter, type Stepped } from "../../../runtime/activities/arbiter.ts";
import { createRetrier, type RetryPolicy } from "../../../runtime/activities/retry.ts";
import { workOf, type Later, type Run, type Work } from "../../../runtime/activities/work.ts";
import type { Failure, Lasting } from "../../../runtime/model/activity.ts";
import type { Ticks } from "../../../runtime/time.ts";
import type { I2cChip } from "../i2c.ts";
import { lateCounter, type Driven, type MachineDrivers } from "./drivers.ts";

/** It has the fields that the arbiter and the retrier would add. */
interface Sample extends Run {
  readonly place: number;
  readonly task: number;
  deadline: number;
  /** What its timer will do, while it has one. */
  action: ((run: never) => void) | undefined;
  isPosted: boolean;
  cause: Failure | undefined;
  step: number;
  began: number;
  tries: number;
  isPaused: boolean;
}

/** A task's present job, one that was cancelled after it had begun, and one that was cancelled as it waited. */
const RUNS_PER_TASK = 3;
/** Bytes. */
const LONGEST_REPLY = 26;

const received = new Uint8Array(LONGEST_REPLY);
const reply: number[] = [];

function send(chip: I2cChip, data: number | readonly number[]): void {
  "script";
  chip.bus.writeTo(chip.address, data);
}

function receive(chip: I2cChip, count: number): void {
  "script";
  received.set(chip.bus.readFrom(chip.address, count));
}

/** The bus as machine code has it. A chip's address is script's own record of it, and a reply lasts until the next. */
const RELAY = {
  writeTo: send,
  readFrom(chip: I2cChip, count: number): number[] {
    receive(chip, count);
    reply.length = 0;
    for (let place = 0; place < count; place++) reply.push(received[place]!);
    return reply;
  },
};

/** @param activities Each is that of an `i2cDriver`, perhaps with retries. */
export function createSampleDrivers(activities: readonly Lasting<never, unknown>[], model: Driven): MachineDrivers {
  const countLate = lateCounter(model);
  const runs: Sample[] = [];
  const ready: Run[] = [];

  const later: Later = (action, milliseconds, run) => {
    const sample = (run as Sample | undefined) ?? runs[runs.length - 1]!;
    sample.action = action;
    setTimeout(resume, milliseconds, sample.place);
  };

  function resume(place: number): void {
    "native 0 | 0";
    const run = runs[place]!;
    const { action } = run;
    run.action = undefined;
    action!(run as never);
  }

  /** With no record to spare the bus has too much to do, and the sample is left to time out. */
  function start(task: number, deadline: number): void {
    for (const run of runs) {
      if (run.task !== task || run.action || run.isPosted || ready.indexOf(run) >= 0) continue;
      run.deadline = deadline;
      run.over = run.isPaused = false;
      run.tries = 0;
      run.began = getTime();
      run.work.begin(run);
      return;
    }
  }

  function stop(task: number): void {
    for (const run of runs) if (run.task === task) run.over = true;
  }

  function report(run: Sample, isFailure: boolean, cause: Failure): void {
    run.cause = isFailure ? cause : undefined;
    run.isPosted = post(run.place);
  }

  function post(place: number): boolean {
    "script Boolean()";
    return model.executor.post(deliver, place);
  }

  function deliver(place: number, time: Ticks): void {
    "native 0 | 0, Number()";
    const run = runs[place]!;
    run.isPosted = false;
    if (run.over) countLate();
    else model.enter(run.task, run.cause, time);
  }

  const inSteps = createArbiter(later, ready);
  const withRetries = createRetrier(() => getTime(), later);

  function addRun(task: number, work: Work, chip: unknown, plan: Run["plan"]): void {
    const idle = { argument: undefined, deadline: 0, over: true, action: undefined, isPosted: false, cause: undefined };
    const progress = { step: 0, began: 0, tries: 0, isPaused: false };
    runs.push({ place: runs.length, task, work, chip, ...(plan && { plan }), report, ...idle, ...progress });
  }

  const latest = activities.map(({ start: given }, task) => {
    const { work, chip } = workOf({ start: given }) as { work: Work & Partial<RetryPolicy>; chip: I2cChip };
    const own = { ...chip, address: chip, bus: RELAY };
    const slot = { result: undefined as unknown };
    const steps = [...(given as unknown as Stepped).steps] as ((chip: typeof own) => number)[];
    const read = steps.pop()!;
    const once = inSteps(own, [...steps, (it) => void (slot.result = read(it))]);
    const { causes, tries, pause, duration, within } = work;
    const retried = causes && withRetries(once, once, { causes, tries, pause, duration, within } as RetryPolicy);
    const plan = retried && (workOf({ start: retried }).work as Work & Run["plan"]);
    for (let count = 0; count < RUNS_PER_TASK; count++) addRun(task, workOf({ start: once }).work, own, plan);
    return slot;
  });
  // The arbiter's own timer needs a record too.
  addRun(activities.length, runs[0]!.work, runs[0]!.chip, undefined);

  return { start, stop, latest };
}
