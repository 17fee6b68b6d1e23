import { atomic, bool, f64 } from "chipdevs";

const STEP = 100;

/** The air in the greenhouse, which warms and cools far faster than real air so that there is something to watch. */
export const Climate = atomic({
  params: { outside: 12, heating: 2.5, leak: 0.08, doorLeak: 0.3 },
  inputs: { heat: bool, doorOpen: bool },
  outputs: { celsius: f64 },
  state: { celsius: 19, heat: false, doorOpen: false },
  start(m) {
    m.holdIn("settling", 0);
  },
  output(m) {
    m.outputs.celsius.send(m.state.celsius);
  },
  internal(m) {
    const { params, state } = m;
    const loss = (state.celsius - params.outside) * (state.doorOpen ? params.doorLeak : params.leak);
    state.celsius += (((state.heat ? params.heating : 0) - loss) * STEP) / 1000;
    m.holdIn("settling", STEP);
  },
  external(m) {
    if (m.inputs.heat.size) m.state.heat = m.inputs.heat.last;
    if (m.inputs.doorOpen.size) m.state.doorOpen = m.inputs.doorOpen.last;
  },
});
