// npm run -s soak -- [--seed N] [--messages N] [--heap] [--json]
import { Command, InvalidArgumentError } from "commander";
import { soakHeap } from "./heap.ts";
import { soak } from "./soak.ts";

function whole(text) {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number.");
}

const { seed, messages, heap, json } = new Command("soak")
  .description("Drive the link through damage, disconnections and outages, on a simulated clock.")
  .option("--seed <n>", "chooses the faults", whole, 1)
  .option("--messages <n>", "how many to send", whole, 120_000)
  .option("--heap", "measure the host's heap instead, as it prints and records")
  .option("--json", "print one JSON object")
  .parse()
  .opts();

const result = await (heap ? soakHeap : soak)(seed, messages);
if (json) console.log(JSON.stringify(result));
else console.table(result);
const { sent, delivered, reportedDropped, duplicated, reordered } = result;
const isSound = heap
  ? Object.values(result).every(({ bytesPerMessage }) => bytesPerMessage < 1)
  : sent === delivered + reportedDropped && duplicated + reordered === 0;
if (!isSound) process.exitCode = 1;
