import type { Emulator } from "./emulator.ts";

export const digitalOutput: Emulator = ({ pins }, circuit, effect) => {
  circuit.onWrite(pins.signal!.pin, (level) => effect(level >= 0.5));
  return {};
};
