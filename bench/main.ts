// npm run -s bench -- [--json] [--only PART,...] [SUITE...]
import { Argument, Command } from "commander";
import { measureDoors } from "./doors/index.ts";
import { measureDrivers } from "./board/drivers.ts";
import { measureBoard } from "./board/index.ts";
import { ARM, LINUX } from "./board/interpreter.ts";
import { CHIP_PARTS, hasChip, measureChip } from "./chip/index.ts";
import { measureConsoles } from "./console/index.ts";
import type { Figures } from "./figures.ts";
import { measureHost } from "./host/index.ts";
import { measureLink } from "./link/index.ts";
import { measureRecording } from "./recording/index.ts";

const SUITES: Readonly<Record<string, () => Figures | Promise<Figures>>> = {
  arm: () => measureBoard(ARM),
  board: () => measureBoard(LINUX),
  chip: () => measureChip(command.opts<{ only?: string }>().only?.split(",")),
  console: measureConsoles,
  doors: measureDoors,
  drivers: () => measureDrivers(ARM.isPresent ? ARM : LINUX),
  host: measureHost,
  link: measureLink,
  recording: measureRecording,
};

const command: Command = new Command("bench")
  .addArgument(new Argument("[suites...]", "what to measure; by default everything").choices(Object.keys(SUITES)))
  .option("--json", "print one JSON object")
  .option("--only <parts>", `the parts of the suite chip to run, with commas: ${CHIP_PARTS.join(", ")}`)
  .parse();

const results: Record<string, Figures> = {};
const lacking = [!ARM.isPresent && "arm", !hasChip && "chip"];
const available = Object.keys(SUITES).filter((suite) => !lacking.includes(suite));
for (const suite of command.args.length > 0 ? command.args : available) {
  const figures = Object.entries(await SUITES[suite]!());
  results[suite] = Object.fromEntries(figures.map(([key, value]) => [key, round(value)]));
}

if (command.opts().json) console.log(JSON.stringify(results));
else {
  for (const [suite, figures] of Object.entries(results)) {
    for (const [key, value] of Object.entries(figures)) console.log(`${suite}.${key}`.padEnd(44), value);
  }
}

function round(value: number): number {
  return Number.isInteger(value) ? value : Number(value.toPrecision(4));
}
