// Tokens travel round a ring, waiting a random time at each node. Nearly every step has one imminent node.
import { atomic, coupled, i32, type Model, type Simulation } from "chipdevs";

const MODULUS = 2147483647;

/** The checksum after 1,000,000 steps, by the number of nodes. */
export const CHECKSUMS: Readonly<Record<number, number>> = { 10: 938179614, 1000: 262385924, 100_000: 639368896 };

/** The next hold. `%` on a number this large would be a call into the C library. */
function draw(state: { seed: number }): number {
  const product = state.seed * 48271;
  state.seed = (product - Math.floor(product / MODULUS) * MODULUS) | 0;
  return 1 + (state.seed % 1_000_000);
}

const Station = atomic({
  params: { seed: 1 },
  inputs: { in: i32 },
  outputs: { out: i32 },
  state: ({ seed }) => ({ seed, tokens: 1, transitions: 0 }),
  start(m) {
    draw(m.state);
    draw(m.state);
    m.holdIn("holding", draw(m.state));
  },
  output(m) {
    m.outputs.out.send(1);
  },
  internal(m) {
    m.state.transitions++;
    if (--m.state.tokens > 0) m.holdIn("holding", draw(m.state));
    else m.passivate();
  },
  external(m) {
    m.state.transitions++;
    if (m.state.tokens === 0) m.holdIn("holding", draw(m.state));
    m.state.tokens += m.inputs.in.last;
  },
});

export function ring(size: number): Model {
  return coupled(({ add, connect }) => {
    const nodes = Array.from({ length: size }, (_, index) => add(`node${index}`, Station, { seed: 1 + 7919 * index }));
    nodes.forEach((node, index) => connect(node.out, nodes[(index + 1) % size]!.in));
  });
}

export function ringTotals(simulation: Simulation): { checksum: number; transitions: number } {
  const totals = { checksum: 0, transitions: 0 };
  for (const { state } of simulation.components()) {
    const { seed, tokens, transitions } = state as Record<"seed" | "tokens" | "transitions", number>;
    totals.checksum = (31 * totals.checksum + seed + tokens) % MODULUS;
    totals.transitions += transitions;
  }
  return totals;
}
