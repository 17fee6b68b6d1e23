import { describe, expect, test } from "vitest";
import { block, blocks, bool, diagram, f64, i32, machine, MovingAverage, Simulation } from "chipdevs";
import { pictureOf } from "../../runtime/multimodel/picture.ts";
import { outputsUntil } from "../support/models.ts";
import { testCases } from "../support/worked-cases.ts";

const Divide = block({
  inputs: { dividend: i32, divisor: i32 },
  outputs: { quotient: i32, remainder: i32 },
  compute: ({ dividend, divisor }) => ({ quotient: dividend / divisor, remainder: dividend % divisor }),
});

const Switch = block({
  inputs: { in1: f64, in2: f64 },
  outputs: { out1: f64, out2: f64 },
  fires: "any",
  delay: 2,
  compute: ({ in1, in2 }) => ({ out1: in2, out2: in1 }),
});

const Positive = block({
  inputs: { in: f64 },
  outputs: { out: f64 },
  compute: (values) => (values.in > 0 ? values.in : undefined),
});

/** The first block's output is the diagram's. */
function ring(every, ...models) {
  return diagram({ outputs: { out: f64 }, every }, ({ add, connect, outputs }) => {
    const added = models.map((model, index) => add(`b${index}`, model));
    added.forEach((each, index) => connect(added.at(index - 1).out, each.in));
    connect(added[0].out, outputs.out);
  });
}

function row(every, ...models) {
  return diagram({ inputs: { in: f64 }, outputs: { out: f64 }, every }, ({ add, connect, inputs, outputs }) => {
    let source = inputs.in;
    for (const [index, model] of models.entries()) {
      const added = add(`b${index}`, model);
      connect(source, added.in);
      source = added.out;
    }
    connect(source, outputs.out);
  });
}

/** Drives an integrator up to 0.0015, and then down. */
const Thermostat = machine({
  inputs: { in: f64 },
  outputs: { out: f64 },
  states: { rising: { send: { out: 1 } }, falling: { send: { out: -1 } } },
  transitions: [
    { from: "rising", to: "falling", when: (s) => s.in >= 0.0015 },
    { from: "falling", to: "rising", when: (s) => s.in <= -1 },
  ],
});

describe("with no time step", () =>
  testCases({
    "the divide block waits for both inputs, and uses them up": {
      block: Divide,
      given: {
        dividend: [
          [1, 17],
          [3, 9],
          [4, 10],
          [6, 7, 8],
        ],
        divisor: [
          [2, 5],
          [5, 4],
          [6, 2, 3],
        ],
      },
      sends: {
        quotient: [
          [2, 3],
          [5, 2],
          [6, 3],
          [6, 2],
        ],
        remainder: [
          [2, 2],
          [5, 2],
          [6, 1],
          [6, 2],
        ],
      },
    },
    "the switch block crosses over whichever input comes, after its delay": {
      block: Switch,
      given: {
        in1: [
          [1, 10],
          [5, 11],
        ],
        in2: [
          [2, 20],
          [5, 21],
        ],
      },
      sends: {
        out1: [
          [4, 20],
          [7, 21],
        ],
        out2: [
          [3, 10],
          [7, 11],
        ],
      },
    },
    "a constant serves every firing, and any model can be a block": {
      block: diagram({ inputs: { in: f64 }, outputs: { out: f64 } }, ({ add, connect, inputs, outputs }) => {
        const sum = add("sum", blocks.sum());
        const rest = add("rest", row(undefined, Positive, MovingAverage));
        connect(add("one", blocks.constant(1)).out, sum.a);
        connect(inputs.in, sum.b);
        connect(sum.out, rest.in);
        connect(rest.out, outputs.out);
      }),
      given: {
        in: [
          [1, 1],
          [2, -5],
          [3, 3],
        ],
      },
      sends: {
        out: [
          [1, 2],
          [3, 3],
        ],
      },
    },
    "a quantized integrator makes events only as its value moves": {
      block: blocks.quantizedIntegrator({ quantum: 1, initial: 5 }),
      given: {
        in: [
          [1000, 2],
          [2250, -1],
          [4000, NaN],
        ],
      },
      sends: {
        out: [
          [0, 5],
          [1500, 6],
          [2000, 7],
          [3750, 6],
        ],
      },
    },
  }));

