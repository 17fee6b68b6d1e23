// One pass over a procedure that folds constants, reuses values that are at hand, and decides branches.

import {
  type Block,
  dominates,
  Exit,
  isAccess,
  isLoopHead,
  Node,
  type Procedure,
  resolveAll,
  resolved,
  sameNodes,
  UNSET,
} from "../graph.ts";
import { edgeTaken, normaliseBranch } from "./conditions.ts";
import { type Build, foldHelper, foldOperator, isOperator } from "./fold.ts";
import { type DataUse, initialValue, normaliseAccess, Remembered } from "./memory.ts";

/** Says whether it changed any exit. */
export function simplifyValues(procedure: Procedure, use: DataUse): boolean {
  const computed = new Map<number, Node[]>();
  const memories: Remembered[] = [];
  let block: Block;
  let memory: Remembered;
  let owner: string | undefined;
  let changed = false;

  /** An equal node that is sure to have run already. Failing that, this one is noted for later. */
  function earlier(node: Node): Node | undefined {
    let hash = 0;
    for (const arg of node.args) hash = (hash * 1021 + arg.id) & 0xfffffff;
    const alike = computed.get(hash);
    const found = alike?.findLast(
      (other) =>
        other.operation === node.operation &&
        other.helper === node.helper &&
        dominates(other.block!, block) &&
        sameNodes(other.args, node.args),
    );
    if (!alike) computed.set(hash, [node]);
    else if (!found) alike.push(node);
    return found;
  }

  const build: Build = (operator, left, right) => {
    const node = new Node(operator, [left, right]);
    node.owner = owner;
    visit(node);
    return resolved(node);
  };

  /** Says whether the node is still needed. */
  function simplify(node: Node): boolean {
    if (isAccess(node)) {
      normaliseAccess(node);
      if (node.operation === "load") node.replacement = initialValue(node, use) ?? memory.valueAt(node);
      else if (isNeedless(node)) return false;
      if (!node.replacement) memory.note(node, use);
    } else if (isOperator(node.operation)) node.replacement = foldOperator(node, build) ?? earlier(node);
    else if (node.helper) {
      const results = foldHelper(node, build) ?? earlier(node)?.results;
      node.results.forEach((result, index) => (result.replacement = results?.[index]));
      if (results) return false;
      memory.passCall(false);
    } else memory.passCall(node.callee?.writes ?? true);
    return !node.replacement;
  }

  function isNeedless(store: Node): boolean {
    const { data } = store.args[0]!;
    return (data && !use.isRead(data)) || store.args[1] === UNSET || memory.valueAt(store) === store.args[1];
  }

  function visit(node: Node): void {
    resolveAll(node.args);
    node.block = block;
    owner = node.owner;
    if (simplify(node)) block.nodes.push(node);
  }

  for (block of procedure.blocks) {
    memory = Remembered.common(isLoopHead(block) ? [] : block.incoming.map(({ from }) => memories[from.index]!));
    memories.push(memory);
    const { nodes } = block;
    block.nodes = [];
    for (const node of nodes) visit(node);
    if (simplifyExit(block)) changed = true;
  }
  return changed;
}

function simplifyExit(block: Block): boolean {
  const { exit, nodes } = block;
  resolveAll(exit.args);
  for (const edge of exit.edges) resolveAll(edge.args);
  const final = nodes.findIndex(({ callee }) => callee && !callee.returns);
  if (final >= 0 && (exit.kind !== "guard" || final < nodes.length - 1)) {
    nodes.length = final + 1;
    block.exit = new Exit("unreachable");
    return exit.edges.length > 0;
  }
  if (exit.kind === "jump") return false;
  if (exit.kind === "branch") normaliseBranch(exit);
  const isSafe = exit.kind === "guard" && !nodes.at(-1)!.callee!.throws;
  const taken = isSafe ? exit.edges[0] : edgeTaken(exit, exit.args, block);
  if (taken) block.jumpTo(taken.to, taken.args);
  return taken !== undefined;
}
