// The form that the back end works on: static single assignment, with parameters on blocks. Every value is a word,
// so a double is two values. A throw that is caught is an ordinary edge.

import type { Data, Element } from "../ir.ts";
import type { HelperName } from "./library/index.ts";

export type Operator = "+" | "-" | "*" | "&" | "|" | "^" | "<<" | ">>" | ">>>";

export type Operation =
  | Operator
  // Constants, which belong to no block. `unset` is what a variable holds before it is assigned.
  | "word"
  | "address"
  | "unset"
  // These two are listed by their block and their call, and not among the block's nodes.
  | "parameter"
  | "result"
  | "load"
  | "store"
  | "call"
  | "callOut"
  // A call to the library, which has no effect but its results.
  | "helper"
  // They read and write the register that says where a throw goes.
  | "getCatcher"
  | "setCatcher";

const NO_NODES: Node[] = [];
let serial = 0;

/** A number that has not been given before, for one pass to mark what it has seen. */
export const freshMark = (): number => ++serial;

export class Node {
  readonly id = freshMark();
  /** A word's value, the offset of an address, load or store, or the index of a parameter or result. */
  value = 0;
  data: Data | undefined = undefined;
  element: Exclude<Element, "double"> = "word";
  callee: Procedure | undefined = undefined;
  helper: HelperName | undefined = undefined;
  results = NO_NODES;
  /** The call that a result comes from. */
  source: Node | undefined = undefined;
  block: Block | undefined = undefined;
  owner: string | undefined = undefined;
  /** What its users are to use in its place. */
  replacement: Node | undefined = undefined;
  /** As counted when dead code was last removed. */
  uses = 0;
  mark = 0;

  /** A load takes its base, and a store its base and value. A `callOut` takes its target last. */
  constructor(
    public operation: Operation,
    public args: Node[] = NO_NODES,
  ) {}
}

export class Edge {
  constructor(
    public from: Block,
    public to: Block,
    public args: Node[] = [],
  ) {}
}

/** A comparison is the set of these outcomes for which it holds. */
export const LESS = 1;
export const EQUAL = 2;
export const GREATER = 4;
export const UNORDERED = 8;
export const ORDERED = LESS | EQUAL | GREATER;

/** The same comparison, with its operands exchanged. */
export const mirrored = (outcomes: number): number =>
  (outcomes & (EQUAL | UNORDERED)) | (outcomes & LESS ? GREATER : 0) | (outcomes & GREATER ? LESS : 0);

export class Exit {
  outcomes = 0;
  domain: "signed" | "unsigned" | "double" = "signed";
  /** For each edge of a switch, the keys that take it. */
  keys: number[][] | undefined = undefined;
  /** What compares the operands of a branch on doubles. */
  helper: HelperName | undefined = undefined;
  owner: string | undefined = undefined;

  /**
   * A branch takes its first edge if the comparison holds. A guard follows a call, and takes its first edge if that
   * returns and its second if it throws.
   */
  constructor(
    public kind: "jump" | "branch" | "switch" | "guard" | "return" | "throw" | "abandon" | "unreachable",
    public args: Node[] = [],
    public edges: Edge[] = [],
  ) {}
}

export class Block {
  parameters: Node[] = [];
  nodes: Node[] = [];
  exit = new Exit("unreachable");
  // The rest is set by `survey`.
  incoming: Edge[] = [];
  index = 0;
  dominator: Block | undefined = undefined;
  /** Those that it dominates are numbered from `treeStart` up to `treeEnd`. */
  treeStart = 0;
  treeEnd = 0;
  mark = 0;

  addParameter(): Node {
    const parameter = new Node("parameter");
    parameter.block = this;
    parameter.value = this.parameters.push(parameter) - 1;
    return parameter;
  }

  jumpTo(to: Block, args: Node[] = []): void {
    const { owner } = this.exit;
    this.exit = new Exit("jump", [], [new Edge(this, to, args)]);
    this.exit.owner = owner;
  }

  takeExit(exit: Exit): void {
    this.exit = exit;
    for (const edge of exit.edges) edge.from = this;
  }
}

export class Procedure {
  readonly id = freshMark();
  /** Its parameters are the procedure's, and no edge leads to it. */
  start = new Block();
  /** In reverse postorder, as of the last `survey`. */
  blocks: Block[] = [];
  /** Called from outside the graph, so that its parameters and results must stay as they are. */
  isRoot = false;
  returns = true;
  throws = true;
  writes = true;
  /** Of the data at constant addresses, all that a call which returns may have stored to, if that is known. */
  changes: ReadonlySet<Data> | undefined;
  /** A call can be left out if its results are not used. */
  isPure = false;

  constructor(
    readonly name: string,
    public resultCount: number,
  ) {}
}

export const UNSET = new Node("unset");
const words = new Map<number, Node>();
const addresses = new WeakMap<Data, Map<number, Node>>();

function constant(known: Map<number, Node>, value: number, data?: Data): Node {
  let node = known.get(value);
  if (!node) {
    known.set(value, (node = new Node(data ? "address" : "word")));
    node.value = value;
    node.data = data;
  }
  return node;
}

