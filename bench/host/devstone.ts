// The DEVStone models, as test/conformance/cases/FORMAT.md defines them.
import { atomic, coupled, i32, type Model, type Simulation } from "chipdevs";

export type DevStoneType = "LI" | "HI" | "HO" | "HOmod";

export interface Counts {
  atomics: number;
  internals: number;
  externals: number;
  events: number;
}

const Stone = atomic({
  inputs: { in: i32 },
  outputs: { out: i32 },
  state: { internals: 0, externals: 0, events: 0 },
  external(m) {
    m.state.externals++;
    m.state.events += m.inputs.in.size;
    m.holdIn("active", 0);
  },
  output(m) {
    m.outputs.out.send(m.state.events);
  },
  internal(m) {
    m.state.internals++;
    m.passivate();
  },
});

const Seed = atomic({
  outputs: { out: i32 },
  start(m) {
    m.holdIn("active", 0);
  },
  output(m) {
    m.outputs.out.send(0);
  },
});

const PORTS = { inputs: { in: i32, in2: i32 }, outputs: { out: i32, out2: i32 } };

const Innermost = coupled(PORTS, ({ add, connect, inputs, outputs }) => {
  const stone = add("stone0", Stone);
  connect(inputs.in, stone.in);
  connect(stone.out, outputs.out);
});

function wrap(Inner: typeof Innermost, type: DevStoneType, width: number): typeof Innermost {
  return coupled(PORTS, ({ add, connect, inputs, outputs }) => {
    const inner = add("inner", Inner);
    connect(inputs.in, inner.in);
    connect(inner.out, outputs.out);
    let added = 0;
    const lengths = Array.from({ length: type === "HOmod" ? width : 1 }, (_, row) => width - Math.max(row, 1));
    const [first = [], ...later] = lengths.map((length) => Array.from({ length }, () => add(`stone${added++}`, Stone)));

    if (type === "HO") connect(inputs.in2, inner.in2);
    first.forEach((stone, index) => {
      connect(type === "LI" || type === "HI" ? inputs.in : inputs.in2, stone.in);
      if (index > 0 && (type === "HI" || type === "HO")) connect(first[index - 1]!.out, stone.in);
      if (type === "HO") connect(stone.out, outputs.out2);
      if (type === "HOmod") connect(stone.out, inner.in2);
    });
    later.forEach((row, above) => {
      connect(inputs.in2, row[0]!.in);
      row.forEach((stone, index) => {
        for (const fed of above === 0 ? first : [later[above - 1]![index + 1]!]) connect(stone.out, fed.in);
      });
    });
  });
}

export function devStone(type: DevStoneType, width: number, depth: number): Model {
  let Outermost = Innermost;
  for (let level = 1; level < depth; level++) Outermost = wrap(Outermost, type, width);
  return coupled(({ add, connect }) => {
    const seed = add("seed", Seed);
    const outermost = add("inner", Outermost);
    connect(seed.out, outermost.in);
    connect(seed.out, outermost.in2);
  });
}

export function expectedCounts(type: DevStoneType, width: number, depth: number): Counts {
  const [a, n] = [width - 1, depth - 1];
  if (type !== "HOmod") {
    const events = type === "LI" ? a * n + 1 : (a * width * n) / 2 + 1;
    return { atomics: a * n + 1, internals: events, externals: events, events };
  }
  const k = n + (a * n * (n - 1)) / 2;
  const internals = (k * a * (width + 2)) / 2 + a * a * n + 1;
  const events = n === 0 ? 1 : (k * a * (7 * a - 1)) / 2 - 2 * a * (a - 1) + 1;
  return { atomics: (a * (width + 2) * n) / 2 + 1, internals, externals: internals, events };
}

export function countsOf(simulation: Simulation): Counts {
  const counts = { atomics: 0, internals: 0, externals: 0, events: 0 };
  for (const { state } of simulation.components()) {
    if (!("events" in state)) continue;
    counts.atomics++;
    for (const name of ["internals", "externals", "events"] as const) counts[name] += state[name] as number;
  }
  return counts;
}
