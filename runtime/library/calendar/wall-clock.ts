// Follows the times of a schedule on the clock of a zone. That clock stands still through an hour that is repeated,
// so each time passes once. Those in an hour that is skipped pass together, as it jumps.
import { LONGEST_DELAY, USUAL_YEAR } from "../../model/time-of-day.ts";
import { demand, insist, wholeNumber } from "../../model/checks.ts";
import type { Times } from "./times.ts";
import { zoneNamed } from "./zone-survey.ts";
import { changeAt, DAY, offsetAfter, timeOfChange, type Zone } from "./zone.ts";

export interface ZoneOptions {
  /** Such as "Europe/London". */
  readonly zone: string;
  /** The first year that it knows, by default 2020. An earlier time is from a host whose clock is not set. */
  readonly since?: number;
}

export interface Plan {
  readonly zone: Zone;
  readonly period: number;
  readonly times: readonly number[];
}

export interface WallClock {
  isKnown: boolean;
  /** UTC at model time 0. */
  origin: number;
  /** The zone's latest change. */
  change: number;
  /** How many of the plan's times have passed since a Monday long ago. */
  passed: number;
  /** The model time at which that may next change. */
  due: number;
}

export const UNSET: WallClock = { isKnown: false, origin: 0, change: 0, passed: 0, due: Infinity };

const USUAL_SINCE = 2020;
/** The 22nd of December 1969, which is before any time that a zone knows. */
const A_MONDAY = -10 * DAY;

export function planOf({ zone, since = USUAL_SINCE }: ZoneOptions, { period, moments }: Times): Plan {
  insist("zone", zone, typeof zone === "string", 'the name of a time zone, such as "Europe/London"');
  demand({ since }, wholeNumber(1970, USUAL_YEAR));
  return { zone: zoneNamed(zone, since), period, times: moments.map(({ at }) => at) };
}

/**
 * Takes a time that the host has sent. Returns how far that moves the clock, which is Infinity the first time.
 * One that is only a little behind has been held up on its way, and must not undo what has just been done.
 */
export function setClock(clock: WallClock, plan: Plan, utc: number, now: number): number {
  const origin = Math.round(utc - now);
  const step = clock.isKnown ? origin - clock.origin : Infinity;
  if (!(utc >= plan.zone.changes[0]!) || (step < 0 && step >= -LONGEST_DELAY)) return 0;
  clock.isKnown = true;
  clock.origin = origin;
  return step;
}

/** Brings `passed` and `due` up to date. */
export function readClock(clock: WallClock, plan: Plan, now: number): void {
  if (!clock.isKnown) return;
  const { zone, period, times } = plan;
  const utc = Math.max(clock.origin + Math.floor(now), zone.changes[0]!);
  const change = changeAt(zone, utc, clock.change);
  const offset = offsetAfter(zone, change);
  const beforeChange = timeOfChange(zone, change) - 1 + offsetAfter(zone, Math.max(change - 1, 0));
  const local = Math.max(utc + offset, beforeChange);

  const periods = Math.floor((local - A_MONDAY) / period);
  const start = A_MONDAY + periods * period;
  let place = 0;
  while (place < times.length && start + times[place]! <= local) place++;
  const next = start + (place < times.length ? times[place]! : period + times[0]!);

  clock.change = change;
  clock.passed = periods * times.length + place;
  clock.due = Math.min(next - offset, timeOfChange(zone, change + 1)) - clock.origin;
}
