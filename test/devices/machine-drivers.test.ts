// The package's I2C chips and digital inputs on a virtual board, with their drivers as machine code and as script.
import { atomic, bool, digitalEdges, DigitalInput } from "chipdevs";
import { ADS1115, BH1750, BME280, i2cDriver, I2C_PINS, MPU6050, readI2c, sensor, SHT3x } from "chipdevs";
import { expect, test } from "vitest";
import { startSimulatedBoard } from "../../host/boards/virtual/simulated-board.ts";
import { buildFirmware } from "../../host/build/firmware.ts";
import { liveSource } from "../../host/observe/tracing/index.ts";
import { devicesOf } from "../../host/run/devices.ts";
import { modelOf } from "../support/devices.ts";
import { TestClock } from "../support/simulated/clock.ts";
import { startHost } from "../support/simulated/start-host.ts";

const BUS = { on: "board", scl: "D14", sda: "D15", every: 500 };
const CHIPS = {
  air: [SHT3x, BUS, { celsius: -7.5, humidity: 81 }],
  light: [BH1750, BUS, 28_067],
  weather: [BME280, BUS, { celsius: -7.5, pascals: 98_765, humidity: 81 }],
  first: [ADS1115, { ...BUS, input: "A0" }, 1.5],
  second: [ADS1115, { ...BUS, input: "A1", fullScale: 2.048 }, 0.25],
  motion: [MPU6050, BUS, { ax: 0.5, ay: -1.25, az: 1, gx: 100, gy: -200, gz: 2, celsius: -10 }],
};

const build = (model, form) => buildFirmware(model, "board", { form, startDelay: 60_000 });
const hasScriptDriver = ({ kinds }) => kinds.some((kind) => kind.hasScriptDriver);

/** Each change lasts for one period. Gives what came out of each port. */
async function outputsOf(form, chips, changes, change = "setFault") {
  const model = modelOf(chips);
  const [clock, firmware, outputs] = [new TestClock(), await build(model, form), {}];
  expect(hasScriptDriver(firmware)).toBe(form === "script");
  const board = await startSimulatedBoard(clock, { program: firmware, devices: devicesOf(firmware.network) });
  await startHost(model, firmware, board, clock, (host) =>
    liveSource(host).subscribe((event) => event.kind === "output" && (outputs[event.port] ??= []).push(event.value)),
  );
  for (const [name, [, , quantity]] of Object.entries(chips)) board.set(`${name}.sensed`, quantity);
  await clock.pass(0.4);
  for (const value of changes) {
    for (const name of Object.keys(chips)) board[change](`${name}.sensed`, value);
    await clock.pass(0.5);
  }
  await board.close();
  return outputs;
}

test("readings, failures and recoveries are those of script", async () => {
  const faults = ["disconnected", null, "checksum", null, "unready", null, "error", null];
  const outputs = await outputsOf("machine", CHIPS, faults);
  expect(outputs).toEqual(await outputsOf("script", CHIPS, faults));
  expect(outputs.air_failure).toEqual(["disconnected", "checksum", "disconnected", "error"]);
  expect([outputs.first_volts.at(-1), outputs.second_volts.at(-1)]).toEqual([1.5, 0.25]);
});

test("samples that overrun their period time out as in script, and later ones are read", async () => {
  const hurried = { motion: [MPU6050, { ...BUS, every: 11 }, CHIPS.motion[2]] };
  const outputs = await outputsOf("machine", hurried, []);
  expect(outputs).toEqual(await outputsOf("script", hurried, []));
  expect([outputs.motion_failure[0], outputs.motion_az.at(-1)]).toEqual(["timeout", 1]);
});

test("a user's own chip keeps all of a board's I2C drivers in script, under one arbiter", async () => {
  const steps = [(chip) => readI2c(chip, 1)[0]];
  const driver = (params) => i2cDriver(params, { device: "own", addresses: [1], steps, duration: 0 });
  const Own = sensor({ params: { ...I2C_PINS, address: 1 }, ports: ["level"], typical: 0, driver });
  const { kinds } = await build(modelOf({ air: CHIPS.air, own: [Own, BUS] }), "machine");
  expect(kinds.filter((kind) => kind.hasScriptDriver)).toHaveLength(2);
});

test("edges reach each input, and none from while its activity is cancelled", async () => {
  const Glance = atomic({
    outputs: { level: bool },
    state: { level: false },
    activities: () => ({ sensed: digitalEdges({ pin: "D4" }) }),
    start: (m) => m.holdIn("resting", 600),
    external(m) {
      m.state.level = m.activities.sensed.result.last;
      m.holdIn("telling", 0);
    },
    output: (m) => m.phase === "telling" && m.outputs.level.send(m.state.level),
    internal(m) {
      if (m.phase === "telling") m.holdIn("resting", 1000);
      else m.holdIn("watching", Infinity, m.activities.sensed);
    },
  });
  const inputs = {
    door: [DigitalInput, { on: "board", pin: "D2" }, false],
    lid: [DigitalInput, { on: "board", pin: "D3", debounce: 20 }, false],
    glance: [Glance, { on: "board" }, false],
  };
  const levels = [true, false, true, false, false];
  const outputs = await outputsOf("machine", inputs, levels, "set");
  expect(outputs).toEqual(await outputsOf("script", inputs, levels, "set"));
  expect(outputs.lid_level).toEqual([false, true, false, true, false]);
  expect(outputs.glance_level).toEqual([true, true, false]);
});
