import { activity, atomic, bool, coupled, f64, tunable } from "chipdevs";

/** Counts seconds, and sends the count with its setting added. Its start reads both. */
export const counter = ({ target = tunable(18, { min: 0, max: 30, persist: true }), every = 10_000 } = {}) =>
  atomic({
    params: { target, bell: tunable(false, { persist: true }), gain: tunable(1, { min: 0, max: 9 }) },
    outputs: { count: f64, odd: bool, setting: f64, loud: bool, plain: f64, atStart: f64 },
    state: { count: 0, odd: false, atStart: 0 },
    persist: { fields: ["count", "odd"], every },
    start(m) {
      m.state.atStart = m.state.count + m.params.target;
      m.holdIn("counting", 500);
    },
    output(m) {
      m.outputs.count.send(m.state.count);
      m.outputs.odd.send(m.state.odd);
      m.outputs.setting.send(m.params.target);
      m.outputs.loud.send(m.params.bell);
      m.outputs.plain.send(m.params.gain);
      m.outputs.atStart.send(m.state.atStart);
    },
    internal(m) {
      m.state.count++;
      m.state.odd = !m.state.odd;
      m.holdIn("counting", 1000);
    },
  });

/** Has one of the model for each name. The first one's outputs are the root's. */
export const placed = (model, on, names = ["unit"]) =>
  coupled(
    { outputs: Object.fromEntries(model.outputs.map(({ name, type }) => [name, type])) },
    ({ add, connect, outputs }) => {
      const [first] = names.map((name) => add(name, model, { on }));
      for (const name in outputs) connect(first[name], outputs[name]);
    },
  );

/** The second of an RP2040's scratch registers, which a test reads with no link. */
const SCRATCH = 0x40058010;
export const MIXED = 0xffff;

/** Changes all of its fields between one store and the next. It tells its count, unless they are of different stores. */
export const torture = placed(
  atomic({
    state: { count: 1, third: 1 / 3, odd: true, negative: -1 },
    persist: { fields: ["count", "third", "odd", "negative"], every: 1000 },
    activities: () => ({ told: activity({ argument: f64, perform: (count) => poke32(SCRATCH, count) }) }),
    start(m) {
      const { count, third, odd, negative } = m.state;
      const isWhole = third === count / 3 && odd === (count % 2 === 1) && negative === -count;
      m.holdIn("counting", 500, m.activities.told.with(isWhole ? count : MIXED));
    },
    internal(m) {
      const count = ++m.state.count;
      m.state.third = count / 3;
      m.state.odd = !m.state.odd;
      m.state.negative = -count;
      m.holdIn("counting", 1000, m.activities.told.with(count));
    },
  }),
  "board",
);
