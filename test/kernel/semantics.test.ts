import { atomic, bag, bool, coupled, f64, Simulation, text } from "chipdevs";
import { describe, expect, test } from "vitest";
import { Once, outputsUntil, Recorder, simulateOne, Ticker } from "../support/models.ts";

/** Holds for 10 ms at the start, and logs what each handler sees. */
function probe(handlers = {}) {
  const seen = [];
  const log = (name, then?) => (m) => {
    then?.(m);
    seen.push([name, m.now, m.elapsed, m.remaining]);
  };
  const definition = { start: log("start", (m) => m.holdIn("first", 10)) };
  for (const [name, then] of Object.entries(handlers)) definition[name] = log(name, then);
  return { seen, simulation: simulateOne({ inputs: { in: f64 }, ...definition }) };
}

describe("transitions", () => {
  test("a component starts passive", () => {
    expect(simulateOne({}).component("it")).toMatchObject({ phase: "passive", next: Infinity });
  });

  test("start handlers run in the order of add", () => {
    const order = [];
    const Named = atomic({ params: { name: "" }, start: (m) => void order.push(m.params.name) });
    new Simulation(coupled(({ add }) => ["c", "a", "b"].forEach((name) => add(name, Named, { name }))));
    expect(order).toEqual(["c", "a", "b"]);
  });

  test("an external transition that schedules nothing keeps the deadline", () => {
    const { seen, simulation } = probe({ external: null, internal: null });
    simulation.inject("in", 0, 3).inject("in", 0, 7).run();
    expect(seen).toEqual([
      ["start", 0, 0, Infinity],
      ["external", 3, 3, 7],
      ["external", 7, 4, 3],
      ["internal", 10, 3, 0],
    ]);
  });

  test("an internal transition that schedules nothing keeps the phase, and the default passivates", () => {
    expect(probe({ internal: null }).simulation.run().component("it")).toMatchObject({
      phase: "first",
      next: Infinity,
    });
    expect(probe().simulation.run().component("it").phase).toBe("passive");
  });

  test("the last holdIn counts, and remaining does not follow it", () => {
    const { seen, simulation } = probe({ external: (m) => (m.holdIn("a", 1), m.holdIn("b", 50)) });
    expect(simulation.inject("in", 0, 4).run(4).component("it")).toMatchObject({ phase: "b", next: 54 });
    expect(seen[1]).toEqual(["external", 4, 4, 6]);
  });

  test("input that no handler takes still restarts the elapsed time", () => {
    const { seen, simulation } = probe({ internal: null });
    simulation.inject("in", 0, 8).run();
    expect(seen[1]).toEqual(["internal", 10, 2, 0]);
  });

  test("the default confluent transition leaves the time advance that internal set", () => {
    const { seen, simulation } = probe({ internal: (m) => m.holdIn("second", 25), external: null });
    expect(simulation.inject("in", 0, 10).run(10).component("it")).toMatchObject({ phase: "second", next: 35 });
    expect(seen.slice(1)).toEqual([
      ["internal", 10, 10, 0],
      ["external", 10, 0, 25],
    ]);
  });

  test("a confluent handler replaces both others, and sees the whole elapsed time", () => {
    const { seen, simulation } = probe({ internal: null, external: null, confluent: null });
    expect(simulation.inject("in", 0, 10).run().component("it")).toMatchObject({ phase: "first", next: Infinity });
    expect(seen.slice(1)).toEqual([["confluent", 10, 10, 0]]);
  });

  test("earlier input does not change what a confluent transition sees of the time advance", () => {
    const { seen, simulation } = probe({ external: null, confluent: (m) => m.holdIn("again", m.remaining + 5) });
    expect(simulation.inject("in", 0, 6).inject("in", 0, 10).run(10).component("it").next).toBe(15);
    expect(seen.at(-1)).toEqual(["confluent", 10, 4, 0]);
  });

  test("each component has its own state", () => {
    const simulation = new Simulation(
      coupled(({ add, connect }) => {
        connect(add("once", Once).out, add("fed", Recorder).in);
        add("unfed", Recorder);
      }),
    ).run();
    expect(["fed", "unfed"].map((path) => simulation.component(path).state.bags)).toEqual([[[0, 1]], []]);
  });
});

