import { atomic, f64, record } from "chipdevs";

/** Rounds each reading to a multiple of `step`, and passes it on only when it has changed. */
export const Quantizer = atomic({
  params: { step: 1 },
  inputs: { in: f64 },
  outputs: { out: f64 },
  state: { level: NaN },
  external(m) {
    const level = Math.floor(m.inputs.in.last / m.params.step + 0.5) * m.params.step;
    if (level === m.state.level) return;
    m.state.level = level;
    m.holdIn("sending", 0);
  },
  output(m) {
    m.outputs.out.send(m.state.level);
  },
});

export const MovingAverage = atomic({
  params: { length: 4 },
  inputs: { in: f64 },
  outputs: { out: f64 },
  state: ({ length }) => ({ window: new Float64Array(length), count: 0, sum: 0 }),
  external(m) {
    const slot = m.state.count++ % m.params.length;
    m.state.sum += m.inputs.in.last - m.state.window[slot]!;
    m.state.window[slot] = m.inputs.in.last;
    m.holdIn("sending", 0);
  },
  output(m) {
    m.outputs.out.send(m.state.sum / Math.min(m.state.count, m.params.length));
  },
});

export const Range = record({ min: f64, max: f64 });

export const MinMax = atomic({
  inputs: { in: f64 },
  outputs: { out: Range },
  state: { min: Infinity, max: -Infinity },
  external(m) {
    const value = m.inputs.in.last;
    if (value >= m.state.min && value <= m.state.max) return;
    m.state.min = Math.min(m.state.min, value);
    m.state.max = Math.max(m.state.max, value);
    m.holdIn("sending", 0);
  },
  output(m) {
    m.outputs.out.send({ min: m.state.min, max: m.state.max });
  },
});
