import { Command } from "commander";
import type { BuildOptions } from "../fit/build-model.ts";

const HELP = `
Examples:
  chipdevs build examples/greenhouse/model.ts --board puckjs
  chipdevs build model.ts --node tank --board esp32 --wifi`;

export const buildCommand = new Command("build")
  .description("Compile a model for a kind of board, check that it fits, and print its wiring.")
  .argument("<model>", "a TypeScript file whose default export is the model")
  .option("--board <name>", "the kind of board, such as puckjs, pico or esp32", "virtual")
  .option("--node <name>", "only this one of the model's boards")
  .option("--baud <rate>", "the serial port's baud rate, by default the board's own")
  .option("--wifi", "for a board that dials the host over Wi-Fi")
  .option("--jit", "compile the steps to machine code, on a --board that has the JIT")
  .addHelpText("after", HELP)
  .action(async (file: string, options: BuildOptions) => {
    const { buildModel } = await import("../fit/build-model.ts");
    await buildModel(file, options);
  });