describe("with a time step", () =>
  testCases(
    {
      "an input counts from the moment that it comes, unless it is NaN": {
        block: row(1, blocks.gain(1000), blocks.integrator()),
        given: {
          in: [
            [0.5, 2],
            [2, NaN],
            [3.25, -4],
          ],
        },
        sends: {
          out: [
            [0, 0],
            [1, 1],
            [2, 3],
            [3, 3],
            [4, 0],
          ],
        },
      },
      "a delay is whole steps, and breaks a loop": {
        block: ring(1, blocks.delay({ by: 2, initial: 1 }), blocks.gain(3), blocks.limit({ min: 0, max: 5 })),
        sends: {
          out: [
            [0, 1],
            [1, 1],
            [2, 3],
            [3, 3],
            [4, 5],
          ],
        },
      },
      "a block that sends nothing silences what follows it": {
        block: row(1, row(undefined, Positive), blocks.gain(2)),
        given: {
          in: [
            [0, 1],
            [1.5, -1],
            [3, 4],
          ],
        },
        sends: {
          out: [
            [0, 2],
            [1, 2],
            [3, 8],
            [4, 8],
          ],
        },
      },
      "several outputs are narrowed to their types, and reach an asynchronous block": {
        block: diagram(
          { inputs: { n: i32 }, outputs: { a: f64, b: f64 }, defaults: { n: 7 }, every: 1 },
          ({ add, connect, inputs, outputs }) => {
            const [divide, cross] = [add("divide", Divide), add("cross", Switch)];
            connect(inputs.n, divide.dividend);
            connect(add("two", block({ outputs: { out: i32 }, compute: () => 2 })).out, divide.divisor);
            connect(divide.quotient, cross.in1);
            connect(cross.out1, outputs.a);
            connect(cross.out2, outputs.b);
          },
        ),
        given: { n: [[1.5, 9]] },
        sends: {
          a: [],
          b: [
            [2, 3],
            [3, 3],
            [4, 4],
          ],
        },
      },
      "a machine in a block switches between steps, when its guard comes to hold": {
        block: ring(1, blocks.integrator(), Thermostat),
        sends: {
          out: [
            [0, 0],
            [1, 0.001],
            [1.5, 0.0015],
            [2, 0.001],
            [3, 0],
            [4, -0.001],
          ],
        },
      },
      "only the active state's diagram runs, a variable carries over, and other integrators start again": {
        block: machine({
          inputs: { in: f64 },
          outputs: { out: f64 },
          variables: { x: 0 },
          every: 1,
          states: {
            shared: { inside: row(undefined, blocks.integrator({ variable: "x" })) },
            own: { inside: row(undefined, blocks.integrator({ initial: 50 })) },
          },
          transitions: [
            { from: "shared", to: "own", after: 1.25 },
            { from: "own", to: "shared", after: 0.5 },
          ],
        }),
        given: { in: [[0, 1000]] },
        sends: {
          out: [
            [0, 0],
            [1, 1],
            [1.25, 50],
            [1.75, 1.25],
            [2, 1.5],
            [3, 50],
            [3.5, 2.5],
            [4, 3],
          ],
        },
      },
      "a machine in a block in a state hears each step, and stops with the state": {
        block: machine({
          inputs: { in: f64 },
          outputs: { out: f64 },
          states: {
            counting: {
              inside: row(
                1,
                machine({
                  inputs: { in: f64 },
                  outputs: { out: f64 },
                  variables: { steps: 0 },
                  states: { on: {} },
                  transitions: [{ from: "on", trigger: "in", action: (s) => s.steps++, send: { out: (s) => s.steps } }],
                }),
              ),
            },
            paused: {},
          },
          transitions: [
            { from: "counting", to: "paused", after: 1.5 },
            { from: "paused", to: "counting", after: 2 },
          ],
        }),
        sends: {
          out: [
            [0, 1],
            [1, 2],
            [3.5, 0],
            [4, 1],
          ],
        },
      },
    },
    4,
  ));

