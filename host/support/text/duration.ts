import { UserError } from "../../../runtime/errors.ts";
import { toMilliseconds, toTicks } from "../../../runtime/time.ts";

/** Ticks in each unit. */
const UNITS = new Map([
  ["d", 86_400e6],
  ["h", 3600e6],
  ["m", 60e6],
  ["min", 60e6],
  ["s", 1e6],
  ["ms", 1e3],
  ["us", 1],
  ["µs", 1],
  ["μs", 1],
]);
const PART = /(\d+\.?\d*|\.\d+)\s*(\p{L}+)\s*/guy;

/** Reads a duration such as `250ms`, `1.5s` or `1h30m`, as milliseconds. Only 0 needs no unit. */
export function parseDuration(text: string): number {
  const trimmed = text.trim();
  if (trimmed === "0") return 0;
  let ticks = 0;
  let length = 0;
  for (const [part, amount, unit] of trimmed.matchAll(PART)) {
    ticks += Number(amount) * (UNITS.get(unit!) ?? NaN);
    length += part.length;
  }
  if (length === 0 || length < trimmed.length || Number.isNaN(ticks)) {
    throw new UserError(`"${text}" is not a duration; write a number and a unit (us, ms, s, m, h or d), such as 250ms`);
  }
  if (ticks > Number.MAX_SAFE_INTEGER) throw new UserError(`${text} is too long: model time ends after 285 years`);
  return toMilliseconds(Math.round(ticks));
}

/** Writes milliseconds so that `parseDuration` reads them back exactly, such as `250ms` or `1h30m2.5s`. */
export function formatDuration(milliseconds: number): string {
  if (milliseconds < 0) return `-${formatDuration(-milliseconds)}`;
  let ticks = toTicks(milliseconds);
  if (ticks < 1e6) return `${toMilliseconds(ticks)}ms`;
  let text = "";
  for (const unit of ["d", "h", "m"]) {
    const size = UNITS.get(unit)!;
    if (ticks >= size) text += `${(ticks - (ticks % size)) / size}${unit}`;
    ticks %= size;
  }
  return ticks > 0 ? `${text}${ticks / 1e6}s` : text;
}
