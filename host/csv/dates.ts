// Dates and times of day. One with no zone is taken as written, whatever zone this computer is in.
import { toTicks, type Ticks } from "../../runtime/time.ts";

export type DateOrder = "day-first" | "month-first";

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const CLOCK = String.raw`(?<hour>\d+):(?<minute>[0-5]\d)(?::(?<second>[0-5]\d))?(?:[.,](?<fraction>\d+))?\s?(?<half>[ap])?(?:\.?m\.?)?`;
const ZONE = String.raw`\s?(?:z|utc|gmt)?(?:(?<sign>[+-])(?<zoneHour>\d\d):?(?<zoneMinute>\d\d)?)?`;
const PART = String.raw`\d{1,4}|(?:${MONTHS.join("|")})[a-z]*`;
/** Its parts are joined by the same mark twice, or by spaces if the month is named. */
const DATE = String.raw`(?=\d+([-/.])\d+\1|[-\d/. ]*(?:${MONTHS.join("|")}))(?<a>${PART})(?<mark>[-/. ]) ?(?<b>${PART})[-/., ] ?(?<c>\d{4}|\d\d?)`;
const MOMENT = new RegExp(`^(?=.)(?:${DATE})?(?:(?:^|t|,? +)${CLOCK}${ZONE})?$`, "i");

type Fields = Partial<Record<string, string>>;

export function looksLikeMoment(cell: string): boolean {
  return MOMENT.test(cell);
}

/** Ticks since 1970, or since midnight if there is no date. Gives NaN if the cell is no such thing. */
export function readMoment(cell: string, order: DateOrder): Ticks {
  const fields: Fields | undefined = MOMENT.exec(cell)?.groups;
  if (!fields) return NaN;
  const { sign, zoneHour = 0, zoneMinute = 0 } = fields;
  const zone = (sign === "-" ? -1 : 1) * (Number(zoneHour) * 60 + Number(zoneMinute)) * 60_000;
  const clock = fields.hour === undefined ? 0 : clockTime(fields);
  return (
    toTicks(clock - zone) + (fields.a === undefined ? 0 : clock > 86_400_000 ? NaN : midnight(fields, order) * 1000)
  );
}

function clockTime({ a: date, hour, minute, second, fraction, half }: Fields): number {
  const part = Number(`0.${fraction ?? 0}`);
  // Such as 12:30.5, which is how a spreadsheet shows minutes and seconds.
  if (second === undefined && fraction !== undefined)
    return date ? NaN : (Number(hour) * 60 + Number(minute) + part) * 1000;
  if (half && Number(hour) > 12) return NaN;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hour);
  return ((hours * 60 + Number(minute)) * 60 + Number(second ?? 0) + part) * 1000;
}

function midnight({ a = "", b = "", c = "", mark }: Fields, order: DateOrder): number {
  const isName = (part: string): boolean => Number.isNaN(Number(part));
  // Dots come only from countries that put the day first.
  const isMonthFirst = isName(a) || (order === "month-first" && mark !== "." && !isName(b));
  const [year, month, day] = /^\d{4}$/.test(a) ? [a, b, c] : isMonthFirst ? [c, a, b] : [c, b, a];
  const monthIndex = isName(month) ? MONTHS.indexOf(month.slice(0, 3).toLowerCase()) : Number(month) - 1;
  const date = new Date(Date.UTC(Number(year) + (year.length === 2 ? 2000 : 0), monthIndex, Number(day)));
  return date.getUTCMonth() === monthIndex && date.getUTCDate() === Number(day) ? date.getTime() : NaN;
}
