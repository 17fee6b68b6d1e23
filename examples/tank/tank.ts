import { atomic, bool, f64 } from "chipdevs";

/** Metres from the floor to the sensor. */
export const HEIGHT = 1.5;
const STEP = 100;
/** Foam swallows the echo, as if the surface were out of reach. */
const NO_ECHO = 10;

/** A tank that drains steadily, and far faster than a real one. Rates are in metres a second. */
export const Tank = atomic({
  params: { inflow: 0.15, outflow: 0.05 },
  inputs: { pumping: bool, foam: bool },
  outputs: { distance: f64 },
  state: { depth: 0.7, pumping: false, foam: false },
  start(m) {
    m.holdIn("flowing", 0);
  },
  output(m) {
    m.outputs.distance.send(m.state.foam ? NO_ECHO : HEIGHT - m.state.depth);
  },
  internal(m) {
    const { params, state } = m;
    const flow = (state.pumping ? params.inflow : 0) - params.outflow;
    state.depth = Math.min(Math.max(state.depth + (flow * STEP) / 1000, 0), HEIGHT);
    m.holdIn("flowing", STEP);
  },
  external(m) {
    if (m.inputs.pumping.size) m.state.pumping = m.inputs.pumping.last;
    if (m.inputs.foam.size) m.state.foam = m.inputs.foam.last;
  },
});
