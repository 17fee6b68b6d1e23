import type { Emulator } from "./emulator.ts";

export const digitalInput: Emulator = ({ pins }, circuit) => ({
  set: (level: boolean) => circuit.drive(pins.signal!.pin, level ? 1 : 0),
});
