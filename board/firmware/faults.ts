// What stops a model, and how the host is told.

// The supervisor reports these to a program in place of an exception.
export const OUT_OF_MEMORY = "out of memory";
export const INTERRUPTED = "interrupted";
export const CRASH_LOOP = "crash loop";

/** Characters of a report, before it is encoded. */
const LONGEST_REPORT = 400;

/** Where a fault arose: an atom's place, the time, and the number of a broken rule. Atom and rule may be -1. */
export interface Blame {
  readonly atom: number;
  readonly time: number;
  readonly code: number;
}

/** The text that the host reads as base64, and that host/boards/link/reports.ts explains. */
export function reportFault(blame: Blame, thrown: unknown): string {
  "rare";
  const lines = [blame.atom, blame.time, blame.code, thrown, thrown && (thrown as Error).stack];
  return lines.join("\n").substring(0, LONGEST_REPORT);
}
