// What a board says of its log, and how it is told the time.
import { LOG } from "../../../../runtime/protocol/link.ts";
import { toMilliseconds } from "../../../../runtime/time.ts";
import { Silence, type Session } from "../session.ts";

export interface Telling {
  /** The UTC of the board's model time 0, and its model time as it was told so. Both are in milliseconds. */
  readonly origin: number;
  readonly toldAt: number;
}

/** `origin` is 0 if this boot has not been told the time. */
export interface Description extends Telling {
  /** The number of this boot's first cell. */
  readonly first: number;
  readonly pageCells: number;
  readonly pages: number;
}

/** @param telling The board heeds it only if `next` is the number of its next cell. */
export async function describeLog(
  session: Session,
  telling?: Telling & { readonly next: number },
): Promise<Description> {
  const details = telling ? `${telling.next},0,${telling.origin},${telling.toldAt}` : "-1,0";
  const numbers = (await session.readOnce(`${LOG},${details}`)).split(",").map(Number);
  const [first = -1, pageCells = 0, pages = 0, origin = NaN, toldAt = NaN] = numbers;
  if (!(first >= 0 && pageCells > 0 && pages > 0 && [...numbers, toldAt].every(Number.isSafeInteger)))
    throw new Silence();
  return { first, pageCells, pages, origin, toldAt };
}

/** For a board that has just started, and may be left alone from now on. One that waits for a run is told by that. */
export async function tellTime(session: Session): Promise<void> {
  const { first } = await describeLog(session);
  const { time, logged, sentAt, receivedAt } = await session.poll(false, undefined);
  const toldAt = Math.floor(toMilliseconds(time));
  const origin = Math.round(Date.now() - ((receivedAt - sentAt) / 2) * 1000) - toldAt;
  if (time >= 0) await describeLog(session, { next: first + logged, origin, toldAt });
}
