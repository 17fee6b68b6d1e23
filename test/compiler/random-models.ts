// Small atomics of every kind that the compiler treats differently, and random networks of them.
import fc from "fast-check";
import { activity, atomic, bag, coupled, f64, type Bag, type Model } from "chipdevs";

const ports = { inputs: { a: f64, b: f64 }, outputs: { x: f64, y: f64 } };
const params = { n: 1 };

const mix = (hash: number, value: number) => (hash * 31 + value + 7) % 1009;

/** Depends on the order of the bag. */
function digest(hash: number, messages: Bag<number>) {
  for (let index = 0; index < messages.size; index++) hash = mix(hash, messages.at(index));
  return hash;
}

const Clock = atomic({
  ...ports,
  params,
  state: { count: 0 },
  start: (m) => m.holdIn("ticking", m.params.n - 1),
  output: (m) => m.outputs.x.send(m.state.count),
  internal(m) {
    m.state.count++;
    m.holdIn("ticking", m.params.n * 2 + 1);
  },
});

const Relay = atomic({
  ...ports,
  params,
  state: { value: 0 },
  external(m) {
    m.state.value = mix(m.params.n, m.inputs.a.size ? m.inputs.a.last : m.inputs.b.last);
    m.holdIn("sending", 0);
  },
  output(m) {
    m.outputs.x.send(m.state.value);
  },
});

/** Its allowance keeps a loop from running for ever. */
const Filter = atomic({
  ...ports,
  params,
  state: { hash: 0, allowance: 25 },
  external(m) {
    const {
      state,
      inputs: { a, b },
      params,
    } = m;
    state.hash = digest(digest(state.hash, a), b);
    if (state.hash % (params.n + 1) === 0) return;
    if (state.allowance-- > 0) m.holdIn("sending", 0);
  },
  output(m) {
    if (m.state.hash % 2) m.outputs.x.send(m.state.hash);
    else m.outputs.y.send(m.state.hash + 1);
  },
});

const Delay = atomic({
  ...ports,
  params,
  state: { value: 0 },
  external(m) {
    m.state.value = mix(m.state.value, m.inputs.a.size + 2 * m.inputs.b.size);
    m.holdIn("busy", m.params.n);
  },
  output(m) {
    m.outputs.x.send(m.state.value);
    if (m.state.value % 3) m.outputs.y.send(m.state.value % 5);
  },
});

const Watchdog = atomic({
  ...ports,
  params,
  state: { hash: 0 },
  external(m) {
    m.state.hash = mix(m.state.hash, m.elapsed * 4 + Math.min(m.remaining, 50) * 8);
    if (m.phase === "passive" && m.state.hash % 4 === 0) m.holdIn("barking", 0);
    else if (m.inputs.b.size) m.passivate();
    else if (m.phase !== "watching") m.holdIn("watching", m.params.n * 3);
  },
  output: (m) => m.outputs.y.send(m.state.hash),
  internal(m) {
    m.state.hash = mix(m.state.hash, m.elapsed * 4);
    if (m.phase === "barking") m.holdIn("resting", 2.5);
    else if (m.state.hash % 2) m.passivate();
  },
});

const Wanderer = atomic({
  ...ports,
  params,
  state: ({ n }) => ({ hash: n }),
  start: (m) => m.holdIn("moving", m.params.n),
  output: (m) => m.outputs.x.send(m.state.hash),
  internal(m) {
    m.state.hash = mix(m.state.hash, m.now * 4);
    m.holdIn(m.state.hash % 2 ? "odd" : "even", (m.state.hash % 9) * 0.75);
  },
  external(m) {
    m.state.hash = digest(m.state.hash, m.inputs.a);
    if (m.state.hash % 2) m.holdIn(m.phase, m.remaining);
  },
  confluent(m) {
    m.state.hash = digest(mix(m.state.hash, m.elapsed * 4 + m.remaining), m.inputs.b);
    if (m.state.hash % 5) m.holdIn("met", 1);
  },
});

