import { coupled, f64, u8 } from "chipdevs";
import { Counter, Relay } from "./models.ts";

export default coupled({ inputs: { level: u8 }, outputs: { minute: f64, echo: f64 } }, (b) => {
  const relay = b.add("relay", Relay);
  b.connect(b.add("clock", Counter, { every: 60_000 }).out, b.outputs.minute);
  b.connect(b.inputs.level, relay.in);
  b.connect(relay.out, b.outputs.echo);
});
