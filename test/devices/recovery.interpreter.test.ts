// What sensors do about faults that pass: a damaged reply, and an outage.
import * as chipdevs from "chipdevs";
import { describe, expect, test } from "vitest";
import { modelOf } from "../support/devices.ts";
import { outputsUntil } from "../support/models.ts";
import { I2C, rigOf, valuesOf } from "./rig.ts";

const { ADS1115, coupled, DHT22, DigitalInput, DS18B20, f64, fail, MAX31855, Pid, sensor, SHT3x, Simulation } =
  chipdevs;
const AIR = { celsius: 25, humidity: 40 };

const simulate = (model, options, until) => outputsUntil(new Simulation(modelOf({ it: [model, options] })), until);

describe("a damaged reply", () => {
  test.each([
    ["DS18B20", DS18B20, { pin: "D1" }, 25, 755, 760],
    ["DHT22", DHT22, { pin: "D1" }, AIR, 600, 1036],
    ["SHT3x", SHT3x, I2C, AIR, 20, 42],
    ["MAX31855", MAX31855, { sck: "D5", miso: "D6", cs: "D7" }, 25, 15, 20],
    ["ADS1115", ADS1115, I2C, 2, 10, 28],
  ])(
    "of a %s is tried again within the sample, by its driver and its twin",
    async (_, model, pins, value, noisyUntil, readAt) => {
      const run = await rigOf({ it: [model, pins] });
      const log = await run(
        `set("it", ${JSON.stringify(value)}); fault("it", "checksum"); start(); until(${noisyUntil}); fault("it", null); until(1499);`,
      );
      const reading = [readAt, expect.closeTo(value.celsius ?? value, 2)];
      expect(log.it_failure).toBeUndefined();
      expect((log.it_celsius ?? log.it_volts)[0]).toEqual(reading);
      const signal = (time) => (time < noisyUntil ? fail("checksum") : value);
      expect(simulate(model, { ...pins, simulate: signal }, 1499)[0]).toEqual(reading);
    },
  );

  test("is one failure when every try is damaged, or when there is no time for another", async () => {
    const run = await rigOf({
      slow: [SHT3x, I2C],
      quick: [SHT3x, { ...I2C, address: 0x45, every: 30 }],
      dht: [DHT22, { pin: "D1" }],
    });
    const log = await run(`["slow", "quick", "dht"].forEach((name) => fault(name, "checksum")); start(); until(1999);`);
    expect(Object.keys(log).sort()).toEqual(["dht_failure", "quick_failure", "slow_failure"]);
    expect([log.slow_failure, log.quick_failure.slice(0, 2), log.dht_failure]).toEqual([
      [
        [120, "checksum"],
        [1120, "checksum"],
      ],
      [
        [16, "checksum"],
        [46, "checksum"],
      ],
      [[1036, "checksum"]],
    ]);
  });

  test("costs a DS18B20 few samples, and gives no stale one, on a bus that damages a tenth of all transfers", async () => {
    const run = await rigOf({ it: [DS18B20, { pin: "D1" }] });
    const log = await run(
      `var seed = 1, bus = OneWire.prototype, read = bus.read, write = bus.write;
      function isHit() { return (seed = (seed * 48271) % 2147483647) % 10 === 0; }
      bus.read = function (count) { var bytes = read.call(this, count); if (isHit()) bytes[0] ^= 4; return bytes; };
      bus.write = function (data) { write.call(this, typeof data === "number" && data !== 0xcc && isHit() ? data ^ 1 : data); };
      start();
      for (var second = 0; second < 100; second++) { set("it", second); until(second * 1000 + 999); }`,
      "node",
    );
    const fresh = log.it_celsius.filter(([time, celsius]) => celsius === Math.floor(time / 1000));
    expect(fresh.length).toBe(log.it_celsius.length);
    expect(fresh.length).toBeGreaterThanOrEqual(97);
  });

  test("is tried again for a user's driver, however that is written", async () => {
    const counts = { instant: 0, lasting: 0, released: 0 };
    const own = (driver) => [
      sensor({ ports: ["value"], typical: 0, instant: "perform" in driver, driver: () => driver }),
      {},
    ];
    const run = await rigOf({
      instant: own({ perform: () => (++counts.instant < 3 ? fail("checksum") : counts.instant) }),
      lasting: own({
        start(job) {
          setTimeout(() => (++counts.lasting < 3 ? job.fail("checksum") : job.resolve(counts.released)), 5);
          return () => void counts.released++;
        },
      }),
      slow: own({ start: (job) => void setTimeout(() => job.fail("checksum"), 600) }),
      absent: own({ start: () => fail("disconnected") }),
    });
    expect(await run("start(); until(999);")).toEqual({
      instant_value: [[0, 3]],
      lasting_value: [[35, 2]],
      slow_failure: [[600, "checksum"]],
      absent_failure: [[0, "disconnected"]],
    });
  });

  test("is tried again when a user's driver calls steps with a job of its own, or retries on another chip", async () => {
    const failTwice = (chip) => (++chip.tries < 3 ? fail("checksum") : chip.tries);
    const steps = chipdevs.inSteps({ claim: "a", tries: 0 }, [() => 5, failTwice]);
    const own = (driver) => [sensor({ ports: ["value"], typical: 0, driver: () => driver }), {}];
    const run = await rigOf({
      wrapped: own({ start: (job) => steps({ ...job, resolve: (value) => job.resolve(10 * value) }) }),
      other: own({
        start: chipdevs.inSteps({ claim: "b", tries: 0 }, [failTwice]),
        retry: { start: chipdevs.inSteps({ claim: "c", tries: 7 }, [failTwice]) },
      }),
    });
    expect(await run("start(); until(999);")).toEqual({ wrapped_value: [[35, 30]], other_value: [[10, 8]] });
  });

  test("leaves nothing for the collector", { tags: "espruino-linux" }, async () => {
    const run = await rigOf({ it: [SHT3x, I2C] });
    const log = await run(
      `fault("it", "checksum"); start(); until(1999); process.memory(); until(4999); log("collected", process.memory().gc);`,
    );
    expect(valuesOf(log.collected)).toEqual([0]);
  });
});

