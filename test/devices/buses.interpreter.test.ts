import { ADS1115, BME280, coupled, DS18B20, HCSR04, MAX31855, MPU6050 } from "chipdevs";
import { describe, expect, test } from "vitest";
import { profileNamed } from "../../board/profiles/index.ts";
import { buildFitting } from "../../host/build/fit/index.ts";
import { wiresOf } from "../../host/build/fit/pins.ts";
import { addressProblems } from "../../host/build/fit/problems.ts";
import { loadOn } from "../fit/models.ts";
import { partition } from "../../runtime/network/partition.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { createArbiter } from "../../runtime/activities/arbiter.ts";
import { modelOf } from "../support/devices.ts";
import { TestClock } from "../support/simulated/clock.ts";
import { I2C, rigOf, valuesOf } from "./rig.ts";

describe("the arbiter", () => {
  /** Each job has a step before each of its waits, and one after the last. */
  function arbitrate() {
    const [clock, log] = [new TestClock(), []];
    const inSteps = createArbiter((action, wait, turn) => clock.setTimer(() => action(turn), wait));
    const note = (what) => log.push(`${Math.round((clock.now() - 1000) * 1000)} ${what}`);
    const start = (name, deadline, waits = [], claim = name) => {
      const step = (wait) => () => (note(name), wait instanceof Error ? assertFails(wait) : wait);
      const job = { deadline, resolve: () => note(`${name} done`), fail: (cause) => note(`${name} ${cause}`) };
      return inSteps({ claim }, [...waits.map(step), () => 0])(job);
    };
    return { clock, log, start };
  }

  function assertFails(error) {
    throw error;
  }

  test("serves the earliest deadline first, and equals in the order they came", async () => {
    const { clock, log, start } = arbitrate();
    for (const [name, deadline] of Object.entries({ a: Infinity, b: 30, c: 10, d: 30 })) start(name, deadline);
    await clock.pass(1);
    expect(log).toEqual(["0 c done", "0 b done", "0 d done", "0 a done"]);
  });

  test("lets others use the bus while a chip converts", async () => {
    const { clock, log, start } = arbitrate();
    start("slow", 1000, [750]);
    await clock.pass(0.1);
    start("quick", 2000, [10]);
    await clock.pass(1);
    expect(log).toEqual(["0 slow", "100 quick", "110 quick done", "750 slow done"]);
  });

  test("keeps a chip for one job at a time, and frees it after a failure", async () => {
    const { clock, log, start } = arbitrate();
    start("a", 90, [10, new Error("checksum")], "chip");
    await clock.pass(0.005);
    start("b", 50, [10], "chip");
    await clock.pass(1);
    expect(log).toEqual(["0 a", "10 a", "10 a checksum", "10 b", "20 b done"]);
  });

  test("drops a cancelled job that is waiting, and finishes one that has begun", async () => {
    const { clock, log, start } = arbitrate();
    const cancels = [start("a", 10, [10], "chip"), start("b", 20, [10], "chip")];
    start("c", 30, [10], "chip");
    await clock.pass(0.005);
    for (const cancel of cancels) cancel();
    await clock.pass(1);
    expect(log).toEqual(["0 a", "10 a done", "10 c", "20 c done"]);
  });
});

test("devices share pins and chips, each with its own reading", async () => {
  const spi = { sck: "D5", miso: "D6" };
  const run = await rigOf({
    slow: [ADS1115, { ...I2C, input: "A0" }],
    urgent: [ADS1115, { ...I2C, input: "A3", every: 500 }],
    other: [ADS1115, { ...I2C, address: 0x49 }],
    flow: [DS18B20, { pin: "D1", address: "28FF641E8316034A" }],
    back: [DS18B20, { pin: "D1", address: "28aa01bb02cc03dd", resolution: 9 }],
    kiln: [MAX31855, { ...spi, cs: "D7" }],
    flue: [MAX31855, { ...spi, cs: "D8" }],
    left: [HCSR04, { trigger: "D9", echo: "D10", every: 500 }],
    right: [HCSR04, { trigger: "D11", echo: "D12" }],
  });
  const values = { slow: 1, urgent: 2, other: 3, flow: 60.0625, back: 40.75, kiln: 900, flue: 200, left: 1, right: 2 };
  const sets = Object.entries(values).map(([name, value]) => `set("${name}", ${value});`);
  const log = await run(`${sets.join("")} start(); until(999); fault("back", "disconnected"); until(1999);`);
  expect(Object.fromEntries(Object.entries(log).map(([port, [[time, value]]]) => [port, [time, value]]))).toEqual({
    urgent_volts: [9, 2],
    slow_volts: [18, 1],
    other_volts: [9, 3],
    flow_celsius: [750, 60.0625],
    back_celsius: [94, 40.5],
    back_failure: [1094, "disconnected"],
    kiln_celsius: [0, 900],
    flue_celsius: [0, 200],
    left_metres: [30, expect.closeTo(1, 6)],
    right_metres: [60, expect.closeTo(2, 6)],
  });
  expect(valuesOf(log.flow_celsius)).toEqual([60.0625, 60.0625]);
});

test.each([
  ["two chips at one address", BME280, I2C, I2C, true],
  ["two chips at two addresses", BME280, I2C, { ...I2C, address: 0x77 }, false],
  ["one address on two buses", BME280, I2C, { scl: "D1", sda: "D2" }, false],
  ["two inputs of one chip", ADS1115, I2C, { ...I2C, input: "A1" }, false],
  ["a probe with no address beside another", DS18B20, { pin: "D1" }, { pin: "D1", address: "28aa01bb02cc03dd" }, true],
])("the build's check of %s", (_, model, first, second, isRefused) => {
  const problems = addressProblems(wiresOf(flatten(modelOf({ a: [model, first], b: [model, second] }))));
  expect(problems).toEqual(isRefused ? [expect.stringMatching(/^b: .* with a; give each its own address/)] : []);
});

test("the build counts a chip's steps against the processor, and a bus against the RAM", async () => {
  const pico = profileNamed("pico");
  const model = coupled(({ add }) => {
    add("motion", MPU6050, { on: "board", scl: "B6", sda: "B7", every: 20 });
    add("probe", DS18B20, { on: "board", pin: "B3" });
  });
  const parts = partition(flatten(model));
  expect((await loadOn(model, "board", pico, undefined, "script")).processor).toBeGreaterThan(1);
  expect((await buildFitting(parts, "board", pico, "serial")).footprint.ramBlocks).toBeGreaterThan(500);
});
