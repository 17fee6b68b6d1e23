import { runInNewContext } from "node:vm";
import { describe, expect, test } from "vitest";
import { activity, array, atomic, bag, bool, coupled, f32, f64, i8, oneOf, record, text, u32, u8 } from "chipdevs";
import { bundle } from "../../host/build/bundle.ts";
import { compileProgram } from "../../host/build/program/index.ts";
import { UserError } from "../../runtime/errors.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { FAULTS } from "../../runtime/realtime/faults.ts";
import { runGenerated, runOnBoard, runOnCore, runOnKernel, type Scenario } from "../support/compiled.ts";
import * as helpers from "./helpers.ts";
import { clamp, factorial, Tally } from "./helpers.ts";

/** Ticks at 1, 2, 3 ms, counting in `state.n`. */
const ticking = (parts) =>
  atomic({
    outputs: { out: f64 },
    state: { n: 1 },
    start: (m) => m.holdIn("ticking", 1),
    internal(m) {
      m.state.n++;
      m.holdIn("ticking", 1);
    },
    ...parts,
  });

const compile = (model) => compileProgram(flatten(model), { outlet: () => "" });

for (const { engine, run, tags } of [
  { engine: "as generated", run: runGenerated, tags: [] },
  { engine: "as machine code", run: runOnCore, tags: [] },
  { engine: "on the real interpreter", run: runOnBoard, tags: ["espruino-linux"] },
])
  describe(engine, { tags }, () => testsOf(run));