test("a DHT22 that ignores a start signal drawn out by a busy processor is asked again", async () => {
  const run = await rigOf({ it: [DHT22, { pin: "D1" }] });
  const log = await run(`set("it", ${JSON.stringify(AIR)}); start(); until(1); stall(120); until(1999);`);
  expect(log).toEqual({ it_celsius: [[643, 25]], it_humidity: [[643, 40]] });
});

test("a digital input that returns sends its level, though that has not changed", () => {
  const signal = (time) => (time >= 1000 && time < 2000 ? fail("disconnected") : true);
  expect(simulate(DigitalInput, { pin: "D1", debounce: 20, simulate: signal }, 5000)).toEqual([
    [0, true],
    [1000, "disconnected"],
    [2000, true],
  ]);
});

test("a PID does not wind up while its probe is unplugged for an hour", () => {
  const HOUR = 3_600_000;
  const room = (time) => (time < 60_000 ? 20 : time < HOUR ? fail("disconnected") : time < HOUR + 60_000 ? 18 : 20);
  const model = coupled({ outputs: { duty: f64 } }, ({ add, connect, outputs }) => {
    const probe = add("probe", DS18B20, { pin: "D2", every: 30_000, simulate: room });
    const pid = add("pid", Pid, { kp: 0.1, ki: 0.0002, setpoint: 20 });
    connect(probe.celsius, pid.measured);
    connect(pid.out, outputs.duty);
  });
  // Two readings of 30 s, each two degrees low.
  expect(outputsUntil(new Simulation(model), HOUR + 180_000).at(-1)[1]).toBeCloseTo(0.024, 9);
});
