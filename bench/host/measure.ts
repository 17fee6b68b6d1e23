// Runs one workload and prints its figures: node scripts/run.js bench/host/measure.ts NAME
import { WORKLOADS } from "./workloads.ts";

const workload = WORKLOADS[process.argv[2] ?? ""];
if (!workload) throw new Error(`name one of ${Object.keys(WORKLOADS).join(", ")}`);
console.log(JSON.stringify(await workload.measure()));
