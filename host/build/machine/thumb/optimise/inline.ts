// Puts a procedure's body in place of a call, where that makes the program smaller.

import {
  Block,
  Edge,
  Exit,
  forEachArgs,
  forEachNode,
  isConstant,
  Node,
  type Procedure,
  survey,
  withResults,
} from "../graph.ts";

// Rough sizes, in instructions.
const CALL = 2;
const FRAME = 2;
const GUARD = 3;

/** Roughly how many instructions a procedure's body takes. */
function sizeOf(procedure: Procedure): number {
  let size = 0;
  for (const { nodes, exit } of procedure.blocks) {
    for (const { results, args, operation } of nodes) {
      const isCall = results.length > 0 || operation === "call";
      size += isCall ? CALL + args.length * 0.7 : 1 + (args.some(isConstant) ? 0.5 : 0);
    }
    if (exit.kind === "return") size += procedure.blocks.length > 1 ? 1 + exit.args.length : 0;
    else size += exit.args.length + exit.edges.length / 2 + (exit.edges.length === 0 ? CALL : 0);
  }
  return size;
}

function throwingCalls(procedure: Procedure): number {
  let count = 0;
  forEachNode(procedure, ({ callee }) => (count += callee?.throws ? 1 : 0));
  return count;
}

/** Procedures come callees first. It gives those that changed. */
export function inlineCalls(procedures: readonly Procedure[], sites: ReadonlyMap<Procedure, Node[]>): Set<Procedure> {
  const changed = new Set<Procedure>();
  const small = new Set<Procedure>();
  for (const procedure of procedures) {
    for (const original of procedure.blocks) {
      // From the last call to the first, so that each split moves only the nodes up to the one before.
      for (let index = original.nodes.length - 1; index >= 0; index--) {
        const { callee } = original.nodes[index]!;
        if (!callee || callee.isRoot) continue;
        const isOnly = sites.get(callee)!.length === 1;
        if (!isOnly && !small.has(callee)) continue;
        const isGuarded = original.exit.kind === "guard" && index === original.nodes.length - 1;
        if (isGuarded && (throwingCalls(callee) - 1) * GUARD > (isOnly ? CALL + FRAME : 0)) continue;
        splice(original, index, isOnly ? callee.blocks : copyOf(callee), isGuarded);
        changed.add(procedure);
      }
    }
    if (changed.has(procedure)) survey(procedure);
    const calls = sites.get(procedure)?.length ?? 0;
    const perCall = CALL + (procedure.start.parameters.length + procedure.resultCount) * 0.6;
    if (calls > 1 && (calls - 1) * sizeOf(procedure) <= calls * perCall + 1) small.add(procedure);
  }
  return changed;
}

function copyOf({ blocks }: Procedure): Block[] {
  const values = new Map<Node, Node>();
  const copies = blocks.map(() => new Block());
  for (const block of blocks) {
    const copy = copies[block.index]!;
    for (const parameter of block.parameters) values.set(parameter, copy.addParameter());
    copy.nodes = block.nodes.map((node) => {
      const twin = withResults(new Node(node.operation, [...node.args]), node.results.length);
      const { value, element, callee, helper, owner } = node;
      values.set(node, Object.assign(twin, { value, element, callee, helper, owner }));
      node.results.forEach((result, index) => values.set(result, twin.results[index]!));
      return twin;
    });
    const edges = block.exit.edges.map(({ to, args }) => new Edge(copy, copies[to.index]!, [...args]));
    copy.exit = Object.assign(new Exit(block.exit.kind), block.exit, { args: [...block.exit.args], edges });
  }
  const copyOfValue = (node: Node): Node =>
    node.replacement ? copyOfValue(node.replacement) : (values.get(node) ?? node);
  for (const copy of copies)
    forEachArgs(copy, (args) => args.forEach((arg, index) => (args[index] = copyOfValue(arg))));
  return copies;
}

function splice(block: Block, index: number, body: readonly Block[], isGuarded: boolean): void {
  const rest = new Block();
  rest.nodes = block.nodes.splice(index + 1);
  const call = block.nodes.pop()!;
  for (const result of call.results) result.replacement = rest.addParameter();
  const [onReturn, onThrow] = block.exit.edges;
  if (isGuarded) rest.jumpTo(onReturn!.to, onReturn!.args);
  else rest.takeExit(block.exit);
  block.jumpTo(body[0]!, call.args);

  for (const part of body) {
    for (const node of part.nodes) node.owner ??= call.owner;
    part.exit.owner ??= call.owner;
    if (part.exit.kind === "return") part.jumpTo(rest, part.exit.args);
    if (isGuarded) catchThrows(part, onThrow!);
  }
}

/** Sends what a block throws along an edge like the given one. */
function catchThrows(block: Block, { to, args }: Edge): void {
  if (block.exit.kind === "throw") block.jumpTo(to, [...args]);
  for (let index = block.nodes.length - (block.exit.kind === "guard" ? 2 : 1); index >= 0; index--) {
    const { callee, owner } = block.nodes[index]!;
    if (!callee?.throws) continue;
    const rest = new Block();
    rest.nodes = block.nodes.splice(index + 1);
    rest.takeExit(block.exit);
    block.exit = new Exit("guard", [], [new Edge(block, rest), new Edge(block, to, [...args])]);
    block.exit.owner = owner;
  }
}
