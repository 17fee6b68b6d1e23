// The type checker must refuse each line that ends in a comment, with that error number, and no other line.
import { AnalogSensor, atomic, bool, coupled, DigitalOutput, f32, f64, i8, oneOf, record, u8 } from "chipdevs";

const Source = atomic({
  params: { gain: 1 },
  outputs: { byte: u8, real: f64, flag: bool, mode: oneOf("on", "off"), point: record({ x: u8 }) },
  state: { count: 0 },
  output(m) {
    m.outputs.byte.send(m.state.count * m.params.gain);
    m.outputs.flag.send(1); // 2345
    m.outputs.mode.send("auto"); // 2345
    m.outputs.missing.send(1); // 2339
    m.state.count++; // 2540
    m.holdIn("busy", 1); // 2339
  },
  internal(m) {
    m.outputs.byte.send(1); // 2339
    m.params.gain = 2; // 2540
  },
});

const Sink = atomic({
  inputs: {
    signed: i8,
    single: f32,
    real: f64,
    on: oneOf("on"),
    mode: oneOf("on", "off", "auto"),
    point: record({ x: f32 }),
  },
  external(m) {
    m.holdIn("busy", m.inputs.real.last);
    m.holdIn("busy", m.inputs.mode.last); // 2345
  },
});

export default coupled({ inputs: { in: f64 }, outputs: { out: f64 } }, ({ add, connect, inputs, outputs }) => {
  const source = add("source", Source, { gain: 2, on: "barn" });
  const sink = add("sink", Sink);
  const probe = add("probe", AnalogSensor, { pin: "D2" });
  const heater = add("heater", DigitalOutput, { pin: "D1" });
  add("a", Source, { gian: 2 }); // 2353
  add("b", Source, { gain: "2" }); // 2322
  add("c", AnalogSensor); // 2554

  connect(source.byte, sink.single);
  connect(source.mode, sink.mode);
  connect(source.point, sink.point);
  connect(inputs.in, sink.real);
  connect(source.real, outputs.out);
  connect(source.real, probe.sensed);
  connect(source.byte, sink.signed); // 2345
  connect(source.real, sink.single); // 2345
  connect(source.flag, sink.real); // 2345
  connect(source.mode, sink.on); // 2345
  connect(source.point, sink.real); // 2345
  connect(sink.real, sink.real); // 2345
  connect(source.real, source.real); // 2345
  connect(source.real, inputs.in); // 2345
  connect(outputs.out, sink.real); // 2345
  connect(source.flag, heater.driven); // 2345
  connect(source.real, sink.missing); // 2339
});
