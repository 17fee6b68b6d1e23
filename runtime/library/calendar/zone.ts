// A time zone as a board keeps it: a list of its changes, and then two rules that give each later year's. All times
// are in milliseconds, and the changes are numbered from 0.

export const DAY = 86_400_000;
export const WEEK = 7 * DAY;

/** A change that comes once a year, such as "on the last Sunday of March, at 01:00 UTC". */
export interface YearlyChange {
  /** The first year in which it comes. Years begin in March here, so that a leap day moves no other date. */
  readonly year: number;
  /** It comes in the week that begins so long after the year does. */
  readonly after: number;
  /** Its UTC, modulo a week. */
  readonly phase: number;
}

export interface Zone {
  /** The first is only the time from which the zone is known. */
  readonly changes: readonly number[];
  /** What each of those adds to UTC from then on, followed by the same for each rule. */
  readonly offsets: readonly number[];
  /** They take turns. */
  readonly rules: readonly YearlyChange[];
}

/** Days from the 1st of March of the year 0 to the start of 1970. */
const DAYS_TO_1970 = 719_468;

export function modulo(value: number, period: number): number {
  return value - Math.floor(value / period) * period;
}

export function firstOfMarch(year: number): number {
  const leapDays = Math.floor(year / 4) - Math.floor(year / 100) + Math.floor(year / 400);
  return (365 * year + leapDays - DAYS_TO_1970) * DAY;
}

/** When a change comes, or Infinity if there are not so many. */
export function timeOfChange(zone: Zone, change: number): number {
  const ruled = change - zone.changes.length;
  if (ruled < 0) return zone.changes[change]!;
  if (zone.rules.length === 0) return Infinity;
  const rule = zone.rules[ruled % 2]!;
  const earliest = firstOfMarch(rule.year + Math.floor(ruled / 2)) + rule.after;
  return earliest + modulo(rule.phase - earliest, WEEK);
}

export function offsetAfter(zone: Zone, change: number): number {
  const ruled = change - zone.changes.length;
  return zone.offsets[ruled < 0 ? change : zone.changes.length + (ruled % 2)]!;
}

/** The latest change at a time that the zone knows. The search starts from one that is near. */
export function changeAt(zone: Zone, utc: number, near: number): number {
  let change = near;
  while (timeOfChange(zone, change) > utc) change--;
  while (timeOfChange(zone, change + 1) <= utc) change++;
  return change;
}
