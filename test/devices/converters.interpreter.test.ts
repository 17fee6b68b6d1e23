// Drivers on pins that real boards treat differently from the virtual one.
import { AnalogSensor, DigitalInput, Thermistor } from "chipdevs";
import { beforeAll, describe, expect, test } from "vitest";
import { profileNamed } from "../../board/profiles/index.ts";
import { rigOf, valuesOf } from "./rig.ts";

test("a digital input leaves a button's resistor as it is, unless it is given a pull", async () => {
  const run = await rigOf({ kept: [DigitalInput, { pin: "D1" }], bare: [DigitalInput, { pin: "D2", pull: "none" }] });
  const log = await run(`var setMode = pinMode; pinMode = (pin, mode) => { log(pin, mode); setMode(pin, mode); };
    start(); until(1);`);
  expect([log.D1, log.D2, log.kept_level].map(valuesOf)).toEqual([[], ["input"], [false]]);
});

test("a Jolt.js's terminals, for which its firmware gives volts, read on the same scale as any pin", async () => {
  const run = await rigOf({ supply: [AnalogSensor, { pin: "H0", high: 21.915 }], dial: [AnalogSensor, { pin: "D2" }] });
  const log = await run(
    `global.peek32 = () => 0; analogRead = (pin) => (pin === "H0" ? 12 : 0.5); ${profileNamed("joltjs").atBoot}; start(); until(1);`,
  );
  expect([log.supply_value, log.dial_value].map(valuesOf)).toEqual([[expect.closeTo(12, 6)], [0.5]]);
});

describe("on an ESP32", () => {
  let run;
  beforeAll(async () => {
    run = await rigOf({ volts: [AnalogSensor, { pin: "D32", high: 3.3 }], ntc: [Thermistor, { pin: "D33" }] });
  });
  const read = (fuse, counts) =>
    run(`global.peek32 = () => ${fuse << 8}; global.getPinMode = () => "input"; analogRead = () => ${counts} / 4096;
      ${profileNamed("esp32").atBoot}; start(); until(1);`);

  // ESP-IDF's characterisation at 11 dB, for references of 1100 mV, 1198 mV and 1002 mV.
  test.each([
    [0, 1000, 0.948],
    [0, 3456, 2.832],
    [14, 2000, 1.897],
    [14, 3840, 3.108],
    [30, 2000, 1.61],
    [30, 3456, 2.711],
  ])("with the fuse at %d, %d counts are %d V", async (fuse, counts, volts) => {
    expect(Math.abs((await read(fuse, counts)).volts_value[0][1] - volts)).toBeLessThan(0.02);
  });

  test("a thermistor reads 25 °C at half of the supply, and still fails when open or shorted", async () => {
    const [half, open, shorted] = await Promise.all([1872, 4095, 0].map((counts) => read(0, counts)));
    expect([half.ntc_celsius, open.ntc_failure, shorted.ntc_failure].map(valuesOf)).toEqual([
      [expect.closeTo(25, 1)],
      ["disconnected"],
      ["range"],
    ]);
  });
});
