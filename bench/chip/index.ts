// Figures from Espruino's own firmware on an emulated RP2040, whose cycles are counted. Each run checks its result.
import { findChipFirmware } from "../../host/boards/virtual/index.ts";
import { FAN_OUT, PIPELINE, SIMULTANEOUS } from "../board/models.ts";
import type { Figures } from "../figures.ts";
import { idleCycles } from "./chip.ts";
import { chains, MANY_TIMERS, race } from "./engine.ts";
import { measureGreenhouse } from "./greenhouse.ts";
import { measureLive } from "./live.ts";
import { measureLoop } from "./loop.ts";
import { SHAPES } from "./models.ts";
import { measureSamples } from "./samples.ts";
import { measureZones } from "./zones.ts";

export const hasChip = findChipFirmware() !== undefined;

const PARTS: Readonly<Record<string, (name: string) => Promise<Figures>>> = {
  pipeline: (name) => race(name, chains(PIPELINE, 30)),
  fanOut: (name) => race(name, chains(FAN_OUT, 8)),
  inStep: (name) => race(name, chains(SIMULTANEOUS, 8)),
  timers: (name) => race(name, MANY_TIMERS),
  idle: async () => ({ "idle.cyclesPerSecond": (await idleCycles(false)).awake }),
  greenhouse: measureGreenhouse,
  loop: measureLoop,
  zones: measureZones,
  i2c: measureSamples,
  ...Object.fromEntries(Object.entries(SHAPES).map(([name, shape]) => [name, () => measureLive(name, shape)])),
};

export const CHIP_PARTS = Object.keys(PARTS);

export async function measureChip(parts = CHIP_PARTS): Promise<Figures> {
  const unknown = parts.find((part) => !CHIP_PARTS.includes(part));
  if (unknown !== undefined) throw new Error(`the suite has no part "${unknown}", but ${CHIP_PARTS.join(", ")}`);
  const figures = {};
  for (const part of parts) Object.assign(figures, await PARTS[part]!(part));
  return figures;
}
