import { atomic, f64 } from "chipdevs";

/** Sends 0, 1, 2, … */
export const Counter = atomic({
  params: { every: 100, last: Infinity },
  outputs: { out: f64 },
  state: { count: 0 },
  start(m) {
    m.holdIn("counting", m.params.every);
  },
  output(m) {
    m.outputs.out.send(m.state.count);
  },
  internal(m) {
    if (m.state.count++ < m.params.last) m.holdIn("counting", m.params.every);
  },
});
