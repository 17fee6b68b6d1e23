import { atomic, bool, coupled, text, tunable, u8 } from "chipdevs";

const HOSTILE = "\x1b]0;taken\x07\x1b[2J<b>";

const Kiln = atomic({
  params: { gain: tunable(2, { min: 0, max: 10 }) },
  inputs: { duty: u8, crack: bool },
  outputs: { heat: u8, label: text(40) },
  state: { duty: 1, ticks: 0 },
  start(m) {
    m.holdIn("firing", 100);
  },
  external(m) {
    if (m.inputs.crack.size && m.inputs.crack.last) throw new Error(`cracked${HOSTILE}`);
    // Not a fault of the model, but of the whole process.
    if (m.inputs.crack.size) setTimeout(() => JSON.parse("crash"));
    if (m.inputs.duty.size) m.state.duty = m.inputs.duty.last;
    console.log("printed by the model");
  },
  output(m) {
    m.outputs.heat.send(m.state.duty * m.params.gain);
    m.outputs.label.send(HOSTILE);
  },
  internal(m) {
    m.state.ticks++;
    m.holdIn("firing", 100);
  },
});

export default coupled(
  { inputs: { duty: u8, crack: bool }, outputs: { heat: u8, label: text(40) } },
  ({ add, connect, inputs, outputs }) => {
    const kiln = add("kiln", Kiln);
    connect(inputs.duty, kiln.duty);
    connect(inputs.crack, kiln.crack);
    connect(kiln.heat, outputs.heat);
    connect(kiln.label, outputs.label);
  },
);
