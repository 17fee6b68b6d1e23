// A state machine from an MXL file, wired to a key and a spark coil. Try the input turnKey=false.
import { bool, coupled, DigitalInput, DigitalOutput, f64, Generator, map, oneOf, u32 } from "chipdevs";
import Engine from "./engine.mxl";

const Stroke = oneOf("Off", "Compression", "Ignition", "Expansion", "Exhaustion");
const Angle = map(u32, f64, (teeth) => (teeth * 90) % 720);

export default coupled(
  { inputs: { turnKey: bool }, outputs: { stroke: Stroke, spark: bool } },
  ({ add, connect, inputs, outputs }) => {
    const on = "engine";
    const key = add("key", DigitalInput, { on, pin: "D2", pull: "down", debounce: 20, simulate: () => true });
    const teeth = add("teeth", Generator, { on, every: 250, after: 50 });
    const angle = add("angle", Angle, { on });
    const engine = add("engine", Engine, { on });
    const coil = add("coil", DigitalOutput, { on, pin: "D1" });
    connect(inputs.turnKey, key.sensed);
    connect(key.level, engine.key!);
    connect(teeth.out, angle.in);
    connect(angle.out, engine.crank!);
    connect(engine.spark!, coil.level);
    connect(engine.spark!, outputs.spark);
    connect(engine.stroke!, outputs.stroke);
  },
);
