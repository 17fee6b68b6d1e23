// The networks of cases/FORMAT.md, written as a user would write them. A unit of time there is a millisecond.
import { atomic, bag, coupled, u16, type Bag, type Model } from "chipdevs";

export interface AtomicSpec {
  readonly name: string;
  readonly seed: number;
  readonly span: number;
  readonly zero: number;
  readonly passive: number;
  readonly zeros: number;
  readonly range: number;
  readonly confluent: "int-ext" | "ext-int";
}

export interface CoupledSpec {
  readonly name: string;
  readonly in: readonly string[];
  readonly out: readonly string[];
  readonly components: readonly (AtomicSpec | CoupledSpec)[];
  readonly eic: readonly [input: string, child: string, childInput: string][];
  readonly ic: readonly [child: string, output: string, otherChild: string, input: string][];
  readonly eoc: readonly [child: string, childOutput: string, output: string][];
}

export interface Results {
  steps: number;
  atomics: Record<string, [hash: number, internals: number, externals: number, confluents: number]>;
  outputs: [time: number, step: number, port: string, values: number[]][];
}

export interface Case {
  readonly endTime: number;
  readonly model: CoupledSpec;
  readonly inputs: readonly [time: number, port: string, values: number[]][];
  readonly expected?: Results;
}

export interface HasherState {
  hash: number;
  zerosLeft: number;
  internals: number;
  externals: number;
  confluents: number;
}

const PRIME = 32749;

function mix(a: number, b: number): number {
  return (a * 20021 + b + 101) % PRIME;
}

function mixBag(hash: number, messages: Bag<number>): number {
  let sum = 0;
  for (const value of messages) sum = (sum + (value + 1) * (value + 1)) % PRIME;
  return mix(mix(hash, messages.size % PRIME), sum);
}

function mixInputs(hash: number, elapsed: number, in0: Bag<number>, in1: Bag<number>): number {
  return mixBag(mixBag(mix(mix(hash, 2), elapsed % PRIME), in0), in1);
}

/** The next time advance. */
function draw(state: HasherState, params: { zero: number; passive: number; span: number }): number {
  const roll = state.hash % 16;
  if (roll < params.zero && state.zerosLeft > 0) {
    state.zerosLeft--;
    return 0;
  }
  return roll >= 16 - params.passive ? Infinity : 1 + (Math.floor(state.hash / 16) % params.span);
}

export const Hasher = atomic({
  params: { seed: 0, span: 1, zero: 0, passive: 0, zeros: 0, range: 1, internalFirst: true },
  inputs: { in0: u16, in1: u16 },
  outputs: { out0: bag(u16, 2), out1: bag(u16, 2) },
  state: ({ seed, zeros }): HasherState => ({
    hash: seed,
    zerosLeft: zeros,
    internals: 0,
    externals: 0,
    confluents: 0,
  }),
  start(m) {
    m.holdIn("active", draw(m.state, m.params));
  },
  output(m) {
    let random = mix(mix(m.state.hash, 3), 4);
    for (let count = random % 3; count > 0; count--) {
      random = mix(random, 5);
      m.outputs.out0.send(random % m.params.range);
    }
    random = mix(random, 4);
    for (let count = random % 3; count > 0; count--) {
      random = mix(random, 5);
      m.outputs.out1.send(random % m.params.range);
    }
  },
  internal(m) {
    m.state.internals++;
    m.state.hash = mix(m.state.hash, 1);
    m.holdIn("active", draw(m.state, m.params));
  },
  external(m) {
    m.state.externals++;
    m.state.hash = mixInputs(m.state.hash, m.elapsed, m.inputs.in0, m.inputs.in1);
    if (m.state.hash % 3 !== 0) m.holdIn("active", draw(m.state, m.params));
  },
  confluent(m) {
    const { state, params } = m;
    state.confluents++;
    let sigma = 0;
    if (params.internalFirst) {
      state.hash = mix(state.hash, 1);
      sigma = draw(state, params);
    }
    state.hash = mixInputs(state.hash, params.internalFirst ? 0 : m.elapsed, m.inputs.in0, m.inputs.in1);
    if (state.hash % 3 !== 0) sigma = draw(state, params);
    if (!params.internalFirst) {
      state.hash = mix(state.hash, 1);
      sigma = draw(state, params);
    }
    m.holdIn("active", sigma);
  },
});

/** The node that an atomic runs on, by its name. */
export type Place = (name: string) => string | undefined;

export function caseModel(testCase: Case, place: Place = () => undefined): Model {
  const capacity = testCase.inputs.reduce((most, [, , values]) => Math.max(most, values.length), 1);
  return coupledModel(testCase.model, place, capacity);
}

function coupledModel(spec: CoupledSpec, place: Place, capacity: number): Model {
  const ports = (names: readonly string[]) => Object.fromEntries(names.map((name) => [name, bag(u16, capacity)]));
  return coupled({ inputs: ports(spec.in), outputs: ports(spec.out) }, ({ add, connect, inputs, outputs }) => {
    // The ports' names come from a file, so only loading can check them.
    const children = new Map<string, object>();
    const port = (child: string, name: string) => (children.get(child) as Record<string, never>)[name]!;
    for (const child of spec.components) {
      if ("components" in child) children.set(child.name, add(child.name, coupledModel(child, place, capacity)));
      else {
        const { name, confluent, ...params } = child;
        children.set(name, add(name, Hasher, { ...params, internalFirst: confluent === "int-ext", on: place(name) }));
      }
    }
    for (const [input, child, childInput] of spec.eic) connect(inputs[input]!, port(child, childInput));
    for (const [child, output, other, input] of spec.ic) connect(port(child, output), port(other, input));
    for (const [child, childOutput, output] of spec.eoc) connect(port(child, childOutput), outputs[output]!);
  });
}

/** Each atomic's name, and its path in the model. */
export function atomicPaths(spec: CoupledSpec, prefix = ""): [name: string, path: string][] {
  return spec.components.flatMap((child) =>
    "components" in child ? atomicPaths(child, `${prefix}${child.name}.`) : [[child.name, prefix + child.name]],
  );
}

export function atomicResult({ hash, internals, externals, confluents }: HasherState): Results["atomics"][string] {
  return [hash, internals, externals, confluents];
}

export interface OutputMessage {
  readonly time: number;
  /** Counted from 0 within its time. */
  readonly step: number;
  readonly port: string;
  readonly value: number;
}

/** Groups and orders root outputs as `expected` has them. */
export function outputResults(messages: readonly OutputMessage[]): Results["outputs"] {
  const byPort = (a: OutputMessage, b: OutputMessage) => Number(a.port > b.port) - Number(a.port < b.port);
  const sorted = messages.toSorted((a, b) => a.time - b.time || a.step - b.step || byPort(a, b) || a.value - b.value);
  const rows: Results["outputs"] = [];
  for (const { time, step, port, value } of sorted) {
    const row = rows.at(-1);
    if (row?.[0] === time && row[1] === step && row[2] === port) row[3].push(value);
    else rows.push([time, step, port, [value]]);
  }
  return rows;
}
