import { atomic, coupled, f64, Simulation, tunable } from "chipdevs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { loadModel } from "../../host/load/load-model.ts";
import { packageFile } from "../../host/support/package-files.ts";
import { build, networks } from "../compiler/random-models.ts";
import { Ticker } from "../support/models.ts";

const throughAFile = (saved) => JSON.parse(JSON.stringify(saved));

/** Every output and transition from now on, and how it ends. */
function future(simulation, until) {
  const seen = [];
  const stops = [
    simulation.onOutput((event) => seen.push(event)),
    simulation.onTransition((transition) => seen.push(structuredClone({ ...transition }))),
  ];
  try {
    simulation.run(until);
  } catch (fault) {
    seen.push(fault.message);
  }
  for (const stop of stops) stop();
  return seen;
}

const holding = (state) => coupled({}, ({ add }) => void add("holder", atomic({ state })));

describe("a saved simulation", () => {
  it("goes on as the original does, from any step of a random model", () => {
    const property = fc.property(networks, fc.nat(60), (description, steps) => {
      const { model, scenario } = build(description);
      const original = new Simulation(model);
      for (const [time, port, value] of scenario.inputs) original.inject(port, value, time);
      try {
        original.step(steps);
      } catch {
        fc.pre(false);
      }
      const saved = throughAFile(original.save());
      const until = original.now + 40;
      const fork = original.fork();
      const expected = future(original, until);
      expect(future(fork, until)).toEqual(expected);
      expect(future(original.restore(saved), until)).toEqual(expected);
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });

  it.for(["greenhouse", "tank", "motor", "weather-station", "boiling-water"])(
    "of the example %s goes on as the original does",
    async (name) => {
      const original = new Simulation(await loadModel(packageFile(`examples/${name}/model.ts`))).run(2345);
      const fork = original.fork();
      const expected = future(original, 15_000);
      expect(expected).not.toEqual([]);
      expect(future(fork, 15_000)).toEqual(expected);
    },
  );

  it("goes back in a model that is large enough for the agenda to have learnt its pace", () => {
    const model = coupled({ outputs: { out: f64 } }, ({ add, connect, outputs }) => {
      for (let n = 1; n <= 200; n++) connect(add(`t${n}`, Ticker, { period: 5 + n / 7 }).out, outputs.out);
    });
    const simulation = new Simulation(model).run(100);
    const saved = simulation.save();
    const expected = future(simulation, 500);
    expect(future(simulation.run(5000).restore(saved), 500)).toEqual(expected);
  });

  it("is forked with its tunables, and the fork's changes stay its own", () => {
    const Gain = atomic({
      params: { gain: tunable(1, { min: 0, max: 9 }) },
      state: { seen: [] },
      start: (m) => m.holdIn("ticking", 10),
      internal(m) {
        m.state.seen.push(m.params.gain);
        m.holdIn("ticking", 10);
      },
    });
    const original = new Simulation(coupled({}, ({ add }) => void add("it", Gain))).inject("it.gain", 2, 5).run(10);
    const fork = original.fork().inject("it.gain", 3, 25).run(30);
    expect([original.run(30), fork].map((it) => it.component("it").state.seen)).toEqual([
      [2, 2, 2],
      [2, 2, 3],
    ]);
  });

  it("keeps what JSON cannot", () => {
    class Point {
      x = 1;
      twice() {
        return 2 * this.x;
      }
    }
    const simulation = new Simulation(holding(() => ({ origin: new Point() })));
    const { state } = simulation.component("holder");
    const shared = { list: ["number", "NaN"] };
    Object.assign(state, {
      numbers: [NaN, -0, Infinity, undefined, null, 10n],
      bytes: Float32Array.of(0.1, NaN),
      map: new Map([[shared, new Set([new Date(5)])]]),
      points: [Object.assign(new Point(), { x: 4 })],
      shared,
      self: state,
    });
    const restored = simulation.restore(throughAFile(simulation.save())).component("holder").state;
    expect(restored).not.toBe(state);
    expect(restored).toStrictEqual(state);
    expect([restored.self === restored, restored.map.has(restored.shared), restored.points[0].twice()]).toEqual([
      true,
      true,
      8,
    ]);
  });

  it.for([
    ["state.inner.next is a function", () => ({ inner: { next: () => 1 } })],
    ["state.rest is an object with hidden fields", () => ({ rest: (function* () {})() })],
    ["state.seen is a WeakSet with hidden fields", () => ({ seen: new WeakSet() })],
  ])("is refused if %s", ([problem, state]) => {
    expect(() => new Simulation(holding(state)).save()).toThrow(`holder: cannot be saved: ${problem}`);
  });

  it("is refused by another model or when damaged, which leaves the simulation as it was", () => {
    const saved = new Simulation(holding({ count: 1 })).save();
    const other = new Simulation(coupled({}, ({ add }) => void add("ticker", Ticker))).run(25);
    expect(() => other.restore(saved)).toThrow("ticker: is not in the saved state");
    expect(() => other.restore({ ...saved, kernel: { ...saved.kernel, now: "soon" } })).toThrow("damaged");
    expect(() => other.restore({})).toThrow("what a simulation's save() has returned");
    expect([other.now, other.run(45).component("ticker").state.count]).toEqual([25, 5]);
  });

  it("can be gone back to after a fault", () => {
    const Fragile = atomic({
      inputs: { in: f64 },
      state: { sum: 0 },
      external(m) {
        for (const value of m.inputs.in) m.state.sum += value;
        if (m.state.sum > 5) throw new Error("too much");
      },
    });
    const model = coupled({ inputs: { in: f64 } }, (b) => b.connect(b.inputs.in, b.add("it", Fragile).in));
    const simulation = new Simulation(model).inject("in", 1).run(1);
    const saved = simulation.save();
    expect(() => simulation.inject("in", 9).run(2)).toThrow("too much");
    expect(simulation.restore(saved).inject("in", 2).run(2).component("it").state.sum).toBe(3);
  });
});
