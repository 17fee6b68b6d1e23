// Moves each load down to where its value is first wanted, so that it need not be kept in the meantime.

import {
  type Block,
  findDominators,
  forEachArgs,
  commonDominator,
  dominates,
  type Node,
  type Procedure,
} from "../graph.ts";
import { type DataUse, mayOverlap } from "../optimise/memory.ts";

/** Beyond this, the oldest goes no further. */
const MOST_WAITING = 48;

export function sinkLoads(procedure: Procedure, use: DataUse): void {
  findDominators(procedure);
  /** For each load, the last block that comes before all its uses. */
  const latest = new Map<Node, Block>();
  for (const block of procedure.blocks) {
    forEachArgs(block, (args) => {
      for (const arg of args)
        if (arg.operation === "load") latest.set(arg, commonDominator(latest.get(arg) ?? block, block));
    });
  }

  const arriving = new Map<Block, Node[]>();
  for (const block of procedure.blocks) {
    const waiting = arriving.get(block) ?? [];
    const nodes: Node[] = [];
    const place = (load: Node): void => {
      const index = load.operation === "load" ? waiting.indexOf(load) : -1;
      if (index < 0) return;
      waiting.splice(index, 1);
      load.args.forEach(place);
      nodes.push(load);
    };
    for (const node of block.nodes) {
      if (node.operation === "load") {
        if (waiting.push(node) > MOST_WAITING) place(waiting[0]!);
        continue;
      }
      if (waiting.length > 0) {
        if (node.operation === "store") waiting.filter((load) => mayOverlap(load, node, use)).forEach(place);
        else if (node.operation === "callOut" || node.callee) {
          if (node.callee?.writes !== false || block.exit.kind === "guard") [...waiting].forEach(place);
        }
        node.args.forEach(place);
      }
      nodes.push(node);
    }

    const onward = (load: Node): Block | undefined =>
      block.exit.edges.find(({ to }) => to.incoming.length === 1 && dominates(to, latest.get(load)!))?.to;
    block.exit.args.forEach(place);
    waiting.filter((load) => !latest.has(load) || !onward(load)).forEach(place);
    for (const load of waiting) arriving.set(onward(load)!, [...(arriving.get(onward(load)!) ?? []), load]);
    block.nodes = nodes;
  }
}
