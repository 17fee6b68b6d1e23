// How a board's log lies in its pages of flash. board/firmware/link/log.ts writes it.
import { crc32 } from "node:zlib";
import { FIRST_RECORD } from "../../board/firmware/slots.ts";
import { ModelError } from "../../runtime/errors.ts";
import { portPath } from "../../runtime/network/network.ts";
import type { Share } from "../../runtime/network/share.ts";
import { layoutOf } from "../../runtime/protocol/layout.ts";
import { cellLayout, MOST_LOGGED_CHANNELS, type CellLayout } from "../../runtime/protocol/log.ts";
import { channelsOf, type OutgoingChannel } from "../contracts/channels.ts";

export const LOG_OWNER = "its log";

/** More than any board has, so that a mistaken capacity is refused before its pages are listed. */
const MOST_PAGES = 4096;

export interface LogLayout {
  readonly cell: CellLayout;
  readonly pageCells: number;
  readonly pages: number;
  /** How many messages it holds at the least, which is when a page has just been renewed. */
  readonly capacity: number;
  readonly signature: string;
}

export function logLayout(share: Share, pageBytes: number): LogLayout | undefined {
  const { logs } = share;
  const ports = [...logs.keys()];
  if (ports.length === 0) return undefined;
  const cell = cellLayout(ports.map(({ type }) => type));
  const pageCells = Math.floor((pageBytes - FIRST_RECORD) / cell.size);
  const full = Math.ceil([...logs.values()].reduce((sum, { capacity }) => sum + capacity, 0) / pageCells);
  if (ports.length > MOST_LOGGED_CHANNELS)
    throw new ModelError(portPath(ports.at(-1)!), `a board can log at most ${MOST_LOGGED_CHANNELS} ports`);
  if (full > MOST_PAGES) throw new ModelError(portPath(ports[0]!), "its log is larger than any board's flash");
  const signature = logSignature(channelsOf(share).sends)!;
  return { cell, pageCells, pages: full + 1, capacity: full * pageCells, signature };
}

/** Changes with anything that gives the cells another meaning. A board with no log has none. */
export function logSignature(sends: readonly OutgoingChannel[]): string | undefined {
  const meaning = sends.flatMap(({ log, type }) => (log ? [[log, layoutOf(type)]] : []));
  return meaning.length > 0 ? crc32(JSON.stringify(meaning)).toString(36) : undefined;
}
