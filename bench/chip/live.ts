// Models in real time, with a host: every cycle that they cost, for each of their transitions.
import { deepStrictEqual, ok } from "node:assert";
import { atomic, coupled, f64, Simulation } from "chipdevs";
import { programBytes } from "../../host/build/image.ts";
import type { Figures } from "../figures.ts";
import { build, Chip, costOfEach, idleCycles, on } from "./chip.ts";
import type { SHAPES } from "./models.ts";

/** Milliseconds. */
const WARM_UP = 500;
const TIMED = 2000;
const PATIENCE = 20_000;

/** Sends the sum of all that it has had, once a second. */
const Tally = atomic({
  inputs: { in: f64 },
  outputs: { sum: f64 },
  state: { sum: 0 },
  start: (m) => m.holdIn("adding", 1000),
  external(m) {
    for (const value of m.inputs.in) m.state.sum += value;
  },
  output: (m) => m.outputs.sum.send(m.state.sum),
  internal: (m) => m.holdIn("adding", 1000),
});

export async function measureLive(name: string, shape: (typeof SHAPES)[keyof typeof SHAPES]): Promise<Figures> {
  const model = coupled({ outputs: { sum: f64 } }, ({ add, connect, outputs }) => {
    const tally = add("tally", Tally, { on });
    connect(add("model", shape as typeof SHAPES.manyTimers, { on }).out, tally.in);
    connect(tally.sum, outputs.sum);
  });
  const simulation = new Simulation(model);
  const sums: unknown[] = [];
  let transitions = 0;
  simulation.onOutput(({ value }) => sums.push(value));
  simulation.run(WARM_UP).onTransition(() => transitions++);
  simulation.run(WARM_UP + TIMED);
  ok(sums.at(-1));

  const [firmware, idle] = await Promise.all([build(model), idleCycles(true)]);
  return Chip.with(firmware, {}, async (chip) => {
    const source = await chip.connect(model, firmware);
    await chip.clock.pass((WARM_UP - source.time) / 1000);
    const busy = await chip.cyclesPerSecond(TIMED / 1000);
    const heard = (): unknown[] => chip.eventsOf("output").map(({ value }) => value);
    const keepsUp = heard().length === sums.length;
    if (!keepsUp) await chip.clock.pass(PATIENCE / 1000, () => heard().length >= sums.length);
    deepStrictEqual(heard(), sums);
    const figures = { [`${name}.keepsUp`]: Number(keepsUp), [`${name}.bytes`]: programBytes(firmware) };
    // A board that is behind has made fewer transitions than were counted, and never rests.
    if (!keepsUp) return figures;
    return {
      ...figures,
      ...costOfEach(name, busy, idle, transitions / (TIMED / 1000)),
      [`${name}.blocks`]: await chip.blocks(),
      [`${name}.stack`]: chip.deepestStack,
    };
  });
}
