// A recording as a series of files in one folder, each named by the UTC at which it begins.
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../../runtime/errors.ts";
import type { LiveRun } from "../../run/live-run.ts";
import { onFile } from "./files.ts";
import type { Recorder } from "./recorder.ts";

/** Whichever is reached first. Infinity is no limit. */
export interface Limit {
  readonly bytes: number;
  readonly milliseconds: number;
}

export interface Rotation {
  readonly folder: string;
  /** Of one file. Periods are counted in UTC, so a day ends at midnight. */
  readonly each: Limit;
  /** Of the files that have been closed. */
  readonly keep: Limit;
}

const NAME = /^(\d{4}-\d\d-\d\dT\d\d)-(\d\d)-(\d\d\.\d{3}Z)\.rec$/;
/** Seconds between looks at the file, and between attempts at a new one after a failure. */
const CHECK_INTERVAL = 1;
const RETRY_INTERVAL = 60;

export function newFileIn(folder: string, utc: number): string {
  const file = join(folder, `${new Date(utc).toISOString().replace(/:/g, "-")}.rec`);
  return existsSync(file) ? newFileIn(folder, utc + 1) : file;
}

/** Deletes the oldest recordings that are beyond the limit. Files with any other kind of name are not touched. */
export function prune({ folder, keep }: Rotation, current: string, utc: number): void {
  const names = onFile("read", folder, () => readdirSync(folder)).filter((name) => NAME.test(name));
  let bytes = 0;
  let ended = utc;
  for (const name of names.sort().reverse()) {
    const file = join(folder, name);
    onFile("delete", file, () => {
      if (file === current) return;
      bytes += statSync(file, { throwIfNoEntry: false })?.size ?? 0;
      if (bytes > keep.bytes || utc - ended > keep.milliseconds) rmSync(file, { force: true });
    });
    ended = Date.parse(name.replace(NAME, "$1:$2:$3"));
  }
}

/** Moves the recorder on from file to file, until the run stops. */
export async function keepRotating(
  run: LiveRun,
  recorder: Recorder,
  rotation: Rotation,
  note: (text: string) => void,
): Promise<void> {
  const { folder, each } = rotation;
  const { calendar } = run;
  const periodNow = (): number => Math.floor(calendar.utcAt() / each.milliseconds);
  let period = periodNow();
  let hasWarned = false;

  function attempt(work: () => void): boolean {
    try {
      work();
      return true;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (!hasWarned) note(`${error.message}. The run goes on`);
      hasWarned = true;
      return false;
    }
  }

  const makeRoom = (): boolean => attempt(() => prune(rotation, recorder.file, calendar.utcAt()));
  const pause = (seconds: number): Promise<boolean> => run.wait(() => false, seconds);

  makeRoom();
  for (;;) {
    if (!recorder.isWriting) await pause(RETRY_INTERVAL);
    else await pause(Math.min(CHECK_INTERVAL, ((period + 1) * each.milliseconds - calendar.utcAt()) / 1000));
    if (run.stopped) return;
    if (!recorder.isWriting) makeRoom();
    else if (periodNow() === period && recorder.size < each.bytes) continue;
    if (!attempt(() => recorder.continueIn(newFileIn(folder, calendar.utcAt())))) {
      await pause(RETRY_INTERVAL);
      continue;
    }
    period = periodNow();
    hasWarned = false;
    note(`Recording in ${recorder.file}`);
    makeRoom();
  }
}
