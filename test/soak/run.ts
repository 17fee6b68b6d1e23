// npm run -s soak -- [--seed N] [--messages N] [--json]
import { Command, InvalidArgumentError } from "commander";
import { soak } from "./soak.ts";

function whole(text) {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number.");
}

const { seed, messages, json } = new Command("soak")
  .description("Drive the link through damage, disconnections and outages, on a simulated clock.")
  .option("--seed <n>", "chooses the faults", whole, 1)
  .option("--messages <n>", "how many to send", whole, 120_000)
  .option("--json", "print one JSON object")
  .parse()
  .opts();

const result = await soak(seed, messages);
if (json) console.log(JSON.stringify(result));
else console.table(result);
const { sent, delivered, reportedDropped, duplicated, reordered } = result;
if (sent !== delivered + reportedDropped || duplicated > 0 || reordered > 0) process.exitCode = 1;
