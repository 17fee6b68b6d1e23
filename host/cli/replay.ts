import { Command } from "commander";
import type { ConsoleOptions } from "../console/index.ts";
import { isInteractive, withPlayback } from "./options.ts";

export const replayCommand = new Command("replay")
  .description("Run a recorded model again on this computer, and check that every output matches.")
  .argument("<file>", "a recording made by `chipdevs run --record`")
  .option("--model <file>", "the model to run, which may have changed (default: the recorded file, if it has not)")
  .addHelpText(
    "after",
    `
It exits with 0 if all matches, 1 at the first difference, and 2 if a part could not be checked.

Examples:
  chipdevs replay night.rec
  chipdevs replay night.rec --model fixed/model.ts --web`,
  )
  .action(async (file: string, options: ConsoleOptions & { model?: string }) => {
    if (isInteractive(options)) {
      const { recordingSource } = await import("../recording/recording-source.ts");
      const { showPlayback } = await import("../console/index.ts");
      const source = await recordingSource(file, { model: options.model, note: console.error });
      process.exitCode = (await showPlayback(source, { title: file, options, streams: process })) ? 0 : 1;
      return;
    }
    const { EXIT_CODES, replayFile } = await import("../recording/replay-file.ts");
    process.exitCode = EXIT_CODES[await replayFile(file, options.model, process)];
  });
withPlayback(replayCommand);
