// Where data lies. An instruction reaches only 128 bytes from a register, so what is used most for its size goes first.

import type { Data } from "../ir.ts";
import { addressNode, forEachArgs, isAccess, type Node, type Procedure } from "./graph.ts";
import { R7 } from "./instructions.ts";

/** Once data has its place, every address is an offset in one of these two. */
export const BLOCK: Data = { name: "block", size: 0 };
export const CONSTANTS: Data = { name: "constants", size: 0, isConstant: true };

/** A register that holds the same address all through the program. */
export interface Anchor {
  readonly register: number;
  readonly address: Node;
}

export const ANCHORS: readonly Anchor[] = [
  { register: R7, address: addressNode(BLOCK, 0) },
  { register: 8, address: addressNode(BLOCK, 128) },
  { register: 9, address: addressNode(BLOCK, 256) },
  { register: 10, address: addressNode(BLOCK, 512) },
];

export const alignedSize = (size: number): number => (size + 3) & ~3;

export class Places {
  readonly inBlock = new Map<Data, number>();
  readonly inConstants = new Map<Data, number>();
  blockBytes = 0;
  constantBytes = 0;

  /** Places the data that the procedures reach, and some more. */
  constructor(procedures: readonly Procedure[], more: readonly Data[]) {
    const uses = new Map<Data, number>(more.map((data) => [data, 0]));
    const count = (args: Node[], user?: Node): void => {
      for (const { data } of args) if (data) uses.set(data, (uses.get(data) ?? 0) + (user && isAccess(user) ? 1 : 0.5));
    };
    for (const { blocks } of procedures) for (const block of blocks) forEachArgs(block, count);
    for (const [data] of uses) {
      for (const { to } of data.pointers ?? []) uses.set(to.of, uses.get(to.of) ?? 0);
    }
    // Data of no size is thus at the very start, which board/machine/memory/text.ts makes use of.
    const worth = (data: Data): number => (data.size > 0 ? uses.get(data)! / (data.size + 1) : Infinity);
    const isBlank = (data: Data): number => (data.pointers?.length || data.initial?.some(Boolean) ? 0 : 1);
    const order = [...uses.keys()].sort((a, b) => worth(b) - worth(a) || isBlank(a) - isBlank(b) || a.size - b.size);
    for (const data of order) {
      if (data.isConstant) {
        this.inConstants.set(data, this.constantBytes);
        this.constantBytes += alignedSize(data.size);
      } else {
        if (data.isViewed && data.size >= 8) this.blockBytes = (this.blockBytes + 7) & ~7;
        this.inBlock.set(data, this.blockBytes);
        this.blockBytes += alignedSize(data.size);
      }
    }
  }

  addressOf(data: Data, offset: number): Node {
    if (data.isConstant) return addressNode(CONSTANTS, this.inConstants.get(data)! + offset);
    return addressNode(BLOCK, this.inBlock.get(data)! + offset);
  }
}
