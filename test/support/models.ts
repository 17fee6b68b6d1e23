// Small models and shorthands for tests that simulate.
import { atomic, bag, coupled, f64, Simulation } from "chipdevs";

/** Sends `values` together, `at` milliseconds after the start. */
export const Once = atomic({
  params: { at: 0, values: [1] },
  outputs: { out: bag(f64, 8) },
  start: (m) => m.holdIn("waiting", m.params.at),
  output: (m) => m.params.values.forEach((value) => m.outputs.out.send(value)),
});

/** Sends 1, 2, 3 and so on, one at the end of each period. */
export const Ticker = atomic({
  params: { period: 10 },
  outputs: { out: f64 },
  state: { count: 1 },
  start: (m) => m.holdIn("ticking", m.params.period),
  output: (m) => m.outputs.out.send(m.state.count),
  internal(m) {
    m.state.count++;
    m.holdIn("ticking", m.params.period);
  },
});

/** Keeps each bag that it gets, as `[time, ...values]`. */
export const Recorder = atomic({
  inputs: { in: f64 },
  state: { bags: [] },
  external: (m) => void m.state.bags.push([m.now, ...m.inputs.in]),
});

/** A simulation of one component, at the path `it`, with the root's ports joined to its own. */
export function simulateOne(definition) {
  const { inputs = {}, outputs = {} } = definition;
  return new Simulation(
    coupled({ inputs, outputs }, (root) => {
      const it = root.add("it", atomic(definition));
      for (const name in inputs) root.connect(root.inputs[name], it[name]);
      for (const name in outputs) root.connect(it[name], root.outputs[name]);
    }),
  );
}

/** The root's outputs up to a time, as `[time, value]`. */
export function outputsUntil(simulation, time?: number) {
  const outputs = [];
  const stop = simulation.onOutput(({ time, value }) => outputs.push([time, value]));
  simulation.run(time);
  stop();
  return outputs;
}

export function thrownBy(action: () => unknown) {
  try {
    action();
  } catch (error) {
    return error;
  }
  throw new Error("nothing was thrown");
}
