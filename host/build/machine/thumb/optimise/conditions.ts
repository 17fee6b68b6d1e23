// What the branches on the way to a place say about the branch that is there.

import {
  type Block,
  type Edge,
  EQUAL,
  type Exit,
  GREATER,
  isConstant,
  isWord,
  LESS,
  mirrored,
  type Node,
  ORDERED,
  sameNodes,
  UNORDERED,
  UNSET,
  wordNode,
} from "../graph.ts";
import { doubleAt, INT_MAX, INT_MIN, integerAt, makerAt, rangeOf } from "./fold.ts";

/** How many dominators are asked. */
const DEPTH = 12;

const outcomeOf = (a: number, b: number): number => (a < b ? LESS : a > b ? GREATER : a === b ? EQUAL : UNORDERED);

const isEquality = (outcomes: number): boolean => mirrored(outcomes) === outcomes;

export function exchangeOperands(exit: Exit): void {
  const half = exit.args.length / 2;
  exit.args = [...exit.args.slice(half), ...exit.args.slice(0, half)];
  exit.outcomes = mirrored(exit.outcomes);
}

/** Puts a constant on the right, and compares words in place of doubles that were made from words. */
export function normaliseBranch(exit: Exit): void {
  if (isConstant(exit.args[0]!) && (exit.domain !== "double" || isConstant(exit.args[1]!))) {
    if (!isConstant(exit.args.at(-1)!)) exchangeOperands(exit);
  }
  if (exit.domain !== "double") return;
  const left = integerAt(exit.args, 0);
  if (!left) return;
  let right = integerAt(exit.args, 2);
  let outcomes = exit.outcomes & ORDERED;
  const limit = doubleAt(exit.args, 2);
  if (!right && limit !== undefined && limit > INT_MIN && limit < INT_MAX) {
    right = wordNode(Math.floor(limit));
    outcomes = (outcomes & GREATER) | (outcomes & LESS ? LESS | EQUAL : 0);
  }
  if (!right) return;
  exit.args = [left, right];
  exit.domain = "signed";
  exit.outcomes = outcomes;
}

/** The outcomes that a branch's comparison can have had, given that it took an edge. */
function outcomesOn(edge: Edge): number {
  const { exit } = edge.from;
  return edge === exit.edges[0] ? exit.outcomes : ~exit.outcomes & (exit.domain === "double" ? 15 : ORDERED);
}

const onlyEdgeInto = (block: Block): Edge | undefined => (block.incoming.length === 1 ? block.incoming[0] : undefined);

/** The nearest edges of branches and switches that must have been taken to reach a block, or to pass along an edge. */
function edgesTaken(block: Block, last: Edge | undefined): Edge[] {
  const edges = last ? [last] : [];
  let at: Block | undefined = block;
  for (let depth = 0; at && depth < DEPTH; depth++, at = at.dominator) {
    const edge = onlyEdgeInto(at);
    if (edge?.to === at && edge.from.exit.args.length > 0 && edge.from.exit.edges.includes(edge)) edges.push(edge);
  }
  return edges;
}

/** The outcomes that comparing a word with a constant can have. */
function againstConstant(left: Node, right: number, isUnsigned: boolean, taken: readonly Edge[]): number {
  let [least, most] = rangeOf(left);
  let possible = ORDERED;
  for (const edge of taken) {
    const { kind, args, domain, keys, edges } = edge.from.exit;
    if (args[0] !== left || domain === "double") continue;
    if (kind === "switch") {
      const own = keys![edges.indexOf(edge)]!;
      least = Math.max(least, Math.min(...own));
      most = Math.min(most, Math.max(...own));
    } else if (isWord(args[1]!)) {
      const limit = args[1]!.value;
      const outcomes = outcomesOn(edge);
      if (domain === "unsigned") {
        if (outcomes & GREATER || limit < 0) continue;
        least = Math.max(least, 0);
      }
      if (!(outcomes & LESS)) least = Math.max(least, outcomes & EQUAL ? limit : limit + 1);
      if (!(outcomes & GREATER)) most = Math.min(most, outcomes & EQUAL ? limit : limit - 1);
      if (limit === right && !(outcomes & EQUAL)) possible &= ~EQUAL;
    }
  }
  if (isUnsigned && least === most) return outcomeOf(least >>> 0, right >>> 0);
  if (isUnsigned && (least < 0 || right < 0)) return right === 0 ? possible & ~LESS : possible;
  return (
    possible &
    ((least < right ? LESS : 0) | (least <= right && right <= most ? EQUAL : 0) | (most > right ? GREATER : 0))
  );
}

function ofDoubles(args: readonly Node[]): number {
  const [left, right] = [doubleAt(args, 0), doubleAt(args, 2)];
  if (left !== undefined && right !== undefined) return outcomeOf(left, right);
  if (Number.isNaN(left) || Number.isNaN(right)) return UNORDERED;
  if (args[0] === args[2] && args[1] === args[3]) return EQUAL | UNORDERED;
  if (right !== undefined && makerAt(args, 0)?.helper === "fromInt32") {
    return right > INT_MAX ? LESS : right < INT_MIN ? GREATER : ORDERED;
  }
  return UNORDERED | EQUAL | (right === Infinity ? 0 : GREATER) | (right === -Infinity ? 0 : LESS);
}

function ofWords(exit: Exit, left: Node, right: Node, taken: readonly Edge[]): number {
  if (left === right) return EQUAL;
  if (left.data && left.data === right.data) return outcomeOf(left.value, right.value);
  if (isEquality(exit.outcomes) && isInside(left) && (isInside(right) || right === wordNode(0))) return LESS | GREATER;
  return isWord(right) ? againstConstant(left, right.value, exit.domain === "unsigned", taken) : ORDERED;
}

const isInside = ({ data, value }: Node): boolean => data !== undefined && value >= 0 && value < data.size;

/**
 * The edge that an exit is sure to take, if it has these operands and comes straight after the nodes of a block, or
 * after an edge that leaves that block.
 */
export function edgeTaken(exit: Exit, args: readonly Node[], block: Block, edge?: Edge): Edge | undefined {
  if (exit.kind === "jump") return exit.edges[0];
  if (exit.kind !== "branch" && exit.kind !== "switch") return undefined;
  if (args.includes(UNSET)) return exit.edges[0];
  const taken = edgesTaken(block, block.exit.args.length > 0 ? edge : undefined);
  const left = args[0]!;
  if (exit.kind === "switch") {
    const possible = exit.edges.filter((_, index) =>
      exit.keys![index]!.some((key) => againstConstant(left, key, false, taken) & EQUAL),
    );
    return possible.length > 1 ? undefined : (possible[0] ?? exit.edges[0]);
  }
  let possible = exit.domain === "double" ? ofDoubles(args) : ofWords(exit, left, args[1]!, taken);
  for (const earlier of taken) {
    const other = earlier.from.exit;
    if (other.domain === exit.domain && sameNodes(other.args, args)) possible &= outcomesOn(earlier);
  }
  return (possible & ~exit.outcomes) === 0
    ? exit.edges[0]
    : (possible & exit.outcomes) === 0
      ? exit.edges[1]
      : undefined;
}
