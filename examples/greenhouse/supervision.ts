import { atomic, bool, f64 } from "chipdevs";

/** Raises the alarm once the temperature has been out of range for `patience` milliseconds. */
export const Alarm = atomic({
  params: { low: 18, high: 28, patience: 2000 },
  inputs: { celsius: f64 },
  outputs: { raised: bool },
  state: { raised: false },
  external(m) {
    const celsius = m.inputs.celsius.last;
    const outOfRange = celsius < m.params.low || celsius > m.params.high;
    if (outOfRange === m.state.raised) m.passivate();
    else if (m.phase === "passive") m.holdIn("changing", outOfRange ? m.params.patience : 0);
  },
  output(m) {
    m.outputs.raised.send(!m.state.raised);
  },
  internal(m) {
    m.state.raised = !m.state.raised;
    m.passivate();
  },
});

/** Changes the setpoint once, `after` milliseconds into the run. */
export const Operator = atomic({
  params: { after: 3000, setpoint: 24 },
  outputs: { setpoint: f64 },
  start(m) {
    m.holdIn("waiting", m.params.after);
  },
  output(m) {
    m.outputs.setpoint.send(m.params.setpoint);
  },
});
