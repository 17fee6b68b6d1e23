#!/usr/bin/env node
import { Command } from "commander";
import { UserError } from "../../runtime/errors.ts";
import { boardCommand } from "./board.ts";
import { buildCommand } from "./build.ts";
import { flashCommand } from "./flash.ts";
import { portsCommand } from "./ports.ts";
import { monitorCommand } from "./monitor.ts";
import { runCommand } from "./run.ts";
import { serveCommand } from "./serve.ts";
import { simCommand } from "./sim.ts";

// A command's module only declares it, and imports its work inside the action, so that --help stays quick.
const program = new Command("chipdevs").description("Simulate Parallel DEVS models and run them on Espruino boards.");
program.addCommand(simCommand);
program.addCommand(buildCommand);
program.addCommand(runCommand);
program.addCommand(monitorCommand);
program.addCommand(flashCommand);
program.addCommand(boardCommand);
program.addCommand(portsCommand);
program.addCommand(serveCommand);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  const { explain } = await import("../source-location.ts");
  console.error(`error: ${explain(error)}`);
  process.exitCode = 1;
}
