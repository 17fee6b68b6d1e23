// Prints a case's results as JSON: npm run -s conformance -- CASE.json
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { Command } from "commander";
import { messageOf } from "../../runtime/errors.ts";
import type { Case } from "./model.ts";
import { simulateCase } from "./simulate.ts";

const command = new Command("conformance").argument("<case>", "a file in the format of test/conformance/cases").parse();

try {
  // npm runs a script in the package's folder, wherever it was typed.
  const file = resolve(process.env.INIT_CWD ?? ".", command.args[0]!);
  const testCase = JSON.parse(new TextDecoder().decode(readFileSync(file))) as Case;
  console.log(JSON.stringify(simulateCase(testCase)));
} catch (error) {
  command.error(`error: ${command.args[0]}: ${messageOf(error)}`);
}
