// What a board has to say of its troubles.
import { CRASH_LOOP, INTERRUPTED, OUT_OF_MEMORY } from "../../../board/firmware/faults.ts";
import { HEALTH } from "../../../runtime/protocol/link.ts";
import { FAULTS } from "../../../runtime/realtime/faults.ts";
import type { Ticks } from "../../../runtime/time.ts";
import type { Script } from "../../build/bundle.ts";
import type { Manifest } from "../../contracts/manifest.ts";
import type { Fault } from "../../contracts/events.ts";
import { locateOnBoard } from "./board-stack.ts";
import type { Session } from "./session.ts";

export const LONGEST_REPORT = 1024;
const LONGEST_COUNTS = 16_384;

/** In the board's order. `fault` is the length of its fault report, and `kept` that of one from an earlier boot. */
const TOTALS = [
  "fault",
  "kept",
  "worstLateness",
  "lostInputs",
  "lateOutcomes",
  "late",
  "silences",
  "staleTotal",
] as const;

export type Counts = Readonly<Record<(typeof TOTALS)[number], number>> & {
  /** For each channel that has had a message, how many were stale. */
  readonly stale: readonly (number | undefined)[];
};

export const NO_COUNTS = parseCounts("");

export async function readCounts(session: Session): Promise<Counts> {
  return parseCounts(await session.read(HEALTH, LONGEST_COUNTS));
}

function parseCounts(text: string): Counts {
  const values = text.split(",").map((value) => (value === "" ? undefined : Number(value) || 0));
  const totals = Object.fromEntries(TOTALS.map((name, index) => [name, values[index] ?? 0]));
  return { ...totals, stale: values.slice(TOTALS.length) } as unknown as Counts;
}

const SUPERVISOR_FAULTS = new Map([
  [OUT_OF_MEMORY, "the board ran out of memory"],
  [INTERRUPTED, "the board ran out of stack, or its code was interrupted"],
  [CRASH_LOOP, "the board crashed again and again, and is in safe mode; flash it, or switch it off and on"],
]);

/** Reads a board's report, whose lines are the atom, the time, the fault's number, what was thrown and its stack. In real
 * time, the atom has the seconds until a restart before it. */
export function readFault(
  report: string,
  manifest: Pick<Manifest, "atoms">,
  script: Script | undefined,
): Fault & { time?: Ticks; restartsAfter?: number } {
  const [first = "", time, code, thrown = "", ...stack] = Buffer.from(report, "base64").toString().split("\n");
  const [atom, delay] = first.split(" ").reverse();
  const restart = Number(delay) > 0 && { restartsAfter: Number(delay) * 1000 };
  const ofSupervisor = SUPERVISOR_FAULTS.get(thrown);
  if (ofSupervisor) return { message: ofSupervisor, ...restart };
  const origin = atom === "-1" ? " (thrown by a timer or callback of a driver or module)" : "";
  return {
    message: (code ? FAULTS[Number(code)] : undefined) ?? thrown.replace(/^Error: /, "") + origin,
    path: manifest.atoms[Number(atom)],
    // The last line may have been cut short.
    location: script && locateOnBoard(stack.slice(0, -1), thrown, script),
    ...restart,
    ...(Number.isSafeInteger(Number(time)) && { time: Number(time) }),
  };
}
