// Shares buses between devices. A transfer is over before anything else can run, so a bus is reserved for
// one step at a time, and is free while a chip converts.
import { failureOf, type Job } from "../model/activity.ts";
import { failRun, startOf, type Later, type Run, type Work } from "./work.ts";

export interface Claimant {
  /** Jobs with the same claim never overlap, as when they use one converter. */
  readonly claim: string;
}

/** Each step uses the bus and returns the milliseconds to wait before the next. The last returns the result. */
export type Steps<Chip, Result> = readonly [...((chip: Chip) => number)[], (chip: Chip) => Result];

/** Shows its steps to the build's estimate of the processor's load. */
export interface Stepped {
  readonly steps: readonly ((chip: never) => unknown)[];
}

/** Makes a lasting activity's `start`. */
export type InSteps = <Chip extends Claimant, Result>(
  chip: Chip,
  steps: Steps<Chip, Result>,
) => ((job: Job<undefined, Result>) => () => void) & Stepped;

type SteppedWork = Work & { readonly steps: Steps<Claimant, unknown> };

interface Turn extends Run {
  readonly work: SteppedWork;
  readonly chip: Claimant;
  /** How many it has taken. */
  step: number;
}

/**
 * Of the steps that are ready, it runs the one whose job has the earliest deadline, and then gives way.
 *
 * @param waiting Holds the runs whose steps are ready.
 */
export function createArbiter(later: Later, waiting: Run[] = []): InSteps {
  /** Not kept sorted: on Espruino, inserting into an array leaves work for the collector. */
  const ready = waiting as Turn[];
  const claimed: Record<string, boolean> = {};
  const busy = { turns: 0, isServing: false };
  const works = new WeakMap<object, SteppedWork>();

  /** Not at once, because a more urgent job may start in this same instant. */
  function enqueue(turn: Turn): void {
    turn.step = 0;
    busy.turns++;
    later(wake, 0, turn);
  }

  /** Its wait is over, and so may be others', whose timers have yet to run. */
  function wake(turn: Turn): void {
    if (busy.turns === 1) take(turn);
    else {
      ready.push(turn);
      serveSoon();
    }
  }

  function serveSoon(): void {
    if (!busy.isServing) later(serve, 0);
    busy.isServing = true;
  }

  function serve(): void {
    busy.isServing = false;
    let urgent: Turn | undefined;
    for (const turn of ready) {
      if ((!urgent || turn.deadline < urgent.deadline) && (turn.step || turn.over || !claimed[turn.chip.claim]))
        urgent = turn;
    }
    if (!urgent) return;
    ready.splice(ready.indexOf(urgent), 1);
    take(urgent);
    if (ready.length) serveSoon();
  }

  /** A cancelled job that has begun runs on, so that no chip is left halfway. Its outcome is then late, and dropped. */
  function take(turn: Turn): void {
    if (turn.step || !turn.over) {
      try {
        const answer = turn.work.steps[turn.step++]!(turn.chip);
        claimed[turn.chip.claim] = turn.step < turn.work.steps.length;
        if (claimed[turn.chip.claim]) return void later(wake, answer as number, turn);
        turn.report(turn, false, answer);
      } catch (thrown) {
        claimed[turn.chip.claim] = false;
        failRun(turn, failureOf(thrown));
      }
    }
    busy.turns--;
  }

  return (chip, steps) => {
    if (!works.has(steps)) works.set(steps, { begin: enqueue, steps: steps as SteppedWork["steps"] });
    return Object.assign(startOf({ work: works.get(steps)!, chip }), { steps }) as never;
  };
}
