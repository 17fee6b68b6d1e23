// What can be said of the boots in which a board never learnt the time. Each has its own clock, and they came one
// after another between two known moments. What their lengths leave over was spent without power, in unknown shares.
import type { Cell } from "./cells.ts";

/** In milliseconds since 1970. Bounds are present only if `utc` is an estimate, and `earliest` may be unknown even then. */
export interface Dating {
  readonly utc: number;
  readonly earliest?: number | undefined;
  readonly latest?: number | undefined;
}

type Undated = Pick<Cell, "number" | "counts" | "stamp">;

/** The moment after which some cells were written. */
export interface Precedent {
  readonly number: number;
  readonly earliest: number;
}

/** Dates cells that were written after `precedent`, if there is one, and before the UTC `end`. */
export function estimateDates(cells: readonly Undated[], precedent: Precedent | undefined, end: number): Dating[] {
  let running = 0;
  let cuts = 0;
  const places = cells.map((cell, at) => {
    const before = cells[at - 1];
    const isSameBoot = cell.counts === "running" && before?.number === cell.number - 1;
    if (isSameBoot) running += cell.stamp - before.stamp;
    // Where the start of a boot is missing, it may have begun before the precedent.
    else if (cell.counts === "booted") running += cell.stamp;
    if (cell.counts === "booted") cuts++;
    return { running, cuts };
  });
  const spare = precedent ? end - precedent.earliest - running : 0;
  // Each cut tears at most one cell, so more that are missing were overwritten, and took time of their own.
  const isUnbroken = precedent !== undefined && cells.length > 0 && cells[0]!.number <= precedent.number + 2;
  return places.map((place) => {
    const [forwards, backwards] = [spare, 0].map((less) => end - (running - place.running) - less) as [number, number];
    const utc = isUnbroken ? Math.round(forwards + (spare * place.cuts) / (cuts + 1)) : backwards;
    // A clock that runs fast can leave less than nothing to spare.
    return { utc, earliest: precedent && Math.min(forwards, backwards), latest: Math.max(forwards, backwards) };
  });
}
