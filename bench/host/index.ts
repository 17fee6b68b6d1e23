import { execFileSync } from "node:child_process";
import type { Figures } from "../figures.ts";
import { WORKLOADS } from "./workloads.ts";

export function measureHost(): Figures {
  const figures: Record<string, number> = {};
  for (const [name, { runs = 1 }] of Object.entries(WORKLOADS)) {
    for (let run = 0; run < runs; run++) {
      const printed = execFileSync(process.execPath, ["scripts/run.js", "bench/host/measure.ts", name]).toString();
      for (const [key, value] of Object.entries(JSON.parse(printed) as Figures)) {
        figures[key] = Math.max(value, figures[key] ?? value);
      }
    }
  }
  return figures;
}
