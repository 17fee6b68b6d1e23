import type { BoardProfile } from "../../../board/profiles/index.ts";
import type { Share } from "../../../runtime/network/share.ts";
import type { Firmware } from "../../build/firmware.ts";
import { loadOf, type CycleCount, type Load, type Waking } from "../../build/fit/load.ts";
import type { Workload } from "../../build/fit/workload.ts";
import { cyclesOf, withIdleWakes, withOwnPolls } from "./costs.ts";
import { rehearse, rehearseAlone } from "./rehearsal.ts";

/** @param workload Or why the simulation stopped, which is then given in place of the load. */
export async function estimateLoad(
  firmware: Firmware,
  share: Share,
  workload: Workload | string,
  profile: BoardProfile,
  baud: number | undefined,
): Promise<{ load: Load | string; counted?: CycleCount }> {
  if (typeof workload === "string") return { load: workload };
  const rehearsed = await rehearse(firmware, share, workload);
  if (typeof rehearsed === "string") return { load: loadOf(workload, rehearsed, profile, baud) };
  const { work, timers, statements, byOwner } = rehearsed;
  const counted = {
    cycles: cyclesOf(
      firmware.machine && profile.polledUsb ? withOwnPolls(work, profile) : withIdleWakes(work, timers, profile),
      profile,
    ),
    statements: statements.map(({ start, end, work: own }) => ({ start, end, cycles: cyclesOf(own, profile) })),
    byOwner,
  };
  return { load: loadOf(workload, counted, profile, baud), counted };
}

/** What a board does with no host, or why that is not known. */
export async function estimateWaking(
  firmware: Firmware,
  share: Share,
  workload: Workload | string,
  profile: BoardProfile,
): Promise<Waking | string> {
  const rehearsed = typeof workload === "string" ? workload : await rehearseAlone(firmware, share, workload);
  if (typeof rehearsed === "string") return rehearsed;
  const { work } = rehearsed;
  return { perSecond: (work.wake ?? 0) + (work.edge ?? 0), share: cyclesOf(work, profile) / (profile.megahertz * 1e6) };
}
