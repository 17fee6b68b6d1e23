// Models of several shapes, to which the compiler is not tuned. Each but `timers` sends one stream of numbers.
import { atomic, blocks, bool, coupled, diagram, f64, machine, record, u32, u8, type Model } from "chipdevs";
import { Deadband, Generator, map, MedianFilter, MovingAverage, processor, queue } from "chipdevs";
import { Sink } from "../board/models.ts";

export const TIMERS = 40;

const Ticker = atomic({
  params: { period: 100 },
  outputs: { out: f64 },
  state: { count: 0 },
  start: (m) => m.holdIn("waiting", m.params.period),
  output: (m) => m.outputs.out.send(m.state.count),
  internal(m) {
    m.state.count++;
    m.holdIn("waiting", m.params.period);
  },
});

/** Their periods are all different, so they seldom meet. */
const periodOfTimer = (index: number): number => 101 + 14 * index;

export const timers = (): Model =>
  coupled(({ add, connect }) => {
    const sink = add("sink", Sink);
    for (let index = 0; index < TIMERS; index++)
      connect(add(`timer${index}`, Ticker, { period: periodOfTimer(index) }).out, sink.in);
  });

const OUT = { outputs: { out: f64 } };

const manyTimers = coupled(OUT, ({ add, connect, outputs }) => {
  for (let index = 0; index < TIMERS; index++)
    connect(add(`timer${index}`, Ticker, { period: 2 * periodOfTimer(index) }).out, outputs.out);
});

/** Wanders between 0 and 100. */
const Wanderer = atomic({
  params: { every: 20 },
  ...OUT,
  state: { seed: 1, level: 50 },
  start: (m) => m.holdIn("wandering", m.params.every),
  output: (m) => m.outputs.out.send(m.state.level),
  internal(m) {
    m.state.seed = (m.state.seed * 48271) % 2147483647;
    m.state.level = Math.min(Math.max(m.state.level + (m.state.seed / 2147483647 - 0.5) * 60, 0), 100);
    m.holdIn("wandering", m.params.every);
  },
});

const Washer = machine({
  inputs: { level: f64 },
  outputs: { out: f64, locked: bool },
  variables: { loads: 0, rinses: 0 },
  states: {
    idle: { send: { locked: false } },
    filling: { send: { locked: true, out: ({ level }) => level } },
    washing: { entry: (washer) => washer.rinses++, send: { out: ({ rinses }) => rinses } },
    draining: {},
    spinning: {
      entry: (washer) => washer.loads++,
      exit: (washer) => (washer.rinses = 0),
      send: { out: ({ loads }) => 100 * loads },
    },
    jammed: { send: { out: -1 } },
  },
  transitions: [
    { from: "idle", to: "filling", trigger: "level", when: ({ level }) => level < 70 },
    { from: "filling", to: "washing", trigger: "level", when: ({ level }) => level > 55 },
    { from: "filling", to: "jammed", after: 210 },
    { from: "washing", to: "draining", after: 45 },
    { from: "draining", to: "spinning", trigger: "level", when: ({ level, rinses }) => level < 45 && rinses > 1 },
    { from: "draining", to: "filling", trigger: "level", when: ({ level, rinses }) => level < 45 && rinses <= 1 },
    { from: "spinning", to: "idle", after: 65 },
    { from: "jammed", to: "idle", after: 35 },
  ],
});

const stateMachine = coupled(OUT, ({ add, connect, outputs }) => {
  const washer = add("washer", Washer);
  connect(add("level", Wanderer).out, washer.level);
  connect(washer.out, outputs.out);
});

/** A mass on a spring, under a limited PI controller. */
const steppedDiagram = diagram({ ...OUT, every: 20 }, ({ add, connect, outputs }) => {
  const [error, net, rest] = ["error", "net", "rest"].map((name) => add(name, blocks.difference()));
  const [area, speed, position] = ["area", "speed", "position"].map((name) => add(name, blocks.integrator()));
  const gains = Object.entries({ proportional: 6, integral: 2.5, damping: 1.7, spring: 3.1 });
  const [proportional, integral, damping, spring] = gains.map(([name, factor]) => add(name, blocks.gain(factor)));
  const demand = add("demand", blocks.sum());
  const force = add("force", blocks.limit({ min: -5, max: 5 }));
  connect(add("target", blocks.constant(1)).out, error!.a);
  connect(position!.out, error!.b);
  connect(error!.out, proportional!.in);
  connect(error!.out, area!.in);
  connect(area!.out, integral!.in);
  connect(proportional!.out, demand.a);
  connect(integral!.out, demand.b);
  connect(demand.out, force.in);
  connect(force.out, rest!.a);
  connect(spring!.out, rest!.b);
  connect(rest!.out, net!.a);
  connect(damping!.out, net!.b);
  connect(net!.out, speed!.in);
  connect(speed!.out, damping!.in);
  connect(speed!.out, position!.in);
  connect(position!.out, spring!.in);
  connect(position!.out, outputs.out);
});

const Parcel = record({ number: u32, kilograms: f64, shelf: u8 });

/** Two queues in a row, of which the second overflows. */
const queuesOfRecords = coupled(OUT, ({ add, connect, outputs }) => {
  const label = add(
    "label",
    map(u32, Parcel, (number) => ({ number, kilograms: 1 + (number % 7) / 4, shelf: number % 5 })),
  );
  connect(add("arrivals", Generator, { every: 40 }).out, label.in);
  let parcels = label.out;
  for (const [name, duration] of Object.entries({ weighing: 33, packing: 57 })) {
    const waiting = add(`${name}Queue`, queue(Parcel), { capacity: 8 });
    const station = add(name, processor(Parcel), { duration });
    connect(parcels, waiting.in);
    connect(waiting.out, station.in);
    connect(station.done, waiting.done);
    parcels = station.out;
  }
  const price = add(
    "price",
    map(Parcel, f64, ({ number, kilograms, shelf }) => number + kilograms * shelf),
  );
  connect(parcels, price.in);
  connect(price.out, outputs.out);
});

/** It makes text and lists as it runs, so it stays script. */
const digitSum = (value: number): number =>
  String(Math.floor(value))
    .split("")
    .map(Number)
    .reduce((sum, digit) => sum + digit, 0);

const oneScripted = coupled(OUT, ({ add, connect, outputs }) => {
  const median = add("median", MedianFilter, { length: 5 });
  const average = add("average", MovingAverage, { length: 8 });
  const changes = add("changes", Deadband, { band: 10 });
  const digits = add("digits", map(f64, f64, digitSum));
  connect(add("level", Wanderer).out, median.in);
  connect(median.out, average.in);
  connect(average.out, changes.in);
  connect(changes.out, digits.in);
  connect(digits.out, outputs.out);
});

export const SHAPES = { manyTimers, stateMachine, steppedDiagram, queuesOfRecords, oneScripted };
