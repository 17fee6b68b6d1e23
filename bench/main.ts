// npm run -s bench -- [--json] [SUITE...]
import { Argument, Command } from "commander";
import { measureDoors } from "./doors/index.ts";
import { measureDrivers } from "./board/drivers.ts";
import { measureBoard } from "./board/index.ts";
import { ARM, LINUX } from "./board/interpreter.ts";
import { measureConsoles } from "./console/index.ts";
import type { Figures } from "./figures.ts";
import { measureHost } from "./host/index.ts";
import { measureLink } from "./link/index.ts";
import { measureRecording } from "./recording/index.ts";

const SUITES: Readonly<Record<string, () => Figures | Promise<Figures>>> = {
  arm: () => measureBoard(ARM),
  board: () => measureBoard(LINUX),
  console: measureConsoles,
  doors: measureDoors,
  drivers: () => measureDrivers(ARM.isPresent ? ARM : LINUX),
  host: measureHost,
  link: measureLink,
  recording: measureRecording,
};

const command = new Command("bench")
  .addArgument(new Argument("[suites...]", "what to measure; by default everything").choices(Object.keys(SUITES)))
  .option("--json", "print one JSON object")
  .parse();

const results: Record<string, Figures> = {};
const available = Object.keys(SUITES).filter((suite) => suite !== "arm" || ARM.isPresent);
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
