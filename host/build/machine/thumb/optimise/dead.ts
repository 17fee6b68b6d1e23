// Removes the nodes and parameters that make no difference.

import { freshMark, keepParameters, type Node, type Procedure, resolved } from "../graph.ts";

const hasEffect = ({ operation, callee }: Node): boolean =>
  callee ? !callee.isPure : operation === "store" || operation === "callOut" || operation === "setCatcher";

/** It also counts the uses of what is left, and leaves no operand that has a replacement. */
export function removeDeadCode(procedure: Procedure): void {
  const live = freshMark();
  const waiting: Node[] = [];
  const keep = (node: Node): void => {
    if (node.mark === live) return;
    node.mark = live;
    node.uses = 0;
    waiting.push(node);
  };
  const use = (args: Node[], index: number): void => {
    const node = (args[index] = resolved(args[index]!));
    keep(node);
    node.uses++;
  };
  const useAll = (args: Node[]): void => {
    for (let index = 0; index < args.length; index++) use(args, index);
  };

  procedure.start.parameters.forEach(keep);
  for (const { nodes, exit } of procedure.blocks) {
    for (const node of nodes) if (hasEffect(node)) keep(node);
    if (exit.kind === "guard") keep(nodes.at(-1)!);
    useAll(exit.args);
  }
  for (let node; (node = waiting.pop());) {
    if (node.source) keep(node.source);
    else if (node.operation === "parameter") for (const edge of node.block!.incoming) use(edge.args, node.value);
    else useAll(node.args);
  }

  const isLive = (node: Node): boolean => node.mark === live;
  for (const block of procedure.blocks) {
    if (!block.nodes.every(isLive)) block.nodes = block.nodes.filter(isLive);
    for (const node of block.nodes) for (const result of node.results) if (!isLive(result)) result.uses = 0;
    keepParameters(block, isLive);
  }
}

/** Replaces each parameter that can only be given one value, by assuming so of all until it is disproved. */
export function removeRedundantParameters(procedure: Procedure): void {
  const blocks = procedure.blocks.filter((block) => block.parameters.length > 0 && block !== procedure.start);
  const values = new Map<Node, Node | undefined>();
  for (const block of blocks) for (const parameter of block.parameters) values.set(parameter, undefined);
  for (let again = true; again;) {
    again = false;
    for (const { parameters, incoming } of blocks) {
      for (const parameter of parameters) {
        const assumed = values.get(parameter);
        if (assumed === parameter) continue;
        let only: Node | undefined;
        for (const edge of incoming) {
          const arg = resolved(edge.args[parameter.value]!);
          const value = values.has(arg) ? values.get(arg) : arg;
          if (value && arg !== parameter) only = !only || only === value ? value : parameter;
        }
        if (only !== assumed) again = true;
        values.set(parameter, only);
      }
    }
  }
  for (const [parameter, value] of values) if (value !== parameter) parameter.replacement = value;
  for (const block of blocks) keepParameters(block, (parameter) => !parameter.replacement);
}
