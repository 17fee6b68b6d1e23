import { block, blocks, coupled, diagram, f64, map, Simulation } from "chipdevs";
import { expect, test } from "vitest";
import { runAsMachineCode, runOnBoard, runOnKernel } from "../support/compiled.ts";
import { outputsUntil } from "../support/models.ts";

const PORTS = { inputs: { u: f64 }, outputs: { x: f64 } };
const integrator = (initial = 0) => blocks.quantizedIntegrator({ quantum: 0.01, initial });

/** x′ = u − x. */
const lag =
  (Difference = blocks.difference(), initial = 0, feedback = {}) =>
  ({ add, connect, inputs, outputs }) => {
    const [error, x] = [add("error", Difference), add("x", integrator(initial))];
    connect(inputs.u, error.a);
    connect(x.out, error.b, feedback);
    connect(error.out, x.in);
    connect(x.out, outputs.x);
  };

const TWO = { inputs: { a: f64, b: f64 }, outputs: { out: f64 } };
const Nested = diagram(TWO, ({ add, connect, inputs, outputs }) => {
  const [negated, sum] = [
    add(
      "negated",
      map(f64, f64, (value) => -value),
    ),
    add("sum", blocks.sum()),
  ];
  connect(inputs.a, sum.a);
  connect(inputs.b, negated.in);
  connect(negated.out, sum.b);
  connect(sum.out, outputs.out);
});

function valueAt(time, model, ...inputs) {
  const simulation = new Simulation(model);
  for (const [value, at] of inputs) simulation.inject("u", value, at);
  return outputsUntil(simulation, time).at(-1)[1];
}

test.each([
  ["a difference", diagram(PORTS, lag())],
  ["a block of the user's", diagram(PORTS, lag(block({ ...TWO, compute: ({ a, b }) => a - b })))],
  ["a delayed block", diagram(PORTS, lag(block({ ...TWO, delay: 1, compute: ({ a, b }) => a - b })))],
  ["an inner diagram", diagram(PORTS, lag(Nested))],
  ["a latency", diagram(PORTS, lag(undefined, 0, { latency: 1 }))],
  ["a coupled model", coupled(PORTS, lag())],
])("a lag through %s follows each step of its input", (_, model) => {
  const risen = 1 - Math.exp(-5);
  expect(Math.abs(valueAt(5000, model, [1, 0]) - risen)).toBeLessThan(0.015);
  expect(Math.abs(valueAt(6000, model, [1, 0], [0, 5000]) - risen / Math.E)).toBeLessThan(0.015);
});

test("an input holds its default, or 0, until its first message", () => {
  expect(valueAt(1000, diagram(PORTS, lag(undefined, 1)))).toBeCloseTo(1 / Math.E, 1);
  expect(valueAt(1000, diagram({ ...PORTS, defaults: { u: 1 } }, lag()))).toBeCloseTo(1 - 1 / Math.E, 1);
  expect(valueAt(1000, diagram({ ...PORTS, defaults: { u: 1 } }, lag()), [-1, 0])).toBeCloseTo(1 / Math.E - 1, 1);
});

/** Takes x from 4x, which has come by a longer way. */
const Tripled = diagram({ outputs: { x: f64, tripled: f64 } }, ({ add, connect, outputs }) => {
  const [x, twice, again] = [add("x", integrator()), add("twice", blocks.gain(2)), add("again", blocks.gain(2))];
  const difference = add("difference", blocks.difference());
  connect(add("one", blocks.constant(1)).out, x.in);
  connect(x.out, twice.in);
  connect(twice.out, again.in);
  connect(again.out, difference.a);
  connect(x.out, difference.b);
  connect(x.out, outputs.x);
  connect(difference.out, outputs.tripled);
});

test("a change that comes by two ways gives one result, of two new values", () => {
  const values = outputsUntil(new Simulation(Tripled), 20).map(([, value]) => value);
  expect(values).toEqual([0, 0, 0.01, 0.03, 0.02, 0.06]);
});

const WITH_LEVELS = [Tripled, diagram(PORTS, lag(Nested, 1))];
const scenario = { until: 100 };

test("a board keeps levels as the kernel does", { tags: "espruino-linux" }, async () => {
  for (const model of WITH_LEVELS) expect(await runOnBoard(model, scenario)).toEqual(runOnKernel(model, scenario));
});

test("and so does machine code", async () => {
  for (const model of WITH_LEVELS) {
    const trace = runOnKernel(model, scenario);
    expect(await runAsMachineCode(model, scenario, "core")).toEqual({ trace, scripted: [] });
  }
});
