import type { BoardProfile } from "../../../board/profiles/index.ts";
import type { Share } from "../../../runtime/network/share.ts";
import type { Firmware } from "../../build/firmware.ts";
import { loadOf, type CycleCount, type Load } from "../../build/fit/load.ts";
import type { Workload } from "../../build/fit/workload.ts";
import { cyclesOf, withIdleWakes, withOwnPolls } from "./costs.ts";
import { rehearse } from "./rehearsal.ts";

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
