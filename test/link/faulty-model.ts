import { atomic, coupled, f64 } from "chipdevs";
import { Counter } from "./models.ts";

function reciprocal(value: number): number {
  if (value === 0) throw new Error("nothing to divide by");
  return 1 / value;
}

const Inverter = atomic({
  inputs: { in: f64 },
  outputs: { out: f64 },
  state: { value: 0 },
  external(m) {
    m.state.value = reciprocal(m.inputs.in.last - 5);
    m.holdIn("telling", 0);
  },
  output(m) {
    m.outputs.out.send(m.state.value);
  },
});

export default coupled({ outputs: { out: f64 } }, ({ add, connect, outputs }) => {
  const inverter = add("inverter", Inverter, { on: "board" });
  connect(add("counter", Counter, { on: "board" }).out, inverter.in);
  connect(inverter.out, outputs.out);
});
