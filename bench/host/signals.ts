// Chains of filters on floats at fractional times, made of one kind of atomic or of many.
import { equal } from "node:assert/strict";
import { runInThisContext } from "node:vm";
import { atomic, coupled, f32, f64, type Model, type Simulation, type Source } from "chipdevs";
import type { HoldsOf } from "../../runtime/model/port-types.ts";

const CHAIN_LENGTH = 20;

const Ramp = atomic({
  params: { period: 1 },
  outputs: { out: f32 },
  state: { level: 0.5 },
  start(m) {
    m.holdIn("rising", m.params.period);
  },
  output(m) {
    m.outputs.out.send(m.state.level);
  },
  internal(m) {
    m.state.level += 0.25;
    m.holdIn("rising", m.params.period);
  },
});

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- a model's type is inferred
function defineFilter(define: typeof atomic, type: typeof f64, kind: number) {
  return define({
    inputs: { in: type },
    outputs: { out: type },
    state: { [`kind${kind}`]: true, level: 0.5, waited: 0.5, transitions: 0 },
    external(m) {
      m.state.transitions++;
      for (const value of m.inputs.in) m.state.level = value + 0.125;
      m.state.waited += m.elapsed;
      m.holdIn("filtering", 0.013);
    },
    output(m) {
      m.outputs.out.send(m.state.level);
    },
    internal(m) {
      m.state.transitions++;
      m.passivate();
    },
  });
}

/** Closures of one function would share their compiled code, so each kind is compiled from a text of its own. */
function filterKind(kind: number): ReturnType<typeof defineFilter> {
  return (runInThisContext(`(${defineFilter.toString()}) // ${kind}`) as typeof defineFilter)(atomic, f64, kind);
}

function periodOf(chain: number): number {
  return 0.7 + chain * 0.011;
}

export function signalChains(chains: number, kindCount: number): Model {
  const kinds = Array.from({ length: kindCount }, (_, kind) => filterKind(kind));
  return coupled(({ add, connect }) => {
    for (let chain = 0; chain < chains; chain++) {
      let source: Source<HoldsOf<typeof f64>> = add(`ramp${chain}`, Ramp, { period: periodOf(chain) }).out;
      for (let stage = 0; stage < CHAIN_LENGTH; stage++) {
        const filter = add(`filter${chain}-${stage}`, kinds[(chain + stage) % kindCount]!);
        connect(source, filter.in);
        source = filter.out;
      }
    }
  });
}

/** Checks each filter's level against how often it has run, and returns how many transitions they have made. */
export function checkChains(simulation: Simulation): number {
  let total = 0;
  for (const { path, state } of simulation.components()) {
    if (!path.startsWith("filter")) continue;
    const { level, transitions } = state as Record<"level" | "transitions", number>;
    const stage = Number(path.split("-")[1]);
    equal(level, 0.25 + 0.25 * Math.ceil(transitions / 2) + 0.125 * (stage + 1), path);
    total += transitions;
  }
  return total;
}
