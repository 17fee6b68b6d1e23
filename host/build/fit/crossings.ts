// Finds, in a firmware's final text, where script calls machine code and where machine code calls script.
import type * as ES from "estree";
import type { MachineEntry } from "../language/output/minifier.ts";
import { ancestors, expression, isFunction, statement, walk, type Path } from "../language/tree.ts";

export interface Crossings {
  /** An empty function for each entry, and the statements that would give it to the entry's variable. */
  readonly standIns: ReadonlyMap<ES.Node, MachineEntry>;
  readonly assignments: readonly ES.Statement[];
  /** The statements that machine code has left to script, in the order of their numbers. */
  readonly sites: readonly Path[];
  /** For each of machine code's handles, the function that it is, if it is one. */
  readonly handles: readonly (ES.Node | undefined)[];
}

export function crossingsIn(program: ES.Program, entries: readonly MachineEntry[]): Crossings {
  const standIns = new Map<ES.Node, MachineEntry>();
  const assignments: ES.Statement[] = [];
  const sites: Path[] = [];
  if (entries.length === 0) return { standIns, assignments, sites, handles: [] };
  const lists: ES.ArrayExpression[] = [];

  walk(program, (node, path) => {
    if (isSite(path)) sites.push(path);
    if (node.type === "ArrayExpression") lists.push(node);
    // As `entryAt(stub, offset)`.
    if (node.type !== "VariableDeclarator" || node.init?.type !== "CallExpression") return;
    const [stub, offset] = node.init.arguments.map((given) => given.type === "Literal" && given.value);
    const entry = typeof stub === "number" ? entries[stub] : undefined;
    if (!entry || entry.offset !== offset) return;
    const assignment = statement`${node.id} = ${expression`function () {}`}`;
    walk(assignment, (part) => !isFunction(part) || standIns.set(part, entry));
    assignments.push(assignment);
  });
  const functionOf = (item: ES.Node | null | undefined): ES.Node | undefined =>
    item?.type === "Identifier"
      ? program.body.find((it) => it.type === "FunctionDeclaration" && it.id.name === item.name)
      : (item ?? undefined);
  // The first handle is the function that holds the sites, and the third is a method.
  const outside = sites[0] && ancestors(sites[0]).at(-1)!.parent!.node;
  const handles = lists.find(
    ({ elements }) => functionOf(elements[0]) === outside && elements[2]?.type === "MemberExpression",
  );
  return { standIns, assignments, sites, handles: handles?.elements.map(functionOf) ?? [] };
}

/** Each returns or throws, within the `try` of the one function that gives itself for a result when it catches. */
function isSite(path: Path): boolean {
  if (path.node.type !== "ReturnStatement" && path.node.type !== "ThrowStatement") return false;
  const above = ancestors(path);
  const attempt = above.find(({ key }) => key === "block")?.parent!.node as ES.TryStatement | undefined;
  const last = attempt?.handler?.body.body.at(-1);
  const result = last?.type === "ReturnStatement" && last.argument?.type === "Identifier" && last.argument.name;
  return (above.at(-1)!.parent!.node as Partial<ES.FunctionExpression>).id?.name === result;
}
