// Keeps an output's activity from starting while the link that commands it is lost.
import { fail, type AnyActivity } from "../model/activity.ts";

export interface Guarded {
  readonly activity: AnyActivity;
  /** Sets the level that was last asked for, if it is one that was refused with a failure. */
  readonly resume: (() => void) | undefined;
}

/** @param fails Whether it then fails as "disconnected", rather than do nothing. */
export function guarded(activity: AnyActivity, linksLost: ArrayLike<number>, link: number, fails: boolean): Guarded {
  const isInstant = "perform" in activity;
  const work = (isInstant ? activity.perform : activity.start) as (argument: unknown) => never;
  const resumes = fails && isInstant && activity.isLevel === true;
  const wanted: { level: unknown } = { level: undefined };

  function attempt(argument: unknown): undefined {
    if (resumes) wanted.level = argument;
    if (!linksLost[link]) return work(argument);
    if (fails) fail("disconnected");
  }

  function resume(): void {
    if (wanted.level !== undefined) work(wanted.level);
  }

  return {
    activity: isInstant ? { ...activity, perform: attempt } : { ...activity, start: attempt },
    resume: resumes ? resume : undefined,
  };
}
