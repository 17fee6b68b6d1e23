import { atomic, BME280, f64, SHT3x } from "chipdevs";

const STEP = 250;

/** A day that begins at dawn and lasts `day` milliseconds, while the pressure swings over three. */
export const Weather = atomic({
  params: { day: 120_000 },
  outputs: { outside: SHT3x.reading, enclosure: BME280.reading, lux: f64, dividedVolts: f64 },
  start(m) {
    m.holdIn("changing", 0);
  },
  output(m) {
    const angle = (2 * Math.PI * m.now) / m.params.day;
    const sun = Math.sin(angle);
    const celsius = 14 + 6 * sun;
    const humidity = 70 - 20 * sun;
    m.outputs.outside.send({ celsius, humidity });
    m.outputs.enclosure.send({ celsius: celsius + 2, humidity, pascals: 101_300 - 800 * Math.sin(angle / 3) });
    m.outputs.lux.send(Math.max(90_000 * sun, 0));
    m.outputs.dividedVolts.send((3.7 - 0.2 * Math.cos(angle)) / 2);
  },
  internal(m) {
    m.holdIn("changing", STEP);
  },
});
