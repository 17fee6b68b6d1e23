import { sensing, type Emulator } from "./emulator.ts";

// Seconds.
const BURST = 0.0005;
const NO_ECHO = 0.038;
/** Metres. */
const REACH = 4.5;

export const hcSr04: Emulator = ({ pins, settings }, circuit) => {
  const sensed = sensing(1);
  const echo = pins.echo!.pin;
  let wasHigh = false;
  circuit.onWrite(pins.trigger!.pin, (level) => {
    const isTriggered = wasHigh && !level;
    wasHigh = level > 0;
    if (!isTriggered || (sensed.fault && sensed.fault !== "range")) return;
    const sent = circuit.now() + BURST;
    circuit.drive(echo, 1, sent);
    if (sensed.fault || sensed.value > REACH)
      circuit.after(NO_ECHO * 1000, () => circuit.drive(echo, 0, sent + NO_ECHO));
    else circuit.drive(echo, 0, sent + (2 * sensed.value) / (settings.speedOfSound as number));
  });
  return sensed;
};
