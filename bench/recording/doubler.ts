import { atomic, f64 } from "chipdevs";

export default atomic({
  inputs: { in: f64 },
  outputs: { out: f64 },
  state: { value: 0 },
  external(m) {
    m.state.value = 2 * m.inputs.in.last;
    m.holdIn("sending", 0);
  },
  output(m) {
    m.outputs.out.send(m.state.value);
  },
});
