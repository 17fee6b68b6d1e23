// Where each variable of a program is declared and used. It relies on every variable having a name of its own.
import { isAbsolute } from "node:path";
import type * as ES from "estree";
import { Filled } from "../flow/cells.ts";
import { isOwnFile } from "../modules.ts";
import { ancestors, isFunction, isLoop, isTarget, walk, type AnyFunction, type Path } from "../tree.ts";

/** Whether this package has it or has generated it. Unlike `isUsers`, this can still be told after the minifier. */
export function isPackages({ loc }: ES.Node): boolean {
  return !!loc?.source && (!isAbsolute(loc.source) || isOwnFile(loc.source));
}

export const isInOwnFile = ({ loc }: ES.Node): boolean => isOwnFile(loc?.source ?? "");

export const isInLoop = (path: Path): boolean => ancestors(path).some(({ node }) => isLoop(node));

export class Census {
  readonly declarations = new Filled<string, Path[]>(() => []);
  readonly uses = new Filled<string, Path[]>(() => []);

  constructor(root: ES.Node) {
    walk(root, (node, path) => {
      if (node.type === "Identifier")
        (/^(id|params?)$/.test(path.key) ? this.declarations : this.uses).of(node.name).push(path);
    });
  }

  /** Whether a variable keeps its first value. */
  isFixed(name: string): boolean {
    const [declared, again] = this.declarations.of(name);
    if (!declared || again || this.uses.of(name).some(isTarget)) return false;
    return declared.key !== "id" || !isInLoop(declared);
  }

  /** The package's functions that are only ever called, each with its name. */
  *functions(kept: readonly string[]): Generator<{ name: string; node: AnyFunction; calls: Path[] }> {
    for (const [name, [declared]] of this.declarations) {
      const holder = declared?.key === "id" ? declared.parent!.node : undefined;
      const node = holder?.type === "VariableDeclarator" ? holder.init : holder;
      if (!node || !isFunction(node) || (node.type === "FunctionExpression" && node.id)) continue;
      const uses = this.uses.of(name);
      const isOnlyCalled = uses.every(({ key, parent }) => key === "callee" && parent!.node.type === "CallExpression");
      if (isOnlyCalled && isPackages(node) && this.isFixed(name) && !kept.includes(name))
        yield { name, node, calls: uses.map(({ parent }) => parent!) };
    }
  }
}
