import type { Emulator } from "./emulator.ts";

/** A sensor whose voltage rises in a straight line from `low` to `high`. */
export const analogInput: Emulator = ({ pins, settings }, circuit) => {
  const { low, high } = settings as { low: number; high: number };
  return { set: (value: number) => circuit.drive(pins.signal!.pin, (value - low) / (high - low)) };
};
