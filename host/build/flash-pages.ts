// Which of a board's pages of flash each part of a program gets. board/firmware/pages.ts writes them.
import type { FlashLayout } from "../../board/profiles/index.ts";
import type { Share } from "../../runtime/network/share.ts";
import { JOURNAL, journalWear } from "./journal.ts";
import { LOG_OWNER, logLayout } from "./log-pages.ts";

export interface Claim {
  /** What the pages hold, as the subject of a sentence. */
  readonly owner: string;
  /** They are renewed in turn. */
  readonly pages: number;
  /** Of any of them, at the most. */
  readonly renewalsPerDay: number;
  /** How to make that fewer. */
  readonly advice: string;
}

export interface PlacedClaim extends Claim {
  readonly addresses: readonly number[];
}

export interface PagePlan {
  readonly claims: readonly PlacedClaim[];
  /** Bytes at the top of Storage, which files must keep out of. */
  readonly reserved: number;
}

const YEARS = 10;
const DAYS_PER_YEAR = 365.25;

/** A claim keeps its pages through a new flash as long as those before it keep their sizes. */
const CLAIMANTS: readonly ((share: Share, pageBytes: number) => Claim[])[] = [journalClaims, logClaims];

function journalClaims(share: Share, pageBytes: number): Claim[] {
  const wear = journalWear(share, pageBytes);
  return wear ? [{ owner: JOURNAL, pages: 2, ...wear }] : [];
}

/** Only a simulation shows the pace of a log, so fit/log.ts judges its wear. */
function logClaims(share: Share, pageBytes: number): Claim[] {
  const layout = logLayout(share, pageBytes);
  const advice = "send less often, log a narrower type, or give it a larger capacity, which spreads the wear";
  return layout ? [{ owner: LOG_OWNER, pages: layout.pages, renewalsPerDay: 0, advice }] : [];
}

export function planPages(share: Share, { pageBytes, spare, storageEnd = 0 }: FlashLayout): PagePlan {
  let taken = 0;
  const take = (): number => spare[taken++] ?? storageEnd - (taken - spare.length) * pageBytes;
  const claims = CLAIMANTS.flatMap((claimant) => claimant(share, pageBytes)).map((claim) => ({
    ...claim,
    addresses: Array.from({ length: claim.pages }, take),
  }));
  return { claims, reserved: Math.max(taken - spare.length, 0) * pageBytes };
}

/** How long the flash lasts under a claim. */
export function yearsOf({ pages, renewalsPerDay }: Claim, { erasures }: FlashLayout): number {
  return (erasures * pages) / renewalsPerDay / DAYS_PER_YEAR;
}

export function pageProblems({ claims, reserved }: PagePlan, flash: FlashLayout): string[] {
  if (reserved && flash.storageEnd === undefined) {
    const needs = claims.map(({ owner, pages }) => `${pages} for ${owner}`).join(", ");
    return [`it has ${flash.spare.length} pages of flash to spare, and needs ${needs}; choose a larger board`];
  }
  return claims.flatMap((claim) => {
    const years = yearsOf(claim, flash);
    if (years >= YEARS) return [];
    const life = years < 1 ? `${Math.floor(years * DAYS_PER_YEAR)} days` : `${Math.floor(years * 10) / 10} years`;
    return `${claim.owner} would wear its flash out in ${life}, and it has to last ${YEARS} years; ${claim.advice}`;
  });
}
