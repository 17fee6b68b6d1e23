import { analogInput } from "./analog-input.ts";
import { digitalInput } from "./digital-input.ts";
import { digitalOutput } from "./digital-output.ts";
import type { Emulator } from "./emulator.ts";

/** By `Wiring.device`. */
export const EMULATORS: Readonly<Record<string, Emulator>> = {
  "analog input": analogInput,
  "digital input": digitalInput,
  "digital output": digitalOutput,
};