const Burst = atomic({
  inputs: ports.inputs,
  outputs: { x: bag(f64, 3), y: f64 },
  params,
  state: { queue: [] as number[] },
  external(m) {
    for (const value of m.inputs.a) if (m.state.queue.length < 3) m.state.queue.push(value);
    if (m.phase === "passive") m.holdIn("gathering", m.params.n);
  },
  output(m) {
    m.outputs.y.send(m.state.queue.length);
    m.state.queue.forEach((value) => m.outputs.x.send(value));
  },
  internal(m) {
    m.state.queue = [];
    m.passivate();
  },
});

function measure(value: number) {
  if (value % 5 === 0) throw new Error("checksum");
  return mix(value, 3);
}

const Sampler = atomic({
  ...ports,
  params,
  state: { value: 0 },
  activities: () => ({
    read: activity({ argument: f64, result: f64, perform: measure }),
    write: activity({ argument: f64, perform: (value) => value }),
  }),
  start: (m) => m.holdIn("reading", 20, m.activities.read.with(m.params.n).after(m.params.n)),
  external(m) {
    const { read, write } = m.activities;
    if (read.result.size) {
      m.state.value = read.result.last;
      m.holdIn("sending", 0);
    } else if (read.failure.size) m.holdIn("recovering", read.failure.last === "checksum" ? 2 : 9);
    else if (m.inputs.a.size) m.holdIn("reading", 4, read.with(m.inputs.a.last).after(m.params.n - 1));
    else if (m.inputs.b.last % 2) m.holdIn("writing", 3, write.with(m.inputs.b.last));
    else m.holdIn(m.inputs.b.last % 4 ? "reading" : "paused", 5);
  },
  output: (m) => m.outputs.x.send(m.state.value),
  internal: (m) => m.holdIn("reading", Infinity, m.activities.read.with(m.state.value + m.now * 4).after(3)),
});

const KINDS = { Clock, Relay, Filter, Delay, Watchdog, Wanderer, Burst, Sampler };
const index = fc.nat(11);

export const networks = fc.record({
  atomics: fc.array(
    fc.tuple(fc.constantFrom(...Object.keys(KINDS), "Relay", "Filter"), fc.integer({ min: 1, max: 4 })),
    { minLength: 1, maxLength: 9, size: "max" },
  ),
  couplings: fc.array(fc.tuple(index, fc.constantFrom("x", "x", "y"), index, fc.constantFrom("a", "a", "b")), {
    maxLength: 12,
    size: "max",
  }),
  observed: fc.array(fc.tuple(index, fc.constantFrom("x", "y"), fc.constantFrom("left", "right")), { maxLength: 4 }),
  entries: fc.array(fc.tuple(index, fc.constantFrom("a", "b")), { maxLength: 3 }),
  gaps: fc.array(fc.integer({ min: 1, max: 30 }), { maxLength: 8 }),
});

type Description = typeof networks extends fc.Arbitrary<infer Value> ? Value : never;

export function build({ atomics, couplings, observed, entries, gaps }: Description) {
  const model = coupled(
    { inputs: { in: f64 }, outputs: { left: f64, right: f64 } },
    ({ add, connect, inputs, outputs }) => {
      const handles = atomics.map(([kind, n], position) =>
        add(`${kind}${position}`, KINDS[kind] as Model, { n } as never),
      );
      const at = (position: number) => handles[position % handles.length] as Record<string, never>;
      const made = new Map<unknown, Set<unknown>>();
      const join = (from, to) => {
        const known = made.get(from) ?? new Set();
        if (!known.has(to)) connect(from, to);
        made.set(from, known.add(to));
      };
      for (const [from, output, to, input] of couplings) {
        // Relays answer at once and without end, so they only feed what comes after them.
        const loops = atomics[from % handles.length]![0] === "Relay" && to % handles.length <= from % handles.length;
        if (!loops) join(at(from)[output], at(to)[input]);
      }
      for (const [from, output, root] of observed) join(at(from)[output], outputs[root]);
      for (const [to, input] of entries) join(inputs.in, at(to)[input]);
    },
  );
  let time = 0;
  return { model, scenario: { until: 60, inputs: gaps.map((gap) => [(time += gap / 4), "in", gap] as const) } };
}
