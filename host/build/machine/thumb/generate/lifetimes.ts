// When each value is needed, and what else goes on then. Every node and exit takes three moments: it reads its
// operands, it runs, and it writes its results.

import { type Block, type Exit, freshMark, isAccess, isConstant, isWord, type Node, type Procedure } from "../graph.ts";
import { FIRST_ON_STACK, type Signature, type Signatures, usualPositions } from "./convention.ts";
import { Life } from "./life.ts";
import { registersWanted } from "./operations.ts";

export const RUNS = 1;
export const WRITES = 2;
export const MOMENTS = 3;

export class Lifetimes {
  readonly lives = new Map<Node, Life>();
  /** By a block's index, the moment at which its parameters are written. There is one more for the end. */
  readonly starts: number[] = [];
  /** By moment, the set of registers that a call changes or takes its arguments in. */
  readonly reserved: Uint8Array;
  /** By moment, how many registers an instruction needs. */
  readonly pressure: Uint8Array;
  private readonly uses = new Map<Node, { home: Block; from: number; blocks: Block[]; moments: number[] }>();

  constructor(
    private readonly procedure: Procedure,
    private readonly signatures: Signatures,
  ) {
    let moment = 0;
    for (const { nodes } of procedure.blocks) {
      this.starts.push(moment);
      moment += 1 + MOMENTS * (nodes.length + 1);
    }
    this.starts.push(moment);
    this.reserved = new Uint8Array(moment);
    this.pressure = new Uint8Array(moment);
    for (const block of procedure.blocks) this.scan(block);
    const ends = new Int32Array(procedure.blocks.length);
    for (const value of this.uses.keys()) this.trace(value, ends);
    this.joinAcrossEdges();
  }

  /** The first moment of a block's node, or of its exit if the index is past them. */
  momentOf(block: Block, index: number): number {
    return this.starts[block.index]! + 1 + MOMENTS * index;
  }

  private define(value: Node, home: Block, from: number): Life {
    const life = new Life();
    life.values.push(value);
    this.lives.set(value, life);
    this.uses.set(value, { home, from, blocks: [], moments: [] });
    return life;
  }

  private use(value: Node, block: Block, moment: number): Life | undefined {
    if (isConstant(value)) return undefined;
    const { blocks, moments } = this.uses.get(value)!;
    blocks.push(block);
    moments.push(moment);
    return this.lives.get(value);
  }

  private scan(block: Block): void {
    const positions = block.index === 0 ? usualPositions(block.parameters.length) : [];
    for (const parameter of block.parameters) {
      hint(this.define(parameter, block, this.starts[block.index]!), positions[parameter.value]);
    }
    block.nodes.forEach((node, index) => {
      const moment = this.momentOf(block, index);
      const signature = this.signatures.of(node, block);
      if (signature) {
        this.scanCall(node.args, signature, block, moment);
        for (const result of node.results) {
          if (result.uses > 0) hint(this.define(result, block, moment + WRITES), signature.results[result.value]);
        }
        return;
      }
      this.scanOperands(node, block, moment);
      if (node.operation === "store" || node.operation === "setCatcher") return;
      const life = this.define(node, block, moment + WRITES);
      life.operandAt.push(moment + WRITES);
      life.weight++;
      this.pressure[moment + WRITES] = 1;
      if (!isAccess(node) && prefersSameRegister(node)) for (const arg of node.args) this.pair(node, arg);
    });

    const { exit } = block;
    const moment = this.momentOf(block, block.nodes.length);
    if (exit.helper) this.scanCall(exit.args, this.signatures.ofHelper(exit.helper, exit.args.length), block, moment);
    else if (exit.kind === "return") {
      usualPositions(exit.args.length).forEach((position, index) =>
        hint(this.use(exit.args[index]!, block, moment), position),
      );
    } else this.scanOperands(exit, block, moment);
    for (const { args } of exit.edges) for (const arg of args) this.use(arg, block, moment + WRITES);
  }

  private scanOperands(user: Node | Exit, block: Block, moment: number): void {
    this.pressure[moment] = registersWanted(user);
    user.args.forEach((arg, index) => {
      const life = user.args.indexOf(arg) === index ? this.use(arg, block, moment) : undefined;
      if (!life) return;
      life.operandAt.push(moment);
      life.weight++;
      this.pressure[moment]!++;
    });
  }

