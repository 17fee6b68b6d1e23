// A pot on a stove. pot.mxl is the same model. It heats far faster than water, so that there is something to watch.
import { block, blocks, bool, diagram, f64, machine, oneOf, type Model } from "chipdevs";

const ROOM = 20;
const BOILING = 100;
/** The curves only approach their targets, so this near counts as there. */
const NEAR = 0.5;

export const Phase = oneOf("cold", "heating", "boiling", "cooling");

/** dT/dt = rate (target − T), where T is the machine's variable. */
function approach(target: number, rate: number): Model {
  const Slope = block({ inputs: { now: f64 }, outputs: { out: f64 }, compute: ({ now }) => rate * (target - now) });
  return diagram({ outputs: { celsius: f64 } }, ({ add, connect, outputs }) => {
    const slope = add("slope", Slope);
    const water = add("water", blocks.integrator({ variable: "temperature" }));
    connect(water.out, slope.now);
    connect(slope.out, water.in);
    connect(water.out, outputs.celsius);
  });
}

export const Pot = machine({
  inputs: { knob: bool },
  outputs: { celsius: f64, phase: Phase },
  variables: { temperature: ROOM },
  every: 100,
  states: {
    cold: { entry: (pot) => (pot.temperature = ROOM), send: { phase: "cold", celsius: ROOM } },
    heating: { inside: approach(BOILING, 0.5), send: { phase: "heating" } },
    boiling: { entry: (pot) => (pot.temperature = BOILING), send: { phase: "boiling", celsius: BOILING } },
    cooling: { inside: approach(ROOM, 0.25), send: { phase: "cooling" } },
  },
  transitions: [
    { from: "cold", to: "heating", when: ({ knob }) => knob },
    { from: "heating", to: "cooling", when: ({ knob }) => !knob },
    { from: "heating", to: "boiling", when: ({ temperature }) => temperature >= BOILING - NEAR },
    { from: "boiling", to: "cooling", when: ({ knob }) => !knob },
    { from: "cooling", to: "heating", when: ({ knob }) => knob },
    { from: "cooling", to: "cold", when: ({ temperature }) => temperature <= ROOM + NEAR },
  ],
});
