#!/usr/bin/env node
import { Command } from "commander";
import { UserError } from "../../runtime/errors.ts";

// A command's module only declares it, and imports its work inside the action, so that --help stays quick.
const program = new Command("chipdevs").description("Simulate Parallel DEVS models and run them on Espruino boards.");

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}
