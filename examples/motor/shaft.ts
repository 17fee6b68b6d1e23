import { atomic, f64 } from "chipdevs";

export const COUNTS_PER_TURN = 24;
const STEP = 10;

/** A motor and its flywheel. Speeds are in turns a second, and `load` is the share of full power that is lost. */
export const Shaft = atomic({
  params: { topSpeed: 20, timeConstant: 400 },
  inputs: { power: f64, load: f64 },
  outputs: { counts: f64 },
  state: { turns: 0, speed: 0, power: 0, load: 0 },
  start(m) {
    m.holdIn("turning", 0);
  },
  output(m) {
    m.outputs.counts.send(Math.floor(m.state.turns * COUNTS_PER_TURN));
  },
  internal(m) {
    const { params, state } = m;
    const push = state.power - Math.sign(state.speed) * state.load;
    state.speed += ((push * params.topSpeed - state.speed) * STEP) / params.timeConstant;
    state.turns += (state.speed * STEP) / 1000;
    m.holdIn("turning", STEP);
  },
  external(m) {
    if (m.inputs.power.size) m.state.power = m.inputs.power.last;
    if (m.inputs.load.size) m.state.load = m.inputs.load.last;
  },
});
