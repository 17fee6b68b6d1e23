import { atomic, coupled, f64, Simulation } from "chipdevs";
import { Counter } from "../support/counter.ts";

export { Counter };

export const Relay = atomic({
  inputs: { in: f64 },
  outputs: { out: f64 },
  state: { value: 0 },
  external(m) {
    m.state.value = m.inputs.in.last;
    m.holdIn("relaying", 0);
  },
  output(m) {
    m.outputs.out.send(m.state.value);
  },
});

export function simulate(model, until) {
  const events = [];
  const simulation = new Simulation(model);
  simulation.onOutput((event) => events.push(event));
  simulation.run(until);
  return events;
}

/** A board that counts ten times a second and echoes what it is sent. */
export const echoAndCount = coupled(
  { inputs: { command: f64 }, outputs: { count: f64, echo: f64 } },
  ({ add, connect, inputs, outputs }) => {
    const relay = add("relay", Relay, { on: "board" });
    connect(add("counter", Counter, { on: "board" }).out, outputs.count);
    connect(inputs.command, relay.in);
    connect(relay.out, outputs.echo);
  },
);

export const countsUp = (length) => Array.from({ length }, (_, index) => index);
