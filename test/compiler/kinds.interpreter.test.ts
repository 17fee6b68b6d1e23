// Components with the same handlers share one copy of their code, whatever their parameters and captured values.
import { describe, expect, test } from "vitest";
import { activity, atomic, coupled, f64, record, text, tunable, type Model } from "chipdevs";
import { compileProgram } from "../../host/build/program/index.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { runGenerated, runOnBoard, runOnCore, runOnKernel } from "../support/compiled.ts";
import { printed } from "../support/printed.ts";

const NATIVE = { scripted: new Set<number>() };
const MARK = 7919;

const ticking = (parts) =>
  atomic({
    outputs: { out: f64 },
    state: { n: 0 },
    start: (m) => m.holdIn("ticking", 1),
    internal(m) {
      m.state.n = (m.state.n * 31 + m.now * m.now + 7919) % 1009;
      m.holdIn("ticking", 1);
    },
    ...parts,
  });

const gathering = (members: readonly (readonly [Model, object?])[]) =>
  coupled({ outputs: { out: f64 } }, ({ add, connect, outputs }) => {
    members.forEach(([model, params], place) => connect(add(`c${place}`, model, params as never).out, outputs.out));
  });

const withParams = (model: Model, ...all: object[]) => gathering(all.map((params) => [model, params]));
const madeBy = (make, ...all: unknown[]) => gathering(all.map((given) => [make(given)]));

const scale = (gain: number) => (value: number) => {
  const scaled = value * gain;
  return scaled + 1;
};
const twice = (f, value) => {
  const once = f(value);
  return f(once);
};
const Applying = ticking({ params: { f: undefined }, output: (m) => m.outputs.out.send(twice(m.params.f, m.state.n)) });
const Reading = atomic({
  params: { gain: 1 },
  outputs: { out: f64 },
  state: { n: 0 },
  activities: ({ gain }) => ({ read: activity({ argument: f64, result: f64, perform: scale(gain) }) }),
  start: (m) => m.holdIn("reading", 9, m.activities.read.with(7919).after(m.params.gain)),
  external(m) {
    m.state.n = m.activities.read.result.last;
    m.holdIn("sending", 0);
  },
  output: (m) => m.outputs.out.send(m.state.n),
});

/** Each with the number of kinds that it has. */
const MODELS: Record<string, [() => Model, number]> = {
  "numbers, names and flags": [
    () =>
      withParams(
        ticking({
          params: { gain: 1, mode: "add", isOn: true },
          output(m) {
            const { gain, mode, isOn } = m.params;
            if (isOn) m.outputs.out.send(mode === "add" ? m.state.n + gain : m.state.n * (gain || 0.5));
          },
        }),
        { gain: 3 },
        { gain: 0, mode: "times" },
        { gain: -2.5, isOn: false },
      ),
    1,
  ],
  "delays of zero, some and no end": [
    () =>
      withParams(
        ticking({
          params: { first: 1 },
          start: (m) => m.holdIn("waiting", m.params.first),
          output: (m) => m.outputs.out.send(m.now),
        }),
        ...[0, 2.5, Infinity].map((first) => ({ first })),
      ),
    1,
  ],
  "closures of one source": [() => withParams(Applying, ...[2, 3, 5].map((gain) => ({ f: scale(gain) }))), 1],
  "functions of different sources": [() => withParams(Applying, { f: scale(2) }, { f: (x) => -x }, { f: Math.abs }), 1],
  "objects that each changes": [
    () =>
      madeBy(
        (start) => {
          const kept = { total: start, history: [start], window: new Float64Array(2) };
          return ticking({
            output(m) {
              kept.window[0] = kept.total += kept.history.push(m.state.n);
              m.outputs.out.send(kept.window[0] + kept.window[1]);
            },
          });
        },
        1,
        2,
        3,
      ),
    1,
  ],
  "closures with members that are kept in the state": [
    () =>
      madeBy(
        (gain) => {
          const f = Object.assign(scale(gain), { gain });
          return ticking({ output: (m) => m.outputs.out.send([f].map((g) => g(m.state.n) + g.gain)[0]) });
        },
        2,
        3,
      ),
    1,
  ],
  "tunable parameters": [
    () =>
      withParams(
        ticking({ params: { gain: 1 }, output: (m) => m.outputs.out.send(m.state.n * m.params.gain) }),
        ...[2, 3].map((gain) => ({ gain: tunable(gain, { min: 0, max: 9 }) })),
      ),
    2,
  ],
  activities: [() => withParams(Reading, { gain: 2 }, { gain: 3 }, { gain: 4 }), 2],
  "names of fields that differ": [
    () =>
      madeBy(
        (name) => ticking({ state: { n: 0, a: 1, b: 2 }, output: (m) => m.outputs.out.send(m.state[name]) }),
        ..."aba",
      ),
    2,
  ],
  "helpers that differ and are given the context": [
    () =>
      madeBy(
        (send) => ticking({ output: (m) => send(m) }),
        (m) => m.outputs.out.send(1),
        (m) => m.outputs.out.send(2),
      ),
    2,
  ],
  "a value that only an unused branch would take to the board": [
    () =>
      withParams(
        ticking({
          params: { table: undefined, isUsed: false },
          output: (m) => m.outputs.out.send(m.params.isUsed ? m.params.table[m.state.n % 2] : 0),
        }),
        { table: [4, 5], isUsed: true },
        { table: new Map() },
      ),
    2,
  ],
};

