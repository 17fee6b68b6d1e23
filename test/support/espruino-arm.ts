import { spawn } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { lacking } from "./needs.ts";

/** `espruino-arm FILE` boots Espruino's ARM firmware on an emulator that counts instructions, and runs FILE from flash. */
const EMULATOR = "espruino-arm";

export const hasEspruinoArm = !lacking(EMULATOR);

/** Runs a script to its end, and returns what it printed. An uncaught error rejects. */
export async function runOnEspruinoArm(script: string, timeout = 3_600_000): Promise<string> {
  const cwd = await mkdtemp(join(tmpdir(), "chipdevs-"));
  const [begin, end] = ["-- script --", "-- end --"];
  await writeFile(join(cwd, "script.js"), `print("${begin}");${script};print("${end}");`);
  const emulator = spawn(EMULATOR, ["script.js"], { cwd, timeout, stdio: ["ignore", "pipe", "ignore"] });
  const lines: string[] = [];
  try {
    for await (const line of createInterface(emulator.stdout)) {
      if (line.endsWith(end)) return lines.join("\n");
      if (line.includes("Uncaught ")) throw new Error(line);
      if (line.endsWith(begin)) lines.length = 0;
      else lines.push(line);
    }
    throw new Error(`${EMULATOR} stopped after printing: ${lines.join("\n")}`);
  } finally {
    emulator.kill();
    await rm(cwd, { recursive: true, force: true });
  }
}
