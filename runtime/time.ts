/**
 * Model time in whole microseconds. Models speak in milliseconds, but sums of those would round:
 * a double holds every tick exactly for 285 years.
 */
export type Ticks = number;

export const TICKS_PER_MS = 1000;

export function toTicks(milliseconds: number): Ticks {
  return Math.floor(milliseconds * TICKS_PER_MS + 0.5);
}

export function toMilliseconds(ticks: Ticks): number {
  return ticks / TICKS_PER_MS;
}
