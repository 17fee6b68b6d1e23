// Reads the times of a schedule, such as "06:30" and "Mon-Fri 06:30".
import { UserError } from "../../errors.ts";
import { DAY, WEEK } from "./zone.ts";

export interface Times {
  /** A day, or a week from Monday. */
  readonly period: number;
  /** Milliseconds into the period, in order, each with the place of the text that it came from. */
  readonly moments: readonly { readonly at: number; readonly place: number }[];
}

const DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const TIME = /^(?:(.*\S)\s+)?([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?$/;

export function readTimes(texts: readonly string[]): Times {
  if (texts.length === 0) throw new UserError('"at" needs a time, such as "06:30" or "Mon-Fri 06:30"');
  const read = texts.map(readTime);
  const isDaily = read.every(({ days }) => days.length === DAYS.length);
  const moments = read
    .flatMap(({ days, time }, place) => (isDaily ? [0] : days).map((day) => ({ at: day * DAY + time, place })))
    .sort((first, second) => first.at - second.at);
  const clash = moments.findIndex(({ at }, index) => at === moments[index + 1]?.at);
  if (clash < 0) return { period: isDaily ? DAY : WEEK, moments };
  throw new UserError(
    `"${texts[moments[clash]!.place]!}" and "${texts[moments[clash + 1]!.place]!}" name the same time`,
  );
}

function readTime(text: string): { days: number[]; time: number } {
  const [, days = "Mon-Sun", hours, minutes, seconds = 0] =
    TIME.exec(typeof text === "string" ? text.trim() : "") ?? [];
  const named = days.split(",").flatMap(readDays);
  if (hours === undefined || named.includes(-1)) {
    throw new UserError(
      `"${text}" is not a time; write "06:30", "Sat,Sun 08:00" or "Mon-Fri 18:45:30", up to 23:59:59`,
    );
  }
  return { days: [...new Set(named)], time: 1000 * (3600 * Number(hours) + 60 * Number(minutes) + Number(seconds)) };
}

/** A day, or a range that may run over the weekend. Anything else gives -1. */
function readDays(range: string): number[] {
  const ends = range.split(/[-–]/).map((end) => end.trim().toLowerCase());
  const [first = -1, last = first] = ends.map((end) => DAYS.findIndex((day) => end.length > 2 && day.startsWith(end)));
  if (first < 0 || last < 0 || ends.length > 2) return [-1];
  return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, step) => (first + step) % 7);
}
