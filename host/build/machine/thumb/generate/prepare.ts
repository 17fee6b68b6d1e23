// The last changes to a procedure's graph, which fit it to the machine.

import {
  addressNode,
  Block,
  Edge,
  ELEMENT_BYTES,
  EQUAL,
  Exit,
  forEachArgs,
  GREATER,
  isAccess,
  isWord,
  LESS,
  Node,
  ORDERED,
  type Procedure,
  survey,
  wordNode,
} from "../graph.ts";
import type { HelperName } from "../library/index.ts";
import { removeDeadCode } from "../optimise/dead.ts";
import { doubleAt, halvesOf, isPowerOfTwo } from "../optimise/fold.ts";
import type { DataUse } from "../optimise/memory.ts";
import { ANCHORS, type Places } from "../places.ts";
import { isGuarded } from "./convention.ts";
import { sinkLoads } from "./sink.ts";

export function prepare(procedure: Procedure, places: Places, use: DataUse): void {
  for (const block of procedure.blocks) if (block.exit.kind === "switch") lowerSwitch(block);
  survey(procedure);
  // This counts uses afresh, of which the comparisons have added some.
  removeDeadCode(procedure);
  keepCatcher(procedure);
  sinkLoads(procedure, use);
  for (const block of procedure.blocks) {
    forEachArgs(block, (args) => {
      for (let index = 0; index < args.length; index++) {
        const { data, value } = args[index]!;
        if (data) args[index] = places.addressOf(data, value);
      }
    });
    for (const node of block.nodes) {
      if (isAccess(node)) chooseBase(node);
      else if (node.helper) shortenOperand(node);
    }
    if (block.exit.kind === "branch") chooseComparison(block.exit);
  }
  removeDeadCode(procedure);
}

/** The key of a table's first entry. It takes an instruction to subtract, which a few unused entries are not worth. */
export function tableStart(keys: readonly (readonly number[])[]): number {
  const least = Math.min(...keys.flat(), 0xff);
  return least > 2 ? least : 0;
}

/** A switch becomes comparisons, unless a table is smaller. */
function lowerSwitch(block: Block): void {
  const { args, edges, keys, owner } = block.exit;
  const cases = edges
    .map((edge, index) => ({ edge, keys: keys![index]! }))
    .sort((a, b) => a.keys.length - b.keys.length);
  const last = cases.pop()!.edge;
  const tests = cases.flatMap(({ edge, keys }) => keys.map((key) => ({ edge, key })));
  if (4 * tests.length > 10 + Math.max(...keys!.flat()) - tableStart(keys!)) return;
  let at = block;
  for (const { edge, key } of tests) {
    const next = new Block();
    const yes = new Edge(at, edge.to, [...edge.args]);
    const no = key === tests.at(-1)!.key ? new Edge(at, last.to, last.args) : new Edge(at, next);
    at.exit = Object.assign(new Exit("branch", [args[0]!, wordNode(key)], [yes, no]), { outcomes: EQUAL, owner });
    at = next;
  }
}

/** A guarded call changes the catcher, so it is put back before anything else can throw, and before a return. */
function keepCatcher({ start, blocks, isRoot, throws }: Procedure): void {
  const afterGuards = new Set<Block>();
  for (const { exit } of blocks) if (exit.kind === "guard") for (const { to } of exit.edges) afterGuards.add(to);
  if (afterGuards.size === 0 || (isRoot && !throws)) return;
  const outer = new Node("getCatcher");
  start.nodes.unshift(outer);
  for (const block of afterGuards) {
    const { nodes, exit } = block;
    let index = nodes.findIndex((node) => node.callee?.throws && !isGuarded(node, block));
    if (index < 0 && (exit.kind === "throw" || (exit.kind === "return" && !isRoot))) index = nodes.length;
    if (index >= 0) nodes.splice(index, 0, new Node("setCatcher", [outer]));
    else for (const { to } of exit.edges) afterGuards.add(to);
  }
}

/** Whether an instruction can hold the offset of an access. */
export function offsetFits(access: Node, offset: number): boolean {
  const size = ELEMENT_BYTES[access.element];
  return offset >= 0 && offset < 32 * size && offset % size === 0;
}

/** A constant address is held whole in the base. An element of an array that is near an anchor is reached from that. */
function chooseBase(access: Node): void {
  const base = access.args[0]!;
  if (base.data) {
    access.args[0] = addressNode(base.data, base.value + access.value);
    access.value = 0;
    return;
  }
  if (base.operation !== "+" || base.uses > 1) return;
  const [index, array] = base.args as [Node, Node];
  const offset = array.value + access.value;
  const anchor = ANCHORS.find(
    ({ address }) => address.data === array.data && offsetFits(access, offset - address.value),
  );
  // An index can be added to r7 by the access itself.
  if (anchor && offset !== 0) {
    base.args = [index, anchor.address];
    access.value = offset - anchor.address.value;
  } else if (array.data || access.value === 0) {
    access.args = [array.data ? addressNode(array.data, offset) : array, ...access.args.slice(1), index];
    access.value = 0;
  }
}

/** What is added to the base of an access, if that is a value. */
export const indexOf = ({ operation, args }: Node): Node | undefined => args[operation === "load" ? 1 : 2];

function shortenOperand(node: Node): void {
  if (node.args[2] !== wordNode(0) || node.helper === "remainder") return;
  const subtracted = node.helper === "subtract" ? doubleAt(node.args, 2) : undefined;
  node.helper = `${subtracted === undefined ? node.helper! : "add"}Short` as HelperName;
  node.args = [node.args[0]!, node.args[1]!, subtracted === undefined ? node.args[3]! : halvesOf(-subtracted)[1]!];
}

/** To find whether any of a word's low bits are set, it is enough to shift the others out. */
function shiftOutRest(tested: Node): void {
  const mask = tested.operation === "&" && tested.uses === 1 ? tested.args[1]! : undefined;
  if (!mask || !isWord(mask) || mask.value <= 0 || !isPowerOfTwo(mask.value + 1)) return;
  Object.assign(tested, { operation: "<<", args: [tested.args[0]!, wordNode(Math.clz32(mask.value))] });
}

function chooseComparison(exit: Exit): void {
  const [low, high, otherLow, otherHigh] = exit.args as [Node, Node, Node, Node];
  if (exit.domain !== "double") {
    if (high === wordNode(0) && (exit.outcomes === EQUAL || exit.outcomes === (LESS | GREATER))) shiftOutRest(low);
    // Against 0, a comparison can often be left out. Against -1 or 256 it takes one more instruction.
    if (exit.domain === "unsigned" || !isWord(high)) return;
    const splitsAbove = exit.outcomes === GREATER || exit.outcomes === (LESS | EQUAL);
    const splitsBelow = exit.outcomes === LESS || exit.outcomes === (GREATER | EQUAL);
    if ((high.value === -1 && splitsAbove) || (high.value === 256 && splitsBelow)) {
      exit.args = [low, wordNode(high.value === -1 ? 0 : 255)];
      exit.outcomes = (exit.outcomes ^ EQUAL) & ORDERED;
    }
    return;
  }
  const choose = (helper: HelperName, ...args: Node[]): unknown => Object.assign(exit, { helper, args });
  if (doubleAt(exit.args, 2) === 0) choose("compareWithZero", low, high);
  else if (low === otherLow && high === otherHigh) choose("compareWithItself", low, high);
  else if (otherLow === wordNode(0)) choose("compareShort", low, high, otherHigh);
  else choose("compare", ...exit.args);
}
