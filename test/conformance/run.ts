// Prints a case's results as JSON: npm run -s conformance -- [--board | --split SEED] CASE.json
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { Command } from "commander";
import { messageOf } from "../../runtime/errors.ts";
import { hasEspruino } from "../support/espruino.ts";
import { runCaseOnBoard } from "./board.ts";
import type { Case } from "./model.ts";
import { simulateCase } from "./simulate.ts";

const command = new Command("conformance")
  .argument("<case>", "a file in the format of test/conformance/cases")
  .option("--board", "compile it, and run it on espruino-linux")
  .option("--split <seed>", "place the atomics at random on the host and two virtual boards, and run them in lock-step")
  .parse();

try {
  // npm runs a script in the package's folder, wherever it was typed.
  const file = resolve(process.env.INIT_CWD ?? ".", command.args[0]!);
  const testCase = { inputs: [], ...JSON.parse(new TextDecoder().decode(readFileSync(file))) } as Case;
  const { board, split } = command.opts();
  if (board && !hasEspruino) throw new Error("--board needs espruino-linux on PATH");
  if (split !== undefined) {
    if (!/^-?\d+$/.test(split)) throw new Error(`--split takes a whole number as its seed, not "${split}"`);
    const { runCaseSplit } = await import("./split.ts");
    console.log(JSON.stringify(await runCaseSplit(testCase, Number(split))));
  } else console.log(JSON.stringify(board ? await runCaseOnBoard(testCase) : simulateCase(testCase)));
} catch (error) {
  command.error(`error: ${command.args[0]}: ${messageOf(error)}`);
}
