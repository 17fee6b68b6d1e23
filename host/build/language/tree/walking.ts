// Parsing, visiting, changing and copying. The loops count, as a build is over before V8 has made `for…of` cheap.
import { parse, type Options } from "acorn";
import { KEYS } from "eslint-visitor-keys";
import type * as ES from "estree";

/** A node's place in the tree. */
export interface Path {
  readonly node: ES.Node;
  /** The member of the parent that holds it. */
  readonly key: string;
  readonly parent: Path | undefined;
}

/** What replaces a node, if anything. Several nodes can replace one only in a list. */
export type Replacement = ES.Node | ES.Node[] | undefined;
export type Rewriter = (node: ES.Node, path: Path) => Replacement;

type Children = Record<string, ES.Node | (ES.Node | null)[] | null | undefined>;

const NAME_KEYS = ["label", "key", "property", "meta"];
const UNNAMED_KEYS = new Map(
  Object.entries(KEYS).map(([type, keys]) => [type, keys.filter((key) => !NAME_KEYS.includes(key))]),
);

/** Property names and labels are left out, so that every identifier a pass meets is a variable. */
function childKeys(node: ES.Node): readonly string[] {
  const { type } = node;
  const keys = UNNAMED_KEYS.get(type)!;
  return keys.length > 0 && (node as ES.MemberExpression).computed ? KEYS[type]! : keys;
}

export function parseProgram(code: string, options?: Partial<Options>): ES.Program {
  return parse(code, { ecmaVersion: "latest", ...options }) as ES.Program;
}

/** Visits parents before their children. Returning false skips the children. */
export function walk(root: ES.Node, visit: (node: ES.Node, path: Path) => unknown): void {
  descend({ node: root, key: "", parent: undefined }, visit);
}

function descend(parent: Path, visit: (node: ES.Node, path: Path) => unknown): void {
  if (visit(parent.node, parent) === false) return;
  const keys = childKeys(parent.node);
  for (let at = 0; at < keys.length; at++) {
    const key = keys[at]!;
    const child = (parent.node as unknown as Children)[key];
    if (Array.isArray(child)) {
      for (let index = 0; index < child.length; index++)
        if (child[index]) descend({ node: child[index]!, key, parent }, visit);
    } else if (child) descend({ node: child, key, parent }, visit);
  }
}

/** Rewrites children before their parents. New nodes take the source location of what they replace. */
export function rewrite(root: ES.Node, rewriter: Rewriter): void {
  rewriteChildren({ node: root, key: "", parent: undefined }, rewriter);
}

function rewriteChildren(parent: Path, rewriter: Rewriter): void {
  const children = parent.node as unknown as Children;
  const keys = childKeys(parent.node);
  for (let at = 0; at < keys.length; at++) {
    const key = keys[at]!;
    const child = children[key];
    if (Array.isArray(child)) {
      for (let index = 0; index < child.length; index++) {
        const node = child[index];
        const made = node && replacementOf({ node, key, parent }, rewriter);
        if (!made) continue;
        child.splice(index, 1, ...made);
        index += made.length - 1;
      }
    } else if (child) {
      const made = replacementOf({ node: child, key, parent }, rewriter);
      if (made) children[key] = made[0];
    }
  }
}

function replacementOf(path: Path, rewriter: Rewriter): ES.Node[] | undefined {
  const { node } = path;
  node.loc ??= path.parent!.node.loc;
  rewriteChildren(path, rewriter);
  const replacement = rewriter(node, path);
  if (!replacement) return undefined;
  const made = Array.isArray(replacement) ? replacement : [replacement];
  for (const item of made) item.loc ??= node.loc;
  return made;
}

let position = 0;

/**
 * A tree that shares no node with another, or with itself. A node with no location takes its parent's, and each gets
 * a range that tells it from the others, and that follows the order of the source.
 */
export function copyOf<Node extends ES.Node>(node: Node, outer?: ES.SourceLocation | null): Node {
  const loc = node.loc ?? outer;
  const range: [number, number] = [position++, 0];
  const copy = { ...node, loc, range };
  const children = copy as unknown as Children;
  for (const key of KEYS[node.type]!) {
    const child = children[key];
    if (child)
      children[key] = Array.isArray(child) ? child.map((item) => item && copyOf(item, loc)) : copyOf(child, loc);
  }
  range[1] = position++;
  return copy;
}

export function childrenOf(node: ES.Node): ES.Node[] {
  return childKeys(node)
    .flatMap((key) => (node as unknown as Children)[key] ?? [])
    .filter((child) => child !== null);
}

/** A new node like this one, with what `map` gives for each child. Several statements in the place of one get a block. */
export function mapChildren<Node extends ES.Node>(
  node: Node,
  map: (child: ES.Node, key: string) => ES.Node | readonly ES.Node[],
): Node {
  const copy = { ...node };
  const children = copy as unknown as Children;
  for (const key of childKeys(node)) {
    const child = children[key];
    if (Array.isArray(child)) children[key] = child.flatMap<ES.Node | null>((item) => (item ? map(item, key) : [null]));
    else if (child) {
      const made = map(child, key);
      children[key] =
        "type" in made ? made : made.length === 1 ? made[0] : { type: "BlockStatement", body: made as ES.Statement[] };
    }
  }
  return copy;
}

/** A copy in which variables have given way to whatever `valueOf` has for them. */
export function substitute<Node extends ES.Node>(
  node: Node,
  valueOf: (name: string) => ES.Expression | undefined,
): Node {
  if (node.type === "Identifier") return (valueOf(node.name) ?? node) as Node;
  return mapChildren(node, (child) => substitute(child, valueOf));
}

const UNTOLD = new Set(["start", "end", "range", "raw"]);

/** A text that is equal for two trees only if they are alike and, unless that is waived, come from the same places. */
export function fingerprint(value: unknown, hasPlaces = true): string {
  if (typeof value !== "object" || value === null)
    return typeof value === "string" ? JSON.stringify(value) : String(value);
  let text = "{";
  for (const key in value) {
    const member = (value as Record<string, unknown>)[key];
    if (key === "loc") text += member && hasPlaces ? placeOf(member as ES.SourceLocation) : "";
    else if (!UNTOLD.has(key)) text += `${fingerprint(member, hasPlaces)},`;
  }
  return `${text}}`;
}

const places = new Map<unknown, number>();

function placeOf({ source, start }: ES.SourceLocation): string {
  if (!places.has(source)) places.set(source, places.size);
  return `@${places.get(source)!}:${start.line}:${start.column}`;
}