describe("integration", () => {
  const errorOf = (model, exact) =>
    Math.max(...outputsUntil(new Simulation(model), 5000).map(([time, value]) => Math.abs(value - exact(time / 1000))));

  test("is of the fourth order through feedback that passes a block, a machine and a state", () => {
    const inside = row(undefined, blocks.gain(-1), row(undefined, blocks.integrator()));
    const Wrapped = machine({
      inputs: { in: f64 },
      outputs: { out: f64 },
      states: { only: { inside } },
      transitions: [],
    });
    const [coarse, fine] = [100, 50].map((every) =>
      errorOf(ring(every, blocks.integrator({ initial: 1 }), Wrapped), Math.cos),
    );
    expect(coarse).toBeLessThan(1e-5);
    expect(coarse / fine).toBeGreaterThan(15);
  });

  test("follows the time within each step", () => {
    const model = diagram({ outputs: { out: f64 }, every: 500 }, ({ add, connect, outputs }) => {
      const [time, square, area] = [
        add("time", blocks.time()),
        add("square", blocks.product()),
        add("area", blocks.integrator()),
      ];
      for (const [from, to] of [
        [time.out, square.a],
        [time.out, square.b],
        [square.out, area.in],
        [area.out, outputs.out],
      ])
        connect(from, to);
    });
    expect(errorOf(model, (t) => t ** 3 / 3)).toBeLessThan(1e-12);
  });

  test("by quanta stays within a quantum, and falls silent at rest", () => {
    const model = ring(undefined, blocks.quantizedIntegrator({ quantum: 0.01, initial: 1 }), blocks.gain(-1));
    expect(errorOf(model, (t) => Math.exp(-t))).toBeLessThan(0.01);
    expect(outputsUntil(new Simulation(model), 60_000).length).toBeLessThan(105);
  });

  test("finds each bounce of a ball", () => {
    const inside = diagram({}, ({ add, connect }) => {
      const speed = add("speed", blocks.integrator({ variable: "speed" }));
      connect(add("gravity", blocks.constant(-10)).out, speed.in);
      connect(speed.out, add("height", blocks.integrator({ variable: "height" })).in);
    });
    const Ball = machine({
      outputs: { bounce: bool },
      variables: { height: 5, speed: 0 },
      every: 70,
      states: { flying: { inside } },
      transitions: [
        {
          from: "flying",
          when: (s) => s.height < 0 && s.speed < 0,
          action: (s) => (s.speed *= -0.5),
          send: { bounce: true },
        },
      ],
    });
    expect(outputsUntil(new Simulation(Ball), 2600).map(([time]) => time)).toEqual(
      [1000, 2000, 2500].map((time) => expect.closeTo(time, 1.7)),
    );
  });
});

test.each([
  [() => ring(1, blocks.gain(1), row(undefined, blocks.gain(2)), Positive), "algebraic loop: b0 → b1.b0 → b2 → b0"],
  [
    () => ring(undefined, blocks.gain(1), row(undefined, blocks.gain(2))),
    /algebraic loop: (b0 → b1.b0 → b0|b1.b0 → b0 → b1.b0)/,
  ],
  [() => ring(undefined, blocks.integrator()), "b0: this integrator needs a time step"],
  [() => ring(1, MovingAverage), "b0 runs on messages"],
  [() => ring(2, blocks.delay({ by: 3 })), "the delay of b0 must be from 1 to 10000 whole steps of 2 ms, not 3 ms"],
  [() => ring(1, blocks.integrator({ variable: "x" })), 'b0 integrates "x", which is not a numeric variable'],
  [() => ring(0, blocks.integrator()), '"every" must be at least'],
  [
    () => ring(1, block({ inputs: { in: bool }, outputs: { out: f64 }, compute: () => 1 })),
    "bool cannot hold every f64",
  ],
  [() => diagram({ every: 1 }, ({ add }) => add("sum", blocks.sum())), "nothing is connected to sum.a"],
  [
    () => machine({ states: { a: { inside: diagram({}, () => undefined) } }, transitions: [] }),
    "a diagram in a state needs a time step",
  ],
  [
    () =>
      Array(13)
        .fill()
        .reduce((inner) => row(1, inner, inner), blocks.gain(1)),
    "at most 5000 states, transitions and blocks",
  ],
])("a mistake is refused: %#", (make, problem) => {
  expect(() => new Simulation(make())).toThrow(problem);
});

test("a block with too many results on their way is a fault", () => {
  const simulation = new Simulation(
    block({ inputs: { in: f64 }, outputs: { out: f64 }, delay: 9, capacity: 2, compute: () => 1 }),
  );
  expect(() => simulation.inject("in", 0, 1).inject("in", 0, 2).inject("in", 0, 3).run()).toThrow(
    "at 3 ms: too many results",
  );
});

test("a picture has the blocks, traces, states and transitions, and the state names the active one", () => {
  const model = ring(1, blocks.integrator(), Thermostat);
  expect(pictureOf(model)).toMatchObject({
    kind: "diagram",
    blocks: [
      { name: "b0", label: "∫" },
      {
        name: "b1",
        inside: { initial: "rising", transitions: [{ from: "rising", to: "falling", label: "[guard]" }, {}] },
      },
    ],
    traces: [
      { from: "b1.out", to: "b0.in" },
      { from: "b0.out", to: "b1.in" },
      { from: "b0.out", to: "out" },
    ],
  });
  expect(new Simulation(model).run(2).component("model").state).toMatchObject({ "b1:phase": "falling", "b1.out": -1 });
});
