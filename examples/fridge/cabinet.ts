import { atomic, bool, f64 } from "chipdevs";

const STEP = 30_000;
const HOUR = 3_600_000;

/** The air in a fridge, and the beer in it. Powers are degrees an hour, and the rest are shares of a difference an hour. */
export const Cabinet = atomic({
  params: { room: 19, cooling: 40, heating: 20, leak: 0.6, toAir: 2, toBeer: 0.15 },
  inputs: { cooling: bool, heating: bool },
  outputs: { air: f64, beer: f64 },
  state: { air: 19, beer: 22, cooling: false, heating: false },
  start(m) {
    m.holdIn("settling", 0);
  },
  output(m) {
    m.outputs.air.send(m.state.air);
    m.outputs.beer.send(m.state.beer);
  },
  internal(m) {
    const { params, state } = m;
    const power = (state.heating ? params.heating : 0) - (state.cooling ? params.cooling : 0);
    const difference = state.beer - state.air;
    state.air += ((power + params.leak * (params.room - state.air) + params.toAir * difference) * STEP) / HOUR;
    state.beer -= (params.toBeer * difference * STEP) / HOUR;
    m.holdIn("settling", STEP);
  },
  external(m) {
    if (m.inputs.cooling.size) m.state.cooling = m.inputs.cooling.last;
    if (m.inputs.heating.size) m.state.heating = m.inputs.heating.last;
  },
});
