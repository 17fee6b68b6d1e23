import { Simulation } from "chipdevs";
import { expect, test } from "vitest";
import { Thermostat } from "./model.ts";

test("the thermostat heats until it is a degree too warm", () => {
  const simulation = new Simulation(Thermostat);
  const heat: unknown[] = [];
  simulation.onOutput(({ time, value }) => heat.push([time, value]));
  simulation.inject("celsius", 19, 0).inject("celsius", 21.5, 1000).inject("celsius", 22, 2000).run();
  expect(heat).toEqual([
    [0, true],
    [2000, false],
  ]);
});
