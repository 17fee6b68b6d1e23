// Sensors that make edges. With any fault they make none.
import type { Circuit } from "../circuit.ts";
import { sensing, type EmulatedDevice, type Emulator } from "./emulator.ts";

/** Milliseconds between batches of edges. */
const BATCH_PERIOD = 10;
const EDGES_IN_BATCH = 200;

/**
 * Walks one step at a time to each whole number that it is set to. The first is where it stands, as the firmware
 * counts from its own start. With a `pause` in milliseconds, each step waits that long.
 */
function walker(circuit: Circuit, stepsInUnit: number, pause: number, stepTo: (step: number) => void): EmulatedDevice {
  let at: number | undefined;
  let step = 0;
  let resting = false;

  function walk(): void {
    const target = Math.floor(sensed.value) * stepsInUnit;
    if (at === undefined || sensed.fault) at = target;
    resting = at !== target;
    if (!resting) return;
    const direction = target > at ? 1 : -1;
    for (let left = pause ? 1 : EDGES_IN_BATCH; left && at !== target; left--) {
      at += direction;
      stepTo((step += direction));
    }
    resting = pause > 0 || at !== target;
    if (resting) circuit.after(pause || BATCH_PERIOD, walk);
  }

  const sensed = sensing(0, () => {
    if (!resting) walk();
  });
  stepTo(0);
  return sensed;
}

export const pulseCounter: Emulator = ({ pins, settings }, circuit) =>
  walker(circuit, 2, (settings.debounce as number) * 2, (step) => circuit.drive(pins.signal!.pin, (step + 1) & 1));

export const encoder: Emulator = ({ pins }, circuit) =>
  walker(circuit, 1, 0, (step) => {
    circuit.drive(pins.a!.pin, ((step + 1) >> 1) & 1);
    circuit.drive(pins.b!.pin, (step >> 1) & 1);
  });

/** A square wave. */
export const frequencyMeter: Emulator = ({ pins }, circuit) => {
  const sensed = sensing(0);
  let since = circuit.now();
  /** How much of the present half period has passed. */
  let progress = 0;
  let level = 1;

  function oscillate(): void {
    const rate = sensed.fault ? 0 : 2 * sensed.value;
    const now = circuit.now();
    for (progress += (now - since) * rate; progress >= 1; progress--) {
      circuit.drive(pins.signal!.pin, (level = 1 - level), now - (progress - 1) / rate);
    }
    since = now;
    circuit.after(BATCH_PERIOD, oscillate);
  }

  circuit.drive(pins.signal!.pin, level);
  oscillate();
  return sensed;
};
