import type { Wiring } from "../../../runtime/activities/activity.ts";
import type { Circuit } from "../circuit.ts";

export interface EmulatedDevice {
  /** Takes the physical quantity that the device senses, in the units of its activity's result. */
  readonly set?: (value: never) => void;
}

/** Puts a device on the pins. It calls `effect` with what it does to the world, as its activity's argument. */
export type Emulator = (wiring: Wiring, circuit: Circuit, effect: (value: unknown) => void) => EmulatedDevice;
