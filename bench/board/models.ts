// The textbook baseline's three atomics, and networks of them. Each network is built for both engines.
import { atomic, coupled, f64, type Model } from "chipdevs";

const DELAY = 100;

const Generator = atomic({
  params: { period: 1000 },
  outputs: { out: f64 },
  state: { count: 0 },
  start: (m) => m.holdIn("active", m.params.period),
  output: (m) => m.outputs.out.send(m.state.count),
  internal(m) {
    m.state.count++;
    m.holdIn("active", m.params.period);
  },
});

const Stage = atomic({
  inputs: { in: f64 },
  outputs: { out: f64 },
  state: { held: 0 },
  output: (m) => m.outputs.out.send(m.state.held),
  external(m) {
    m.state.held = m.inputs.in.last + 1;
    m.holdIn("busy", DELAY);
  },
});

export const Sink = atomic({
  inputs: { in: f64 },
  state: { sum: 0 },
  external(m) {
    for (const value of m.inputs.in) m.state.sum += value;
  },
});

/** Generators that each feed some chains of stages, all of which end in one sink. */
export interface Shape {
  readonly generators: number;
  readonly chains: number;
  readonly stages: number;
}

export const PIPELINE: Shape = { generators: 1, chains: 1, stages: 8 };
export const FAN_OUT: Shape = { generators: 1, chains: 30, stages: 1 };
export const SIMULTANEOUS: Shape = { generators: 8, chains: 1, stages: 3 };

/** Long enough for one job to leave a chain before the next enters. */
export function periodOf({ stages }: Shape): number {
  return (stages + 2) * DELAY;
}

export function transitionsPerCycle({ generators, chains, stages }: Shape): number {
  return generators * (1 + 2 * chains * stages) + 1;
}

export function sumAfter(cycles: number, { generators, chains, stages }: Shape): number {
  return generators * chains * ((cycles * (cycles - 1)) / 2 + cycles * stages);
}

/** The sink is its first component. */
export function modelOf(shape: Shape): Model {
  return coupled(({ add, connect }) => {
    const sink = add("sink", Sink);
    for (let source = 0; source < shape.generators; source++) {
      const generator = add(`generator${source}`, Generator, { period: periodOf(shape) });
      for (let chain = 0; chain < shape.chains; chain++) {
        let end = generator.out;
        for (let index = 0; index < shape.stages; index++) {
          const stage = add(`stage${source}-${chain}-${index}`, Stage);
          connect(end, stage.in);
          end = stage.out;
        }
        connect(end, sink.in);
      }
    }
  });
}

/** Statements that follow the textbook baseline and replace its pipeline. Its period allows 8 stages. */
export function rewireTextbook({ generators, chains, stages }: Shape): string {
  return `
    function add(model) { return simulators[simulators.push(new Simulator(model)) - 1]; }
    function couple(source, target) { source.couplings.push({ from: "out", to: "in", target: target }); return target; }
    STAGES = ${stages};
    simulators = [];
    add(sink);
    for (k = 0; k < ${generators}; k++) (function (generator) {
      for (var chain = 0; chain < ${chains}; chain++) {
        for (var end = generator, stage = 0; stage < STAGES; stage++) end = couple(end, add(new Stage()));
        couple(end, simulators[0]);
      }
    })(add(new Generator()));`;
}
