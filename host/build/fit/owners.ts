// Whose each piece of a script is. The source map leads to a line, and a line belongs to the components that reach it.
import { normalize } from "node:path";
import { eachMapping, TraceMap } from "@jridgewell/trace-mapping";
import { workOf } from "../../../runtime/activities/work.ts";
import type { Atom } from "../../../runtime/network/network.ts";
import type { Script } from "../bundle.ts";
import { walk } from "../language/tree.ts";
import { reflect, type AnyFunction } from "../program/reflect/reflection.ts";
import { HANDLERS } from "../program/schedule/families.ts";

/** Generated code between two pieces of one component's is that component's too, up to so many characters. */
const LONGEST_GAP = 80;
/** A statement is whose the first owned character is, among so many. */
const OPENING = 40;

/** Gives the atoms among which a character of the script is shared, or those of a statement that starts there. */
export interface Owners {
  readonly ofCharacter: readonly (readonly Atom[] | undefined)[];
  ofStatement(start: number, end: number): readonly Atom[] | undefined;
}

export function ownersIn({ code, map }: Script, atoms: readonly Atom[]): Owners {
  const byLine = new Map<string, Atom[]>();
  for (const atom of atoms) {
    for (const line of linesOf(atom)) (byLine.get(line) ?? byLine.set(line, []).get(line)!).push(atom);
  }
  const ofCharacter = new Array<readonly Atom[] | undefined>(code.length);
  let last: { owners?: Atom[] | undefined; start: number; end?: number } = { start: 0 };
  const trace = new TraceMap(map);
  trace.resolvedSources = trace.resolvedSources.map(normalize);
  eachMapping(trace, ({ source, originalLine, generatedColumn }) => {
    if (last.end === undefined) ofCharacter.fill(last.owners, last.start, (last.end = generatedColumn));
    const owners = source === null ? undefined : byLine.get(`${source}:${originalLine}`);
    if (!owners) return;
    const continues = owners[0] === last.owners?.[0] && generatedColumn - last.end <= LONGEST_GAP;
    last = { owners, start: continues ? last.end : generatedColumn };
  });
  return {
    ofCharacter,
    ofStatement: (start, end) => ofCharacter.slice(start, Math.min(end, start + OPENING)).find(Boolean),
  };
}

/** The lines of its functions, and of all the functions that they capture. */
function linesOf({ model, activity, params }: Atom): Set<string> {
  const own: unknown[] = activity
    ? [activity.setup, activity.makeSafe, "start" in activity ? workOf(activity) : activity.perform]
    : [params, ...HANDLERS.map((name) => model[name])];
  const lines = new Set<string>();
  const reached = new Set(own);
  for (const value of reached) {
    const reflection = typeof value === "function" ? reflect(value as AnyFunction) : undefined;
    const isData = typeof value === "object" && value !== null && !ArrayBuffer.isView(value) && value !== globalThis;
    for (const other of reflection?.capturedValues() ?? (isData ? Object.values(value) : [])) {
      if (Object(other) === other) reached.add(other);
    }
    if (reflection) walk(reflection.syntax.node, ({ loc }) => lines.add(`${loc!.source!}:${loc!.start.line}`));
  }
  return lines;
}
