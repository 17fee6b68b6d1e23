// The package's I2C chips on a virtual board, with their drivers as machine code and as script.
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

/** Each fault lasts for one period. Gives what came out of each port. */
async function outputsOf(form, chips, faults) {
  const model = modelOf(chips);
  const [clock, firmware, outputs] = [new TestClock(), await build(model, form), {}];
  expect(hasScriptDriver(firmware)).toBe(form === "script");
  const board = await startSimulatedBoard(clock, { program: firmware, devices: devicesOf(firmware.network) });
  await startHost(model, firmware, board, clock, (host) =>
    liveSource(host).subscribe((event) => event.kind === "output" && (outputs[event.port] ??= []).push(event.value)),
  );
  for (const [name, [, , quantity]] of Object.entries(chips)) board.set(`${name}.sensed`, quantity);
  await clock.pass(0.4);
  for (const fault of faults) {
    for (const name of Object.keys(chips)) board.setFault(`${name}.sensed`, fault);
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
