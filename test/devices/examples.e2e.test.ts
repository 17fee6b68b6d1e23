import { Simulation } from "chipdevs";
import { describe, expect, test } from "vitest";
import { profileNamed } from "../../board/profiles/index.ts";
import motor from "../../examples/motor/model.ts";
import tank from "../../examples/tank/model.ts";
import station from "../../examples/weather-station/model.ts";
import { buildShare } from "../../host/build/firmware.ts";
import { Coordinator } from "../../host/run/coordinator.ts";
import { endpointAt } from "../../host/boards/link/switchboard.ts";
import { buildFitting } from "../../host/build/fit/index.ts";
import { loadOn } from "../fit/models.ts";
import { startVirtualBoard } from "../../host/boards/virtual/index.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { partition } from "../../runtime/network/partition.ts";
import { PATIENTLY } from "../support/boards.ts";

/** Returns a function that gives a port's values between two times. */
function simulate(model, until, inputs = []) {
  const simulation = new Simulation(model);
  const events = [];
  for (const [time, port, value] of inputs) simulation.inject(port, value, time);
  simulation.onOutput((event) => events.push(event));
  simulation.run(until);
  return (port, from = 0, to = until) =>
    events.filter((event) => event.port === port && event.time >= from && event.time <= to).map(({ value }) => value);
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

describe("in simulation", () => {
  test("the station reads each chip at its own rate", () => {
    const values = simulate(station, 29_999);
    expect(["celsius", "pascals", "batteryVolts", "failure"].map((port) => values(port).length)).toEqual([
      30, 15, 6, 0,
    ]);
    // Tables give 8.6 °C for 14 °C at 70%.
    expect([values("dewPoint")[0], values("batteryVolts")[0]]).toEqual([expect.closeTo(8.6, 1), 3.5]);
  });

  test("the tank stays near its band", () => {
    const depths = simulate(tank, 120_000)("depth", 10_000);
    expect([Math.min(...depths), Math.max(...depths)]).toEqual([expect.closeTo(0.78, 1), expect.closeTo(1.24, 1)]);
  });

  test("the tank's pump stops at the first failure, within its minimum time, and resumes after the last", () => {
    const values = simulate(tank, 8000, [
      [1400, "foam", true],
      [5000, "foam", false],
    ]);
    expect([
      values("pumping", 0, 1400),
      values("pumping", 1401, 1530),
      values("pumping", 1531, 5000),
      values("pumping", 5001),
    ]).toEqual([[true], [false], [], [true]]);
  });

  test("the motor holds its speed under load, and reverses", () => {
    const values = simulate(motor, 12_000, [
      [4000, "load", 0.3],
      [8000, "setpoint", -5],
    ]);
    expect(Math.min(...values("speed", 4000, 5000))).toBeLessThan(7);
    const settled = [3000, 7000, 11_000].map((from) => mean(values("speed", from, from + 1000)));
    expect(settled).toEqual([8, 8, -5].map((speed) => expect.closeTo(speed, 0)));
    expect(values("stalled")).toEqual([]);
  });

  test.each([0, 1, -1, 15])("the motor is not taken for stalled when it is set to %d turns a second", (setpoint) => {
    const values = simulate(motor, 10_000, [[2000, "setpoint", setpoint]]);
    expect([values("stalled"), mean(values("speed", 8000))]).toEqual([[], expect.closeTo(setpoint, 0)]);
  });
});

test.each([
  ["station", "pico", station],
  ["tank", "pico", tank],
  ["drive", "esp32", motor],
])("%s fits the %s, with time to spare", async (node, board, model) => {
  const [parts, profile] = [partition(flatten(model)), profileNamed(board)];
  // The estimate includes the tracer and its buffer, which only a watched board holds.
  const { footprint } = await buildFitting(parts, node, profile, "serial");
  expect(footprint.ramBlocks).toBeLessThan((profile.ramBlocks * 3) / 4);
  expect((await loadOn(model, node, profile)).processor).toBeLessThan(0.7);
});

describe.concurrent("on a virtual board", () => {
  async function run({ expect, onTestFinished }, model, node) {
    const network = flatten(model);
    const firmware = await buildShare(partition(network), node, { startDelay: 600_000 });
    const board = await startVirtualBoard({ program: firmware });
    const host = new Coordinator(network, { virtual: new Map([[node, board]]) });
    onTestFinished(() => host.stop().then(board.close));
    const [outputs, effects] = [{}, {}];
    host.events.subscribe((event) => event.kind === "output" && (outputs[event.port] ??= []).push(event.value));
    board.onEffect((id, value) => (effects[id] = value));
    host.expect(firmware);
    await host.switchboard.dial(endpointAt(board.address));
    await host.start(30);
    return { board, host, outputs, effects, soon: (read) => expect.poll(read, PATIENTLY) };
  }

  test("the station reads the weather, and goes on while one chip is unplugged", async (context) => {
    const { board, outputs, soon } = await run(context, station, "station");
    await soon(() => outputs.batteryVolts?.at(-1)).toBeGreaterThan(3.49);
    await soon(() => outputs.lux?.at(-1)).toBeGreaterThan(5000);
    board.setFault("air.sensed", "disconnected");
    await soon(() => outputs.failure).toContain("disconnected");
    outputs.dewPoint = outputs.pascals = undefined;
    await soon(() => Math.abs(outputs.pascals?.at(-1) - 101_300)).toBeLessThan(801);
    context.expect(outputs.dewPoint).toBeUndefined();
    board.setFault("air.sensed", null);
    await soon(() => Math.abs(outputs.dewPoint?.at(-1) - 8)).toBeLessThan(2);
  });

  test("the tank fills, stops while its sensor is unplugged, and resumes", async (context) => {
    const { board, outputs, effects, soon } = await run(context, tank, "tank");
    await soon(() => effects["pump.driven"]).toBe(true);
    board.setFault("sonar.sensed", "disconnected");
    await soon(() => outputs.failure).toContain("disconnected");
    await soon(() => effects["pump.driven"]).toBe(false);
    board.setFault("sonar.sensed", null);
    await soon(() => effects["pump.driven"]).toBe(true);
    await soon(() => outputs.depth.at(-1)).toBeGreaterThan(0.75);
  });

  test("the motor comes up to speed, and reverses", async (context) => {
    const { host, outputs, soon } = await run(context, motor, "drive");
    const error = (setpoint) => Math.abs(mean(outputs.speed?.slice(-6) ?? []) - setpoint);
    await soon(() => error(8)).toBeLessThan(1);
    host.inject("setpoint", -5);
    await soon(() => error(-5)).toBeLessThan(1);
  });
});
