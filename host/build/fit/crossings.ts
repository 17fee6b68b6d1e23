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
}

export function crossingsIn(program: ES.Program, entries: readonly MachineEntry[]): Crossings {
  const standIns = new Map<ES.Node, MachineEntry>();
  const assignments: ES.Statement[] = [];
  const sites: Path[] = [];
  if (entries.length === 0) return { standIns, assignments, sites };

  walk(program, (node, path) => {
    if (isSite(path)) sites.push(path);
    // As `entryAt(stub, offset)`.
    if (node.type !== "VariableDeclarator" || node.init?.type !== "CallExpression") return;
    const [stub, offset] = node.init.arguments.map((given) => given.type === "Literal" && given.value);
    const entry = typeof stub === "number" ? entries[stub] : undefined;
    if (!entry || entry.offset !== offset) return;
    const assignment = statement`${node.id} = ${expression`function () {}`}`;
    walk(assignment, (part) => !isFunction(part) || standIns.set(part, entry));
    assignments.push(assignment);
  });
  return { standIns, assignments, sites };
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