function testsOf(run) {
  /** The trace, once it is known to be the kernel's too. */
  async function agreed(model, scenario: Scenario = { until: 3 }) {
    const trace = await run(model, scenario);
    expect(trace).toEqual(runOnKernel(model, scenario));
    return trace;
  }
  const values = async (model, scenario?: Scenario) =>
    (await agreed(model, scenario)).outputs.map(({ value }) => value);

  test("handlers use imported helpers and their constants", async () => {
    const output = (m) => m.outputs.out.send(clamp(factorial(m.state.n + 1)) + helpers.LIMITS.high);
    expect(await values(ticking({ output }))).toEqual([10, 14, 16]);
  });

  test("closures of one function keep their own variables", async () => {
    const scale = (factor: number) => (value: number) => value * factor;
    const [double, triple] = [scale(2), scale(3)];
    const model = ticking({
      params: { more: scale(10) },
      output: (m) => m.outputs.out.send(m.params.more(double(triple(m.state.n)))),
    });
    expect(await values(model)).toEqual([60, 120, 180]);
  });

  test("the context can be named, taken apart and passed on", async () => {
    function report({ outputs, state: { n } }, offset: number) {
      if (n === 2) return;
      outputs.out.send(n + offset);
    }
    const output = (m) => {
      const context = m;
      report(context, m.now * 10);
    };
    expect(await values(ticking({ output }))).toEqual([11, 33]);
  });

  test("state can hold an instance, or be used whole", async () => {
    const model = ticking({
      state: () => ({ n: 1, tally: new Tally(100), even: 0, odd: 0 }),
      output: (m) => m.outputs.out.send(m.state.tally.total + m.state.odd),
      internal(m) {
        m.state.tally.add(m.state.n);
        m.state[m.state.n++ % 2 ? "odd" : "even"] += 1000;
        m.holdIn("ticking", 1);
      },
    });
    expect((await run(model, { until: 3 })).outputs.map(({ value }) => value)).toEqual([100, 1101, 1103]);
  });

  test("a return from a loop or a switch ends only its handler", async () => {
    const output = (m) => {
      for (let divisor = 2; divisor <= m.state.n; divisor++)
        if (m.state.n % divisor === 0) return m.outputs.out.send(divisor);
      switch (m.state.n) {
        case 1:
          return m.outputs.out.send(-1);
      }
    };
    expect(await values(ticking({ output }), { until: 4 })).toEqual([-1, 2, 3, 2]);
  });

  test("a variable declared without a value starts undefined each time", async () => {
    const output = (m) => {
      let found;
      if (m.state.n === 1) found = 5;
      m.outputs.out.send(found ?? 0);
    };
    expect(await values(ticking({ output }))).toEqual([5, 0, 0]);
  });

  test("captured views of one buffer share it", async () => {
    const floats = new Float32Array(2);
    const bytes = new Uint8Array(floats.buffer, 4, 4);
    const output = (m) => {
      floats[1] = m.state.n;
      m.outputs.out.send(bytes[3]);
    };
    expect(await values(ticking({ output }))).toEqual([63, 64, 64]);
  });

  test("a class can extend another, and a function can mention the object that holds it", async () => {
    class Doubler extends Tally {
      override add(amount: number) {
        return super.add(2 * amount);
      }
    }
    const units = { offset: 7, shift: (value: number) => value + units.offset };
    const output = (m) => m.outputs.out.send(units.shift(new Doubler(1).add(m.state.n)));
    expect(await values(ticking({ output }))).toEqual([10, 12, 14]);
  });

  test("a class's static fields have the values that the host left in them", async () => {
    class Scale {
      static gain = 1;
      static UNIT = new Scale();
      of = 100;
    }
    class Finer extends Scale {}
    Scale.gain = 5;
    const { UNIT } = Scale;
    const output = (m) => m.outputs.out.send(UNIT.of + Finer.gain * m.state.n + Number(UNIT === Scale.UNIT));
    expect(await values(ticking({ output }))).toEqual([106, 111, 116]);
  });

  test("a boolean is sent on an f64 as a number, and undefined is a fault", async () => {
    const sent = [true, undefined];
    const trace = await agreed(ticking({ output: (m) => m.outputs.out.send(sent[m.state.n - 1]) }));
    expect(trace).toMatchObject({
      outputs: [{ value: 1 }],
      fault: { time: 2, problem: expect.stringContaining("not undefined") },
    });
  });

  test("a bag can be spread, copied and taken apart", async () => {
    const Source = ticking({
      outputs: { out: bag(f64, 2) },
      output: (m) => [5, m.state.n].forEach((value) => m.outputs.out.send(value)),
    });
    const Summary = atomic({
      inputs: { in: f64 },
      outputs: { out: f64 },
      state: { digits: 0 },
      external(m) {
        const [first] = m.inputs.in;
        m.state.digits = first * 100 + Math.min(...m.inputs.in) * 10 + Array.from(m.inputs.in).length;
        m.holdIn("sending", 0);
      },
      output: (m) => m.outputs.out.send(m.state.digits),
    });
    const model = coupled({ outputs: { out: f64 } }, ({ add, connect, outputs }) => {
      const summary = add("summary", Summary);
      connect(add("source", Source).out, summary.in);
      connect(summary.out, outputs.out);
    });
    expect(await values(model)).toEqual([512, 522, 532]);
  });

  test("text in names and parameters stays text", async () => {
    const hostile = '"); quit(); /* \u0001 \\ \n';
    const model = ticking({
      params: { label: hostile },
      outputs: { [hostile]: bool },
      state: { n: 1, [hostile]: hostile },
      output: (m) => m.outputs[hostile].send(m.state[hostile] === m.params.label),
    });
    expect(await values(model, { until: 1 })).toEqual([true]);
  });

  test.for([
    ["u8", u8, [255.9, 256, -1, 3.7, NaN, Infinity, 1e20], [255, 255, 0, 3, 0, 255, 255]],
    ["i8", i8, [-3.7, -129, 128], [-3, -128, 127]],
    ["u32", u32, [2 ** 31, 2 ** 32, -1], [2 ** 31, 2 ** 32 - 1, 0]],
    ["f32", f32, [0.1, 1e39], [Math.fround(0.1), Infinity]],
    ["f64", f64, [0.3, 1 / 3, 1e-300], [0.3, 1 / 3, 1e-300]],
    ["bool", bool, [2, 0], [true, false]],
    ["text", text(3), ["abcd", ""], ["abc", ""]],
    [
      "record",
      record({ duty: u8, pair: array(i8, 2) }),
      [{ pair: [200, 1.5], duty: 300, extra: 1 }],
      [{ duty: 255, pair: [127, 1] }],
    ],
  ])("%s narrows as on the host", async ([, type, sent, carried]) => {
    const model = ticking({ outputs: { out: type }, output: (m) => m.outputs.out.send(sent[m.state.n - 1]) });
    expect(await values(model, { until: (sent as unknown[]).length })).toEqual(carried);
  });

  const window = { activities: () => ({ work: activity({ perform: () => 0 }) }) };
  test.for([
    ["a negative time advance", { internal: (m) => m.holdIn("late", m.now - 2) }, FAULTS[0]],
    ["a time advance of NaN", { internal: (m) => m.holdIn("late", NaN) }, FAULTS[0]],
    [
      "a full bag",
      { outputs: { out: bag(u8, 2) }, output: (m) => [1, 2, 3].forEach((value) => m.outputs.out.send(value)) },
      FAULTS[1],
    ],
    ["a zero-time loop", { internal: (m) => m.holdIn("spinning", 0) }, FAULTS[3]],
    [
      "a closed time window",
      { ...window, internal: (m) => m.holdIn("working", 1, m.activities.work.after(m.now + 1)) },
      FAULTS[4],
    ],
    [
      "a wrong member",
      { outputs: { out: oneOf("on") }, output: (m) => m.outputs.out.send("off") },
      "off is not one of on",
    ],
    ["a getter that throws", { internal: (m) => void (m.state.n = dryTank.level) }, "no water"],
    ["a helper that throws", { output: () => refuse("no water") }, "no water"],
  ])("%s stops with the path and the time", async ([, parts, problem]) => {
    const Bay = coupled(({ add }) => void add("pump", ticking(parts)));
    const model = coupled(({ add }) => {
      add("bystander", ticking({ start: (m) => m.holdIn("waiting", clamp(50)) }));
      add("bay", Bay);
    });
    expect((await agreed(model)).fault).toEqual({ path: "bay.pump", time: 1, problem });
  });

  test("reading an empty bag is a fault", async () => {
    const model = atomic({
      inputs: { a: f64, b: f64 },
      state: { n: 0 },
      external: (m) => void (m.state.n = m.inputs.b.last),
    });
    const { fault } = await agreed(model, { until: 9, inputs: [[2, "a", 1]] });
    expect(fault).toEqual({ path: "model", time: 2, problem: FAULTS[2] });
  });

  test.for([0, 2 ** 31 - 5000, 2 ** 32 - 5000])(
    "10,000 periods of 10 ms from tick %d take exactly 100 s",
    async (tick) => {
      const from = tick / 1000;
      const model = ticking({
        start: (m) => m.holdIn("ticking", 10),
        internal: (m) => m.holdIn("ticking", m.state.n++ < 10_000 ? 10 : 0.001),
      });
      const { components } = await run(model, { from, until: from + 100_000 });
      expect(components!.model).toMatchObject({ state: { n: 10_001 }, due: tick + 100_000_001 });
    },
  );
}

