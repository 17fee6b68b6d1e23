import { Command } from "commander";
import type { SimOptions } from "../simulation/print-simulation.ts";
import { collect } from "./options.ts";

export const simCommand = new Command("sim")
  .description("Simulate a model in logical time and print its outputs.")
  .argument("<model>", "a TypeScript file whose default export is the model")
  .requiredOption("--until <duration>", "the last model time to simulate, such as 250ms, 10s or 2h")
  .option("--input <port=value@time>", "send a value to a root input, by default at time 0; repeatable", collect)
  .option("--watch <port>", "also print the messages on a component's port, such as probe.value; repeatable", collect)
  .option("--json", "print one JSON object for each message, with its time in milliseconds")
  .addHelpText("after", "\nExample:\n  chipdevs sim examples/greenhouse/model.ts --until 10s --input setpoint=18@5s")
  .action(async (file: string, options: SimOptions) => {
    const { printSimulation } = await import("../simulation/print-simulation.ts");
    await printSimulation(file, options, process.stdout);
  });
