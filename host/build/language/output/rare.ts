// Finds the code that seldom runs, which is made small where other code is made fast.
import type * as ES from "estree";
import { directiveOf } from "../../machine/directives.ts";
import { isFunction, ownerOf, walk, type Path } from "../tree.ts";
import type { Census } from "./census.ts";

export type PathTest = (path: Path) => boolean;

export class Rarity {
  /** The functions that begin with the directive "rare". */
  readonly declared = new Set<ES.Node>();
  private readonly inferred = new Set<ES.Node>();

  /** Takes the directives out of the program. */
  constructor(program: ES.Program, census: Census, kept: readonly string[]) {
    walk(program, (node) => {
      if (!isFunction(node) || node.body.type !== "BlockStatement" || directiveOf(node, "rare") === undefined) return;
      node.body.body = node.body.body.filter((item) => !("directive" in item));
      this.declared.add(node);
    });
    const functions = [...census.functions(kept)];
    for (let before = -1; before < this.inferred.size;) {
      before = this.inferred.size;
      for (const { node, calls } of functions) if (calls.every((call) => this.covers(call))) this.inferred.add(node);
    }
  }

  /** Whether a function says that it is rare, or only rare code calls it. */
  has(node: ES.Node): boolean {
    return this.declared.has(node) || this.inferred.has(node);
  }

  /** Whether a node runs only as the program loads, or as part of a rare function. */
  covers(path: Path): boolean {
    const owner = ownerOf(path);
    return !owner.parent || this.has(owner.node) || (owner.key === "callee" && this.covers(owner));
  }
}
