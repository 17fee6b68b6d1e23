// The cycles of a transition when a model runs as fast as it can, with no clock, as the other engines run it.
import { strictEqual } from "node:assert";
import { coupled, Simulation, type Model } from "chipdevs";
import { bundle } from "../../host/build/bundle.ts";
import { compileFirmware, type Firmware } from "../../host/build/firmware.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { partition } from "../../runtime/network/partition.ts";
import { toTicks } from "../../runtime/time.ts";
import { modelOf, periodOf, type Shape } from "../board/models.ts";
import type { Figures } from "../figures.ts";
import { Chip, on, WAITING } from "./chip.ts";
import { timers, TIMERS } from "./models.ts";
import { loadPeers } from "./peers.ts";

interface Race {
  /** It has a component `sink`, whose `sum` depends on every message. */
  readonly model: Model;
  /** The call that makes the same model in another engine. */
  readonly preparation: readonly [name: string, ...words: number[]];
  /** Milliseconds of model time: when the timing starts, and when it ends. */
  readonly span: readonly [number, number];
}

const SINK = "model.sink";
/** It is high while the model runs. */
const MARKER_PIN = 2;
/** Its rising edge starts the race. */
const STARTING_PIN = 3;

export function chains(shape: Shape, rounds: number): Race {
  return {
    model: modelOf(shape),
    preparation: ["prepare_chains", shape.generators, shape.chains, shape.stages],
    span: [2 * periodOf(shape) - 1, (2 + rounds) * periodOf(shape) - 1],
  };
}

export const MANY_TIMERS: Race = { model: timers(), preparation: ["prepare_timers", TIMERS], span: [1000, 9000] };

/** The whole firmware, link and tracer included, with a watch that has it run to each of these times at once. */
async function buildHurried(model: Model, limits: readonly number[]): Promise<Firmware> {
  const { bundle: options, finish } = compileFirmware(partition(flatten(model)), on, WAITING);
  const code = `
    import ${JSON.stringify(options.entry)};
    import { advance } from "chipdevs:model";
    function runUntil(limit) { "native"; advance(limit); }
    setWatch(() => {
      for (const limit of ${JSON.stringify(limits.map(toTicks))}) {
        digitalWrite("D${MARKER_PIN}", true);
        runUntil(limit);
        digitalWrite("D${MARKER_PIN}", false);
      }
    }, "D${STARTING_PIN}", { edge: "rising" });`;
  return finish(await bundle({ ...options, entry: "hurried", modules: { ...options.modules, hurried: { code } } }));
}

async function runOurs(model: Model, [from, to]: Race["span"]): Promise<{ cycles: number; sum: unknown }> {
  // The second run has nothing to do, and gives the cost of the marks and the call.
  const firmware = await buildHurried(model, [from, from, to]);
  return Chip.with(firmware, {}, async (chip) => {
    const { processor } = chip;
    const pin = processor.mcu.gpio[MARKER_PIN]!;
    const marks: number[] = [];
    pin.addListener(() => Number(pin.outputValue) !== marks.length % 2 && marks.push(processor.cycles));
    await chip.clock.pass(0.5);
    processor.mcu.gpio[STARTING_PIN]!.setInputValue(true);
    await chip.clock.pass(30, () => marks.length === 6);
    (await chip.connect(model, firmware)).watch([SINK]);
    await chip.clock.pass(5, () => chip.eventsOf("status").length > 0);
    return { cycles: marks[5]! - marks[4]! - (marks[3]! - marks[2]!), sum: chip.eventsOf("status")[0]?.state.sum };
  });
}

export async function race(name: string, { model: inner, preparation, span }: Race): Promise<Figures> {
  const model = coupled(({ add }) => void add("model", inner, { on }));
  const simulation = new Simulation(model).run(span[0]);
  let transitions = 0;
  simulation.onTransition(() => transitions++);
  const { sum } = simulation.run(span[1]).component(SINK).state as { sum: number };

  const ours = await runOurs(model, span);
  strictEqual(ours.sum, sum);
  const figures = { [`${name}.cycles`]: Math.round(ours.cycles / transitions) };
  for (const [engine, call] of loadPeers()) {
    call(...preparation);
    call("run_until", span[0]);
    const { cycles, value } = call("run_until", span[1]);
    strictEqual(value, sum, `${engine} gives ${value}, and not ${sum}`);
    figures[`${name}.${engine}`] = Math.round(cycles / transitions);
  }
  return figures;
}
