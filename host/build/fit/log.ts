// How long a board's log lasts at the pace of its model, and how long the flash under it does.
import type { FlashLayout } from "../../../board/profiles/index.ts";
import type { Share } from "../../../runtime/network/share.ts";
import type { Firmware } from "../firmware.ts";
import { pageProblems, yearsOf } from "../flash-pages.ts";
import { LOG_OWNER, logLayout, type LogLayout } from "../log-pages.ts";
import type { Workload } from "./workload.ts";

export interface LogUse extends LogLayout {
  /** Of messages. It is 0 if a simulation shows no pace. */
  readonly perDay: number;
  readonly years: number;
  readonly problems: readonly string[];
}

export function logUse(
  { claims }: Firmware,
  share: Share,
  workload: Workload | string,
  flash: FlashLayout,
): LogUse | undefined {
  const layout = logLayout(share, flash.pageBytes);
  if (!layout) return undefined;
  const perDay = typeof workload === "string" ? 0 : workload.loggedPerDay;
  const claim = { ...claims.find(({ owner }) => owner === LOG_OWNER)!, renewalsPerDay: perDay / layout.pageCells };
  const problems = pageProblems({ claims: [claim], reserved: 0 }, flash);
  return { ...layout, perDay, years: yearsOf(claim, flash), problems };
}
