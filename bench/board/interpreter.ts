import { hasEspruinoArm, runOnEspruinoArm } from "../../test/support/espruino-arm.ts";
import { hasEspruino, runOnEspruino } from "../../test/support/espruino.ts";

export interface Interpreter {
  readonly name: string;
  readonly isPresent: boolean;
  readonly run: (script: string) => Promise<string>;
  readonly runsFromFlash: boolean;
  /** How often to repeat a timing, of which the least is kept. */
  readonly batches: number;
}

export const LINUX: Interpreter = {
  name: "espruino-linux",
  isPresent: hasEspruino,
  run: runOnEspruino,
  runsFromFlash: false,
  batches: 60,
};
/** Its clock counts instructions, so one timing is exact. */
export const ARM: Interpreter = {
  name: "espruino-arm",
  isPresent: hasEspruinoArm,
  run: runOnEspruinoArm,
  runsFromFlash: true,
  batches: 2,
};

export interface Timing {
  readonly seconds: number;
  /** What the last batch returned. */
  readonly result: number;
}

/** Times a script's global `batch()`, leaving out the first call. */
export async function timeBatches({ name, isPresent, run, batches }: Interpreter, script: string): Promise<Timing> {
  if (!isPresent) throw new Error(`this benchmark needs ${name} on PATH`);
  const printed = await run(`${script};
    (function () {
      var least = Infinity, result = batch();
      for (var count = 1; count < ${batches}; count++) {
        var start = getTime();
        result = batch();
        least = Math.min(least, getTime() - start);
      }
      print(JSON.stringify({ seconds: least, result: result }));
    })()`);
  return JSON.parse(printed) as Timing;
}