describe("bags", () => {
  test("hold root inputs first, then messages by sender, whatever the order of connect", () => {
    const model = coupled({ inputs: { a: f64, b: f64 } }, ({ add, connect, inputs }) => {
      const first = add("first", Once, { at: 5, values: [3, 4] });
      const recorder = add("recorder", Recorder);
      const second = add("second", Once, { at: 5, values: [5, 5] });
      for (const source of [second.out, inputs.a, first.out, inputs.b]) connect(source, recorder.in);
    });
    const simulation = new Simulation(model).inject("b", 1, 5).inject("a", 2, 5).run();
    expect(simulation.component("recorder").state.bags).toEqual([[5, 1, 2, 3, 4, 5, 5]]);
  });

  test("keep the order sent across a sender's ports", () => {
    const Alternating = atomic({
      outputs: { x: bag(f64, 2), y: f64 },
      start: (m) => m.holdIn("sending", 0),
      output: ({ outputs: { x, y } }) => (x.send(1), y.send(2), x.send(3)),
    });
    const model = coupled(({ add, connect }) => {
      const [{ x, y }, recorder] = [add("sender", Alternating), add("recorder", Recorder)];
      for (const source of [y, x]) connect(source, recorder.in);
    });
    expect(new Simulation(model).run().component("recorder").state.bags).toEqual([[0, 1, 2, 3]]);
  });

  test("get a copy for each path, side by side", () => {
    const Twice = coupled({ inputs: { a: f64, b: f64 } }, ({ add, connect, inputs }) => {
      const recorder = add("recorder", Recorder);
      for (const source of [inputs.a, inputs.b]) connect(source, recorder.in);
    });
    const model = coupled({ inputs: { in: f64 } }, ({ add, connect, inputs }) => {
      const [once, twice] = [add("once", Once, { values: [3, 4] }), add("twice", Twice)];
      for (const source of [once.out, inputs.in]) for (const sink of [twice.a, twice.b]) connect(source, sink);
    });
    const simulation = new Simulation(model).inject("in", 1).inject("in", 2).run();
    expect(simulation.component("twice.recorder").state.bags).toEqual([[0, 1, 1, 2, 2, 3, 3, 4, 4]]);
  });

  test("are read by size, last, at and iteration, and are empty in the next step", () => {
    const seen = [];
    const external = ({ inputs: { words, flag } }) =>
      seen.push(words.size ? [words.size, words.last, words.at(0), [...words], flag.size] : [flag.last]);
    const simulation = simulateOne({ inputs: { words: text(8), flag: bool }, external });
    simulation.inject("words", "a").inject("words", "b").inject("flag", false, 1).run();
    expect(seen).toEqual([[2, "b", "a", ["a", "b"], 0], [false]]);
  });
});

test("loops over one bag may nest, and may end early", () => {
  const pairs = [];
  const external = ({ inputs }) => {
    const [first] = inputs.in;
    for (const a of inputs.in) for (const b of inputs.in) pairs.push(100 * first + 10 * a + b);
  };
  simulateOne({ inputs: { in: f64 }, external })
    .inject("in", 1)
    .inject("in", 2)
    .run();
  expect(pairs).toEqual([111, 112, 121, 122]);
});

describe("time", () => {
  test("ten holds of 0.1 end with one hold of 1, after a year", () => {
    const year = 365.25 * 86_400_000;
    const Late = atomic({
      params: { hold: 1, count: 1 },
      outputs: { out: f64 },
      state: { held: 0 },
      start: (m) => m.holdIn("waiting", year),
      output: (m) => m.state.held === m.params.count && m.outputs.out.send(m.params.count),
      internal: (m) => m.state.held++ < m.params.count && m.holdIn("holding", m.params.hold),
    });
    const model = coupled(({ add, connect }) => {
      const recorder = add("recorder", Recorder);
      connect(add("tenths", Late, { hold: 0.1, count: 10 }).out, recorder.in);
      connect(add("whole", Late).out, recorder.in);
    });
    expect(new Simulation(model).run().component("recorder").state.bags).toEqual([[year + 1, 10, 1]]);
  });

  test("a hold is rounded to the nearest microsecond", () => {
    expect(outputsUntil(new Simulation(Ticker, { period: 0.0016 }), 0.005)).toEqual([
      [0.002, 1],
      [0.004, 2],
    ]);
  });
});
