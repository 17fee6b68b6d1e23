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
          waiting.filter((load) => block.exit.kind === "guard" || mayChange(node, load, use)).forEach(place);
        }
        node.args.forEach(place);
      }
      nodes.push(node);
    }

    const next = directlyAfter(block);
    const onward = (load: Node): Block | undefined => next.find((to) => dominates(to, latest.get(load)!));
    block.exit.args.forEach(place);
    waiting.filter((load) => !latest.has(load) || !onward(load)).forEach(place);
    for (const load of waiting) arriving.set(onward(load)!, [...(arriving.get(onward(load)!) ?? []), load]);
    block.nodes = nodes;
  }
}

function mayChange({ callee }: Node, load: Node, use: DataUse): boolean {
  if (callee?.writes === false) return false;
  const { data } = load.args[0]!;
  return !data || !use.isPrivate(data) || !callee?.changes || callee.changes.has(data);
}

/** The blocks that can be reached only from this one, with nothing done on the way. */
function directlyAfter(block: Block): Block[] {
  const successors = ({ exit }: Block): Block[] => exit.edges.map(({ to }) => to);
  const own = successors(block).filter(({ incoming }) => incoming.length === 1);
  const ways = [block, ...own.filter(({ nodes }) => nodes.length === 0)];
  const joins = ways
    .flatMap(successors)
    .filter((to) => to !== block && to.incoming.every(({ from }) => ways.includes(from)));
  return [...joins.filter((to) => !own.includes(to)), ...own];
}