describe.for([
  ["script", undefined],
  ["machine code", NATIVE],
] as const)("for %s", ([, machine]) => {
  test.for(Object.entries(MODELS))("components with %s follow the kernel", ([, [create, count]]) => {
    const simulated = runOnKernel(create(), { until: 6 });
    expect(simulated.outputs.length).toBeGreaterThan(0);
    expect(runGenerated(create(), { until: 6 }, machine)).toEqual(simulated);
    expect(compileProgram(flatten(create()), { outlet: () => "", machine }).kinds).toHaveLength(count);
  });

  test.for(Object.entries(MODELS))("with %s, so does the build", { tags: "espruino-linux" }, async ([, [create]]) => {
    expect(await runOnBoard(create(), { until: 6 }, machine)).toEqual(runOnKernel(create(), { until: 6 }));
  });

  test("twenty components have their handlers as often as two", () => {
    const copies = (count: number) => {
      const model = withParams(Reading, ...Array.from({ length: count }, (_, place) => ({ gain: place / 4 })));
      return printed(compileProgram(flatten(model), { outlet: () => "", machine })).split(String(MARK)).length;
    };
    expect(copies(20)).toBe(copies(2));
  });

  test("a fault names the one that failed", () => {
    const Failing = ticking({
      params: { limit: 0 },
      output: (m) => m.outputs.out.send(m.now < m.params.limit ? 1 : (null as never)),
    });
    const create = () => withParams(Failing, { limit: 9 }, { limit: 3 }, { limit: 9 });
    expect(runGenerated(create(), { until: 6 }, machine)).toEqual(runOnKernel(create(), { until: 6 }));
    expect(runGenerated(create(), { until: 6 }, machine).fault).toMatchObject({ path: "c1", time: 3 });
  });

  test("two that change one object are refused", () => {
    const shared = { total: 0 };
    const Adding = ticking({ output: (m) => m.outputs.out.send((shared.total += m.state.n)) });
    expect(() => runGenerated(withParams(Adding, {}, {}), { until: 2 }, machine)).toThrow(
      "c1 and c0 both change this object",
    );
  });
});

test("an activity's work can be script while its component is not", () => {
  const create = () => withParams(Reading, { gain: 2 }, { gain: 3 });
  const machine = { scripted: new Set([1]) };
  const { kinds } = compileProgram(flatten(create()), { outlet: () => "", machine });
  expect(kinds).toMatchObject([
    { atoms: [0, 2], isScript: false },
    { atoms: [1, 3], isScript: true },
  ]);
  expect(runGenerated(create(), { until: 6 }, machine)).toEqual(runOnKernel(create(), { until: 6 }));
});

test("a component with a text port is script from the start, and its messages arrive", () => {
  const Note = record({ words: text(8) });
  const Writer = ticking({ outputs: { out: Note }, output: (m) => m.outputs.out.send({ words: `n${m.state.n}` }) });
  const Counter = atomic({
    inputs: { in: Note },
    outputs: { out: f64 },
    state: { length: 0 },
    external(m) {
      m.state.length += m.inputs.in.last.words.length;
      m.holdIn("sending", 0);
    },
    output: (m) => m.outputs.out.send(m.state.length),
  });
  const create = () =>
    coupled({ inputs: { in: Note }, outputs: { out: f64 } }, ({ add, connect, inputs, outputs }) => {
      const counter = add("counter", Counter);
      connect(add("writer", Writer).out, counter.in);
      connect(inputs.in, counter.in);
      connect(counter.out, outputs.out);
    });
  const scenario = { until: 4, inputs: [[1.5, "in", { words: "hello" }]] } as const;
  expect(runGenerated(create(), scenario, NATIVE)).toEqual(runOnKernel(create(), scenario));
  const { kinds } = compileProgram(flatten(create()), { outlet: () => "", machine: NATIVE });
  expect(kinds.map(({ reason }) => reason)).toEqual(['its port "in" carries text', 'its port "out" carries text']);
});

test.for(Object.entries(MODELS))("with %s, machine code follows the kernel", async ([, [create]]) => {
  expect(await runOnCore(create(), { until: 6 })).toEqual(runOnKernel(create(), { until: 6 }));
});
