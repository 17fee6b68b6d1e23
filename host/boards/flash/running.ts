// The program that a flash replaces, and the reset that can follow from the change.
import { setTimeout as sleep } from "node:timers/promises";
import { BATTERY_WATCHDOG_SECONDS } from "../../../board/firmware/slots.ts";
import { WATCHDOG_SECONDS } from "../../../board/platform.ts";
import { UserError } from "../../../runtime/errors.ts";
import { parseManifest, type Manifest } from "../../contracts/manifest.ts";
import type { StoredProgram } from "../../build/image.ts";
import { NETWORK_TIMEOUT, type Meeting } from "./dial-in.ts";
import { greetingProblem } from "./options.ts";
import { readText, type Remote } from "./remote.ts";

/** Seconds. */
const BOOT_TIME = 2;

/** It is empty if the board has no program. */
export async function runningManifest(remote: Remote): Promise<string> {
  const length = await remote.evaluate("global.chipdevs&&chipdevs.manifest?chipdevs.manifest().length:0");
  return readText(remote, Number(length), (from, count) => `chipdevs.manifest().substr(${from},${count})`);
}

/** A program that this version cannot understand has to be replaceable too. */
export function manifestIn(text = ""): Manifest | undefined {
  try {
    return parseManifest(text);
  } catch {
    return undefined;
  }
}

export function isOnBattery(manifest: string | undefined): boolean {
  return manifestIn(manifest)?.settings.battery === true;
}

/**
 * An nRF52's watchdog keeps its time until it fires, so a change to or from a battery ends in one reset. That makes a
 * log forget the time that its first greeting told it.
 */
export async function greetAfterReset(
  running: string,
  { manifest }: StoredProgram,
  meet: () => Pick<Meeting<unknown>, "expect" | "close">,
): Promise<void> {
  if (!running || isOnBattery(running) === isOnBattery(manifest)) return;
  if (!manifestIn(manifest)?.sends.some(({ log }) => log)) return;
  await sleep(((isOnBattery(running) ? BATTERY_WATCHDOG_SECONDS : WATCHDOG_SECONDS) + BOOT_TIME) * 1000);
  const meeting = meet();
  const problem = await greetingProblem(meeting.expect(), NETWORK_TIMEOUT);
  await meeting.close();
  if (problem !== undefined)
    throw new UserError(`the board has the new program, but after the reset that changes its watchdog, ${problem}`);
}
