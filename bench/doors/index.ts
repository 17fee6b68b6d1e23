// How long a user waits at each command and public function. Links to boards run at 115200 baud, except in `run`.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Figures } from "../figures.ts";
import { timeCommands, timePlainCommands } from "./commands.ts";
import { timeFunctions } from "./functions.ts";
import { writeSubjects } from "./models.ts";
import { Stopwatch } from "./stopwatch.ts";

export async function measureDoors(): Promise<Figures> {
  const folder = mkdtempSync(join(tmpdir(), "chipdevs doors "));
  const figures: Record<string, number> = {};
  try {
    await timePlainCommands(new Stopwatch(figures), folder);
    for (const subject of writeSubjects(folder)) {
      const watch = new Stopwatch(figures, `${subject.name}.`);
      await timeCommands(watch, subject);
      await timeFunctions(watch, subject);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  return figures;
}
