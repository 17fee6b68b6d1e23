// Shortens the paths between blocks.

import {
  Block,
  type Edge,
  findDominators,
  forEachArgs,
  type Node,
  type Procedure,
  resolved,
  sameNodes,
  survey,
} from "../graph.ts";
import { edgeTaken } from "./conditions.ts";
import { Definitions } from "./definitions.ts";

/** So that a loop of empty blocks is not followed for ever. */
const MOST_HOPS = 16;

/** Appends each block to the one before it, if that is the only way in and leads nowhere else. */
export function mergeBlocks(procedure: Procedure): void {
  const merged = new Set<Block>();
  for (const block of procedure.blocks) {
    if (merged.has(block)) continue;
    while (block.exit.kind === "jump") {
      const { to, args } = block.exit.edges[0]!;
      if (to.incoming.length > 1) break;
      for (const parameter of to.parameters) parameter.replacement = args[parameter.value];
      for (const node of to.nodes) block.nodes.push(node);
      block.takeExit(to.exit);
      merged.add(to);
    }
  }
  if (merged.size === 0) return;
  procedure.blocks = procedure.blocks.filter((block) => !merged.has(block));
  procedure.blocks.forEach((block, index) => (block.index = index));
}

/** Whether anything but a block's own exit uses its parameters. */
function parametersEscape(block: Block): boolean {
  if (block.parameters.length === 0) return false;
  let uses = block.parameters.reduce((sum, parameter) => sum + parameter.uses, 0);
  forEachArgs(block, (args) => {
    for (const arg of args) if (arg.operation === "parameter" && arg.block === block) uses--;
  });
  return uses > 0;
}

const substituted = (args: readonly Node[], block: Block, values: readonly Node[]): Node[] =>
  args.map((arg) => (arg.operation === "parameter" && arg.block === block ? values[arg.value]! : arg));

/**
 * Leads each edge past the empty blocks whose exits it decides, and says whether anything changed. Uses must have been
 * counted, and dominators found.
 */
export function threadJumps(procedure: Procedure): boolean {
  const empty = new Map<Block, { escapes: boolean }>();
  for (const block of procedure.blocks) {
    if (block.nodes.length === 0 && block.exit.edges.length > 0) empty.set(block, { escapes: parametersEscape(block) });
  }
  // Edges are all decided before any is moved, because what is known on one depends on where the others lead.
  const moves: { edge: Edge; to: Block; args: Node[] }[] = [];
  const copies = new Map<Block, Block[]>();
  for (const block of procedure.blocks) {
    for (const edge of block.exit.edges) {
      let { to, args } = edge;
      for (let hops = 0; hops < MOST_HOPS && empty.has(to); hops++) {
        const { escapes } = empty.get(to)!;
        if (escapes && to.exit.kind === "jump") break;
        const taken = edgeTaken(to.exit, substituted(to.exit.args, to, args), block, edge);
        if (!taken || taken.to === to) break;
        if (escapes) {
          const copy = new Block();
          const parameters = to.parameters.map(() => copy.addParameter());
          copy.jumpTo(taken.to, substituted(taken.args, to, parameters));
          if (!copies.has(to)) copies.set(to, []);
          copies.get(to)!.push(copy);
          to = copy;
        } else [to, args] = [taken.to, substituted(taken.args, to, args)];
      }
      if (to !== edge.to) moves.push({ edge, to, args });
    }
  }
  for (const { edge, to, args } of moves) Object.assign(edge, { to, args });

  let changed = moves.length > 0;
  if (copies.size > 0) reconnectParameters(procedure, copies);
  for (const block of procedure.blocks) if (mergeEdges(block)) changed = true;
  return changed;
}

/** Gives each use of a copied block's parameters the value from whichever copy was passed through. */
function reconnectParameters(procedure: Procedure, copies: ReadonlyMap<Block, Block[]>): void {
  survey(procedure);
  findDominators(procedure);
  const reached = new Set(procedure.blocks);
  const variables = new Map<Node, Definitions>();
  for (const [original, others] of copies) {
    for (const parameter of original.parameters) {
      const variable = new Definitions();
      for (const block of [original, ...others]) {
        if (reached.has(block)) variable.assign(block, block.parameters[parameter.value]!);
      }
      variables.set(parameter, variable);
    }
  }
  const uses: { args: Node[]; index: number; block: Block }[] = [];
  for (const block of procedure.blocks) {
    forEachArgs(block, (args) => {
      for (let index = 0; index < args.length; index++) {
        if (variables.has(args[index]!) && args[index]!.block !== block) uses.push({ args, index, block });
      }
    });
  }
  for (const { args, index, block } of uses) args[index] = variables.get(args[index]!)!.atStartOf(block);
}

const isImpossible = ({ to }: Edge): boolean => to.nodes.length === 0 && to.exit.kind === "unreachable";

/** Drops the edges of a branch or switch that cannot be taken, and makes one of those that do the same. */
function mergeEdges(block: Block): boolean {
  const { exit } = block;
  if (exit.kind !== "branch" && exit.kind !== "switch") return false;
  const edges: Edge[] = [];
  const keys: number[][] = [];
  exit.edges.forEach((edge, index) => {
    if (isImpossible(edge)) return;
    let at = edges.findIndex(
      ({ to, args }) => to === edge.to && sameNodes(args.map(resolved), edge.args.map(resolved)),
    );
    if (at < 0) at = edges.push(edge) - 1;
    (keys[at] ??= []).push(...(exit.keys?.[index] ?? []));
  });
  if (edges.length === exit.edges.length && edges.length > 1) return false;
  const only = edges[0] ?? exit.edges[0]!;
  if (edges.length > 1) Object.assign(exit, { edges, keys });
  else block.jumpTo(only.to, only.args);
  return true;
}
