/**
 * Model time in whole microseconds. Models speak in milliseconds, but sums of those would round:
 * a double holds every tick exactly for 285 years.
 */
export type Ticks = number;

export const TICKS_PER_MS = 1000;

// Written with literals, these two are small enough that V8 always inlines them, and so never boxes a number.

export function toTicks(milliseconds: number): Ticks {
  return Math.floor(milliseconds * 1000 + 0.5);
}

export function toMilliseconds(ticks: Ticks): number {
  return ticks / 1000;
}