/** Equal constants are the same node. */
export const wordNode = (value: number): Node => constant(words, value | 0);

export function addressNode(data: Data, offset: number): Node {
  let known = addresses.get(data);
  if (!known) addresses.set(data, (known = new Map<number, Node>()));
  return constant(known, offset | 0, data);
}

export const forgetConstants = (): void => words.clear();

export const isWord = (node: Node): boolean => node.operation === "word";

export const isConstant = (node: Node): boolean => isWord(node) || node.data !== undefined || node === UNSET;

export const isAccess = (node: Node): boolean => node.operation === "load" || node.operation === "store";

export const ELEMENT_BYTES = { int8: 1, uint8: 1, int16: 2, uint16: 2, word: 4 } as const;

export function withResults(call: Node, count: number): Node {
  call.results = [];
  for (let index = 0; index < count; index++) {
    const result = new Node("result");
    result.source = call;
    result.value = index;
    call.results.push(result);
  }
  return call;
}

export function helperNode(helper: HelperName, args: Node[], resultCount: number): Node {
  const node = new Node("helper", args);
  node.helper = helper;
  return withResults(node, resultCount);
}

export function resolved(node: Node): Node {
  while (node.replacement) node = node.replacement;
  return node;
}

export function resolveAll(nodes: Node[]): void {
  for (let index = 0; index < nodes.length; index++) {
    if (nodes[index]!.replacement) nodes[index] = resolved(nodes[index]!);
  }
}

export const sameNodes = (a: readonly Node[], b: readonly Node[]): boolean =>
  a.length === b.length && a.every((node, index) => node === b[index]);

/** Visits each list of operands in a block. */
export function forEachArgs(block: Block, visit: (args: Node[], user?: Node) => void): void {
  for (const node of block.nodes) visit(node.args, node);
  visit(block.exit.args);
  for (const edge of block.exit.edges) visit(edge.args);
}

export function forEachNode(procedure: Procedure, visit: (node: Node, block: Block) => void): void {
  for (const block of procedure.blocks) for (const node of block.nodes) visit(node, block);
}

/** Lists the blocks that can be reached, and the edges into each. */
export function survey(procedure: Procedure): void {
  const seen = freshMark();
  const order: Block[] = [];
  const enter = (block: Block): Block => {
    block.mark = seen;
    block.incoming = [];
    block.index = block.exit.edges.length;
    return block;
  };
  const path = [enter(procedure.start)];
  while (path.length > 0) {
    const block = path[path.length - 1]!;
    if (block.index === 0) {
      order.push(path.pop()!);
      continue;
    }
    const edge = block.exit.edges[--block.index]!;
    if (edge.to.mark !== seen) path.push(enter(edge.to));
    edge.to.incoming.push(edge);
  }
  procedure.blocks = order.reverse();
  for (let index = 0; index < order.length; index++) order[index]!.index = index;
}

export const isLoopHead = (block: Block): boolean => block.incoming.some((edge) => edge.from.index >= block.index);

/** By the iteration of Cooper, Harvey and Kennedy. */
export function findDominators({ blocks }: Procedure): void {
  for (const block of blocks) {
    block.dominator = undefined;
    block.treeEnd = 1;
  }
  for (let again = true, loops = false; again; again &&= loops) {
    again = false;
    for (const block of blocks) {
      let common: Block | undefined;
      for (const { from } of block.incoming) {
        if (from.index >= block.index) loops = true;
        if (from.dominator || from.index === 0) common = common ? commonDominator(common, from) : from;
      }
      if (common !== block.dominator) again = true;
      block.dominator = common;
    }
  }
  // `treeEnd` is first the size of a block's subtree, and then the next number that is free in it.
  for (let index = blocks.length - 1; index > 0; index--) blocks[index]!.dominator!.treeEnd += blocks[index]!.treeEnd;
  for (const block of blocks) {
    block.treeStart = block.dominator?.treeEnd ?? 0;
    if (block.dominator) block.dominator.treeEnd += block.treeEnd;
    block.treeEnd = block.treeStart + 1;
  }
}

export function commonDominator(a: Block, b: Block): Block {
  while (a !== b) {
    if (a.index > b.index) a = a.dominator!;
    else b = b.dominator!;
  }
  return a;
}

export const dominates = (a: Block, b: Block): boolean => a.treeStart <= b.treeStart && b.treeStart < a.treeEnd;

/** Keeps some of a block's parameters, and the arguments for them. */
export function keepParameters(block: Block, isKept: (parameter: Node) => boolean): void {
  if (block.parameters.every(isKept)) return;
  const kept = block.parameters.filter(isKept);
  for (const edge of block.incoming) edge.args = kept.map((parameter) => edge.args[parameter.value]!);
  kept.forEach((parameter, index) => (parameter.value = index));
  block.parameters = kept;
}

/** The procedures that the roots lead to, each after all that it calls. */
export function calleesFirst(roots: readonly Procedure[]): Procedure[] {
  const order = new Set<Procedure>();
  const visit = (procedure: Procedure): void => {
    if (order.has(procedure)) return;
    forEachNode(procedure, ({ callee }) => callee && visit(callee));
    order.add(procedure);
  };
  roots.forEach(visit);
  return [...order];
}