  private scanCall(args: readonly Node[], { parameters, clobbers }: Signature, block: Block, moment: number): void {
    this.reserved[moment + RUNS] = clobbers;
    parameters.forEach((position, index) => {
      const life = this.use(args[index]!, block, moment);
      hint(life, position);
      if (position >= FIRST_ON_STACK) return;
      this.reserved[moment + RUNS]! |= 1 << position;
      if (!(clobbers & (1 << position))) life?.keptIn.push(moment + RUNS, position);
    });
  }

  private pair(a: Node, b: Node): void {
    if (isConstant(b)) return;
    this.lives.get(a)!.partners.push(b);
    this.lives.get(b)!.partners.push(a);
  }

  /** Finds a value's stretches, by walking back from its uses. `ends` is space for the last moment in each block. */
  private trace(value: Node, ends: Int32Array): void {
    const { home, from, blocks, moments } = this.uses.get(value)!;
    const seen = freshMark();
    const visited = [home];
    home.mark = seen;
    ends[home.index] = from;
    const extend = (block: Block, moment: number): void => {
      if (block.mark !== seen) {
        block.mark = seen;
        visited.push(block);
        ends[block.index] = moment;
      } else if (moment > ends[block.index]!) ends[block.index] = moment;
    };
    blocks.forEach((block, index) => extend(block, moments[index]!));
    for (let index = 1; index < visited.length; index++) {
      for (const edge of visited[index]!.incoming) extend(edge.from, this.starts[edge.from.index + 1]! - 1);
    }
    const { stretches } = this.lives.get(value)!;
    for (const block of visited.length > 1 ? visited.sort((a, b) => a.index - b.index) : visited) {
      const first = block === home ? from : this.starts[block.index]!;
      if (stretches.at(-1) === first - 1) stretches.pop();
      else stretches.push(first);
      stretches.push(ends[block.index]!);
    }
  }

  private joinAcrossEdges(): void {
    for (const { parameters, incoming } of this.procedure.blocks) {
      for (const parameter of parameters) {
        for (const { args } of incoming) {
          const arg = args[parameter.value]!;
          const [life, other] = [this.lives.get(parameter)!, this.lives.get(arg)];
          if (!other) life.weight++;
          else if (life !== other && !this.join(life, other)) this.pair(parameter, arg);
        }
      }
    }
  }

  private join(life: Life, other: Life): boolean {
    const stretches = disjointUnion(life.stretches, other.stretches);
    if (!stretches) return false;
    life.stretches = stretches;
    life.operandAt = life.operandAt.concat(other.operandAt);
    life.partners = life.partners.concat(other.partners);
    life.keptIn = life.keptIn.concat(other.keptIn);
    life.weight += other.weight;
    other.hints.forEach((count, register) => (life.hints[register]! += count));
    for (const value of other.values) {
      life.values.push(value);
      this.lives.set(value, life);
    }
    return true;
  }
}

function hint(life: Life | undefined, position: number | undefined): void {
  if (!life || position === undefined) return;
  if (position < FIRST_ON_STACK) life.hints[position]!++;
  life.weight += position < FIRST_ON_STACK ? 0.3 : 1;
}

/** Whether an operation's instruction overwrites one of its operands. */
function prefersSameRegister({ operation, args }: Node): boolean {
  const right = args[1];
  if (operation === "+") return isConstant(right!) && Math.abs(right!.value) > 7;
  return operation !== "-" && !!right && !(isWord(right) && /[<>]/.test(operation));
}

function disjointUnion(a: readonly number[], b: readonly number[]): number[] | undefined {
  const union: number[] = [];
  for (let inA = 0, inB = 0; inA < a.length || inB < b.length;) {
    const isA = inB === b.length || (inA < a.length && a[inA]! < b[inB]!);
    const first = isA ? a[inA++]! : b[inB++]!;
    if (union.length > 0 && first <= union[union.length - 1]!) return undefined;
    union.push(first, isA ? a[inA++]! : b[inB++]!);
  }
  return union;
}
