// Works a zone's changes and rules out from `Intl`, as a model loads. The years that it looks at are fixed, so that a
// model builds the same program on any day.
import { UserError } from "../../errors.ts";
import { DAY, firstOfMarch, modulo, WEEK, type YearlyChange, type Zone } from "./zone.ts";

interface Change {
  readonly at: number;
  readonly offset: number;
}

/** The time zone database lists single changes up to 2087. The years after that are enough to pin any rule down. */
const HORIZON = Date.UTC(2116, 0);
/** No two changes are closer than this. */
const STRIDE = 6 * DAY;

const surveyed = new Map<string, Zone>();

export function zoneNamed(name: string, since: number): Zone {
  const key = `${since} ${name}`;
  if (!surveyed.has(key)) surveyed.set(key, condense(changesOf(offsetReader(name), Date.UTC(since, 0))));
  return surveyed.get(key)!;
}

function offsetReader(timeZone: string): (utc: number) => number {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat("en-US", { timeZone, year: "numeric", timeZoneName: "longOffset" });
  } catch (cause) {
    throw new UserError(`"${timeZone}" is not a time zone; name one such as "Europe/London" or "UTC"`, { cause });
  }
  return (utc) => {
    const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT([+-])?(\d+)?:?(\d+)?:?(\d+)?/.exec(format.format(utc))!;
    return (sign === "-" ? -1000 : 1000) * (3600 * Number(hours) + 60 * Number(minutes) + Number(seconds));
  };
}

function changesOf(offsetAt: (utc: number) => number, from: number): Change[] {
  const changes = [{ at: from, offset: offsetAt(from) }];
  for (let early = from; early < HORIZON;) {
    const { offset } = changes.at(-1)!;
    let late = early + STRIDE;
    if (offsetAt(late) !== offset) {
      while (late - early > 1000) {
        const middle = early + Math.floor((late - early) / 2000) * 1000;
        if (offsetAt(middle) === offset) early = middle;
        else late = middle;
      }
      changes.push({ at: late, offset: offsetAt(late) });
    }
    early = late;
  }
  return changes;
}

/** Replaces as many of the last changes as it can with rules. */
function condense(changes: readonly Change[]): Zone {
  let listed = changes.length;
  let rules: YearlyChange[] = [];
  const goesOn = changes.at(-1)!.at > HORIZON - 366 * DAY;
  for (let first = listed - 2; goesOn && first > 0; first--) {
    const fitted = [0, 1].map((turn) => ruleFor(changes.slice(first).filter((_, place) => place % 2 === turn)));
    if (!fitted.every((rule) => rule !== undefined)) break;
    [listed, rules] = [first, fitted];
  }
  return {
    changes: changes.slice(0, listed).map(({ at }) => at),
    offsets: changes.slice(0, listed + rules.length).map(({ offset }) => offset),
    rules,
  };
}

/** The rule that gives these changes, one in each year, if there is one. */
function ruleFor(changes: readonly Change[]): YearlyChange | undefined {
  const { at, offset } = changes[0]!;
  const calendarYear = new Date(at).getUTCFullYear();
  const year = at < firstOfMarch(calendarYear) ? calendarYear - 1 : calendarYear;
  const phase = modulo(at, WEEK);
  const intoYear = changes.map((change, years) => change.at - firstOfMarch(year + years));
  const after = Math.min(...intoYear);
  const areAlike = changes.every((change) => change.offset === offset && modulo(change.at, WEEK) === phase);
  return areAlike && Math.max(...intoYear) < after + WEEK ? { year, after, phase } : undefined;
}
