// A Puck.js on its coin cell, left in a cellar. It takes the temperature every ten minutes, and keeps a week of that
// in flash for whenever a host comes by.
import { coupled, f64, i16, map, signals, Thermistor } from "chipdevs";

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const EVERY = 10 * MINUTE;

/** Two bytes hold all that the probe can tell, where a double would take eight. */
const Hundredths = map(f64, i16, (celsius) => Math.round(celsius * 100));

export default coupled({ outputs: { centidegrees: i16 } }, ({ add, connect, outputs }) => {
  const on = "logger";
  // A divider reads the same however far the cell has run down, and with 100 kΩ in each half it draws about 15 µA.
  const divider = { pin: "D2", nominal: 100_000, series: 100_000 };
  const simulate = signals.sine({ mean: 12, amplitude: 3, period: DAY });
  const probe = add("probe", Thermistor, { on, ...divider, every: EVERY, simulate });
  const hundredths = add("hundredths", Hundredths, { on });

  connect(probe.celsius, hundredths.in);
  connect(hundredths.out, outputs.centidegrees, { log: (7 * DAY) / EVERY });
});
