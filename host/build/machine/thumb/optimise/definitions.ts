import { type Block, dominates, type Node, UNSET } from "../graph.ts";

/**
 * A variable that is assigned in several blocks. Reading it adds parameters to the blocks where its values meet,
 * and those that turn out to be needless are removed later. The graph must be complete, with its dominators found.
 */
export class Definitions {
  private readonly assigned = new Map<Block, Node>();
  private atStarts: Map<Block, Node> | undefined;

  /** Gives the value that it has at the end of a block. */
  assign(block: Block, value: Node): void {
    this.assigned.set(block, value);
  }

  assignedIn(block: Block): Node | undefined {
    return this.assigned.get(block);
  }

  atStartOf(block: Block): Node {
    if (this.assigned.size === 1) {
      for (const [only, value] of this.assigned) if (only !== block && dominates(only, block)) return value;
    }
    const joins: Block[] = [];
    const value = this.search(block, joins);
    for (const join of joins) {
      for (const edge of join.incoming) edge.args.push(this.assigned.get(edge.from) ?? this.search(edge.from, joins));
    }
    return value;
  }

  private search(block: Block, joins: Block[]): Node {
    const atStarts = (this.atStarts ??= new Map<Block, Node>());
    let value = atStarts.get(block);
    for (let at = block; !value;) {
      if (at.incoming.length === 0) value = UNSET;
      else if (at.incoming.length === 1) {
        at = at.incoming[0]!.from;
        value = this.assigned.get(at) ?? atStarts.get(at);
      } else {
        atStarts.set(at, (value = at.addParameter()));
        joins.push(at);
      }
    }
    atStarts.set(block, value);
    return value;
  }
}
