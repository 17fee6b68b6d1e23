// Espruino's `Bluetooth` port and as much of `NRF` as firmware uses.
import { EventEmitter } from "node:events";
import { textOf } from "./builtins.ts";

/** The board's side of a simulated radio, which goes on through a restart of the interpreter. */
export interface Radio {
  readonly isConnected: () => boolean;
  readonly transmit: (text: string) => void;
  /** A sleeping radio hangs up and does not advertise. */
  readonly setAwake: (isAwake: boolean) => void;
  /** Takes the place of any earlier listener. */
  readonly listen: (listener: { connected(): void; received(text: string): void }) => void;
}

export const BLUETOOTH = "Bluetooth";

export function bluetoothGlobals(radio: Radio): Record<typeof BLUETOOTH | "NRF", EventEmitter> {
  return {
    Bluetooth: Object.assign(new EventEmitter(), { write: (...data: unknown[]) => radio.transmit(textOf(...data)) }),
    NRF: Object.assign(new EventEmitter(), { sleep: () => radio.setAwake(false), wake: () => radio.setAwake(true) }),
  };
}
