import { atomic, coupled, f64, type Model } from "chipdevs";

const COUNT = 10;

const Wave = atomic({
  params: { every: 1, turn: 0 },
  outputs: { level: f64 },
  state: { angle: 0, level: 0 },
  start(m) {
    m.holdIn("rising", m.params.every);
  },
  output(m) {
    m.outputs.level.send(m.state.level);
  },
  internal(m) {
    m.state.angle += m.params.turn;
    m.state.level = Math.sin(m.state.angle) + Math.sin(m.state.angle * 997) / 8;
    m.holdIn(Math.cos(m.state.angle) > 0 ? "rising" : "falling", m.params.every);
  },
});

/** Ten noisy waves, each of which steps and sends every `every` milliseconds. */
export function waves(every: number): Model {
  const names = Array.from({ length: COUNT }, (_, index) => `level${index}`);
  return coupled({ outputs: Object.fromEntries(names.map((name) => [name, f64])) }, ({ add, connect, outputs }) => {
    names.forEach((name, index) => {
      connect(add(`wave${index}`, Wave, { every, turn: (every * (index + 1)) / 2000 }).level, outputs[name]!);
    });
  });
}
