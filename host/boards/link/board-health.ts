// One boot's troubles, as the board counts them and as the run's events tell them.
import { FAULT } from "../../../runtime/protocol/link.ts";
import { toMilliseconds } from "../../../runtime/time.ts";
import { LONGEST_REPORT, NO_COUNTS, readCounts, type Counts } from "./reports.ts";
import type { Session } from "./session.ts";
import type { BoardTime } from "./board-time.ts";
import type { BoardHealth, LinkQuality } from "../../contracts/events.ts";

/** What has happened since the board's counters were last read. */
export interface Troubles {
  /** By channel. */
  readonly stale: readonly number[];
  readonly late: number;
  /** Whether the board has taken the link for lost. */
  readonly fellSilent: boolean;
  /** The report of a fault that has stopped the model. */
  readonly fault: string | undefined;
  /** The same from an earlier boot, if this one has none. */
  readonly keptFault: string | undefined;
}

export class BootHealth {
  private counts = NO_COUNTS;
  private sum = 0;

  get hasFault(): boolean {
    return this.counts.fault > 0;
  }

  /**
   * What went wrong for an earlier host is not this one's to tell, unless it stopped the model. Returns the channels
   * on which earlier hosts have sent.
   */
  async inherit(session: Session): Promise<number[]> {
    this.counts = { ...(await readCounts(session)), fault: 0, kept: 0 };
    return this.counts.stale.flatMap((count, channel) => (count === undefined ? [] : [channel]));
  }

  /** @param sum Of the counters, as a status gave it. */
  async update(session: Session, sum: number): Promise<Troubles | undefined> {
    if (sum === this.sum) return undefined;
    const before = this.counts;
    const counts: Counts = await readCounts(session);
    const isNew = counts.fault !== before.fault || counts.kept !== before.kept;
    const report = isNew ? await session.read(FAULT, LONGEST_REPORT) : undefined;
    [this.counts, this.sum] = [counts, sum];
    return {
      stale: counts.stale.map((count = 0, channel) => count - (before.stale[channel] ?? 0)),
      late: counts.late - before.late,
      fellSilent: counts.silences > before.silences,
      fault: counts.fault > 0 ? report : undefined,
      keptFault: counts.fault > 0 ? undefined : report,
    };
  }

  figures({ roundTrip, damagedFrames }: Session, { error, estimate }: BoardTime): BoardHealth & LinkQuality {
    const { worstLateness, lostInputs, lateOutcomes } = this.counts;
    return {
      worstLateness: toMilliseconds(worstLateness),
      lostInputs,
      lateOutcomes,
      roundTrip: toMilliseconds(Math.round(roundTrip * 1e6)),
      damagedFrames,
      clockError: toMilliseconds(error),
      clockUncertainty: toMilliseconds(Math.round(estimate.uncertainty * 1e6)),
      clockRate: 1 / estimate.slope,
    };
  }
}
