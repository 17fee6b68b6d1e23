// One sample of each I2C chip with no host, from its timer to its message in the queue, with the bus's own time.
import { ok } from "node:assert";
import { ADS1115, BH1750, BME280, coupled, f64, MPU6050, SHT3x } from "chipdevs";
import { rp2040 } from "../../board/profiles/rp2040.ts";
import { buildFirmware } from "../../host/build/firmware.ts";
import { devicesOf } from "../../host/run/devices.ts";
import type { Figures } from "../figures.ts";
import { Chip, costOfEach, on } from "./chip.ts";

/** Each with a quantity, and the port that leads to the host, which should then read 2. */
const CHIPS = [
  ["SHT3x", SHT3x, { celsius: 2, humidity: 50 }, "celsius"],
  ["ADS1115", ADS1115, 2, "volts"],
  ["BH1750", BH1750, 2, "lux"],
  ["MPU6050", MPU6050, { ax: 0, ay: 0, az: 2, gx: 0, gy: 0, gz: 0, celsius: 20 }, "az"],
  ["BME280", BME280, { celsius: 2, pascals: 101_325, humidity: 50 }, "celsius"],
] as const;

/** A BH1750's step is 0.83 lux. */
const TOLERANCE = 0.5;

export async function measureSamples(): Promise<Figures> {
  const figures: Record<string, number> = {};
  for (const [name, sensor, quantity, port] of CHIPS) {
    const model = coupled({ outputs: { reading: f64 } }, ({ add, connect, outputs }) => {
      const added = add("chip", sensor as typeof SHT3x, { on, scl: "D14", sda: "D15", every: 2000 });
      connect(added[port as "celsius"], outputs.reading);
    });
    const firmware = await buildFirmware(model, on, { profile: rp2040 });
    await Chip.with(firmware, devicesOf(firmware.network), async (chip) => {
      chip.board.set("chip.sensed", quantity);
      // The first sample is over by then. The next second has the same timers as the one after it, and no sample.
      await chip.clock.pass(0.9);
      const without = await chip.cyclesPerSecond(1);
      Object.assign(figures, costOfEach(name, await chip.cyclesPerSecond(1), without, 1));
      await chip.connect(model, firmware);
      await chip.clock.pass(0.2);
      const readings = chip.eventsOf("output").map(({ value }) => value as number);
      const isRight = readings.length === 2 && readings.every((reading) => Math.abs(reading - 2) < TOLERANCE);
      ok(isRight, `${name} read ${readings.join()}`);
      figures[`${name}.stack`] = chip.deepestStack;
    });
  }
  return figures;
}
