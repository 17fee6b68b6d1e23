// The time of day is an input like any other: the host sends it, and in a simulation a twin gives it. So model time
// never moves for it, a recording holds it, and a node that does not ask for it has no channel for it.
import { UserError } from "../errors.ts";
import { activity, type Activity, type AnyActivity, type Signal } from "./activity.ts";
import { f64 } from "./port-types.ts";

/** Milliseconds after which a time that is on its way is not delivered. So none is out by more than this. */
export const LONGEST_DELAY = 3000;

/** A simulation starts on this Monday, unless it is given a date. */
export const USUAL_YEAR = 2024;
export const USUAL_DATE = Date.UTC(USUAL_YEAR, 0);

/** Text in ISO 8601, milliseconds since 1970, or "unknown" for a simulation in which nothing tells the time. */
export type StartDate = Date | number | string;

const ISO_DATE = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/;
const LAST_DATE = Date.UTC(10_000, 0);

/**
 * Hold it once, at the start. It gives the UTC in milliseconds since 1970, or NaN if that is not known yet. From then
 * on it gives each time that the host sends, whatever the phase.
 *
 * @param from The earliest date that its owner can deal with. A simulation that starts sooner is refused.
 */
export function timeOfDay(from = -Infinity): Activity<undefined, number> {
  return activity({
    result: f64,
    timeOfDay: { from },
    twin: { signal: clockFrom(USUAL_DATE) },
    perform: () => NaN,
  });
}

/** The same activity, in a simulation that starts at a date, or at NaN. */
export function startingAt(date: number, given: AnyActivity): AnyActivity {
  const { from } = given.timeOfDay!;
  if (date < from) {
    const [known, wanted] = [from, date].map((utc) => new Date(utc).getUTCFullYear());
    throw new UserError(`knows its time zone from ${known!} on; to start earlier, give it since: ${wanted!}`);
  }
  return { ...given, twin: { signal: clockFrom(date) } };
}

/** In milliseconds since 1970, or NaN for "unknown". A time without its offset would differ between computers. */
export function readDate(date: StartDate | undefined): number | undefined {
  if (date === undefined) return undefined;
  if (date === "unknown") return NaN;
  const utc = typeof date === "string" ? parseIso(date) : Number(date);
  if (Math.abs(utc) < LAST_DATE) return utc;
  throw new UserError(`"${String(date)}" is not a date; write 2027-03-28, 2027-03-28T05:30Z or 2027-03-28T06:30+01:00`);
}

function parseIso(text: string): number {
  const day = ISO_DATE.exec(text)?.[1] ?? "";
  // `Date.parse` takes the 30th of February for a day in March.
  return new Date(day).getUTCDate() === Number(day.slice(-2)) ? Date.parse(text) : NaN;
}

function clockFrom(date: number): Signal<number> {
  return (time) => date + time;
}