function refuse(reason: string): never {
  throw new Error(reason);
}

const dryTank = new (class {
  get level() {
    return refuse("no water");
  }
})();

test("what no handler mentions, and a board cannot hold, is the user's mistake", () => {
  const work = activity({ perform: () => 0, makeSafe: refuse.bind(null, "") });
  expect(() => compile(ticking({ activities: () => ({ work }) }))).toThrow(UserError);
});

const spinUntil = (done) => {
  do;
  while (!done);
};

test.for([
  () => {
    for (;;);
  },
  (m) => {
    while (m.state.n < 5);
  },
  (m) => spinUntil(m.state.n > 5),
])("a loop that never ends and does nothing still reaches the board: %#", async (internal) => {
  const main = { code: 'import { advance, start } from "program"; start(0); advance(10_000);' };
  const modules = { program: compile(ticking({ internal })), main };
  const { code } = await bundle({ entry: "main", modules });
  expect(() => runInNewContext(code, {}, { timeout: 200 })).toThrow("timed out");
});

describe("what cannot be compiled is refused with its file and line", () => {
  let shared = 0;
  const seen = new Map();
  const clock = Object.freeze({
    get now() {
      return shared;
    },
  });
  const bound = new (class {
    count = 1;
    twice = () => 2 * this.count;
  })();

  test("an object that two components change", () => {
    const cache = { hits: 0 };
    const Counter = ticking({ internal: (m) => void (m.state.n = ++cache.hits) });
    const model = coupled(({ add }) => ["a", "b"].forEach((name) => add(name, Counter)));
    expect(() => compile(model)).toThrow(/program\.interpreter\.test\.ts:\d+: b and a both change this object/);
  });

  test.for([
    [() => void shared++, 'this changes "shared"'],
    [() => seen.clear(), "a Map cannot be carried"],
    [(m) => void (m.state.n = [m.outputs]), "m.outputs exists only while"],
    [(m) => m.outputs[m.phase].send(1), "must be known when the model is compiled"],
    [(m) => m.outputs.missing.send(1), 'm.outputs has no "missing"'],
    [(m) => m.holdIn("idle", 1), 'm has no "holdIn"'],
    [(m) => void setTimeout(() => m.outputs.out.send(1)), "cannot use setTimeout"],
    [(m) => m.outputs.out.send(clock.now), 'the accessor "now"'],
    [() => bound.twice(), "`this` cannot be carried"],
    [(m) => void (m.phase = "idle"), "read-only"],
  ])("%s", ([output, problem]) => {
    const thisFile = new RegExp(String.raw`^test.compiler.program\.interpreter\.test\.ts:\d+: .*`);
    expect(() => compile(ticking({ output }))).toThrow(thisFile);
    expect(() => compile(ticking({ output }))).toThrow(problem as string);
  });
});
