// Compiles a program's "native" functions, with all that they call, and leaves the rest of it as script.
import type * as ES from "estree";
import { STUB_WORDS } from "../../../board/machine/start.ts";
import { align } from "../../../runtime/protocol/layout.ts";
import { BuildError } from "../language/build-error.ts";
import type { MachineLayout, Script } from "../language/output/minifier.ts";
import { expression, identifier, literal } from "../language/tree.ts";
import { NeedsScript, type Scripted } from "../scripted.ts";
import { entryFor, setupEntry, uncaughtRoutine } from "./boundary/entries.ts";
import { Remainder } from "./boundary/remainder.ts";
import { installation, isShared, outsideFunctions, rewriteScript } from "./boundary/script.ts";
import { Compilation, type Copy } from "./compilation.ts";
import type { Data, MachineCode } from "./ir.ts";
import { linkLibrary } from "./library.ts";
import { unlessUntypable } from "./lowering/builder.ts";
import { Module } from "./module.ts";
import { compileToThumb } from "./thumb/index.ts";
import { BOOLEAN, isBoolean, isNumeric, NUMBER, Untypable, type Cell, type Type } from "./typing/types.ts";

export interface MachineOptions {
  /** Characters of text that may be in the making at once. */
  readonly scratchBytes: number;
}

/** It leaves the program as the script that remains. */
export async function compileMachine(
  program: ES.Program,
  { scratchBytes }: MachineOptions,
): Promise<Pick<Script, "machine" | "layout">> {
  const library = await linkLibrary();
  const module = new Module();
  module.add(program);
  module.add({ ...library.program });
  const define = (name: string, value: ES.Expression): void => module.redefine(library.variables.get(name)!, value);
  define("scratch", expression`new Uint8Array(${literal(scratchBytes)})`);
  const unit = new Compilation(module, (name) => library.variables.get(name));
  const entries = new Map([["setup", setupEntry(unit, program)]]);
  const uncaught = uncaughtRoutine(unit, program);

  const found = unlessUntypable(() => divide(unit, program, entries, uncaught));
  if (unit.problems.size > 0)
    throw new NeedsScript([...unit.problems].map(([atom, problem]) => ({ atom, ...explain(problem) })));
  if (found instanceof Untypable)
    throw new BuildError(`machine code cannot be made of this, because ${found.message}`, explain(found));
  const { remainder, outside } = found;
  unit.layout.finish();
  unit.boundary.finish();

  const shared = gather(unit, remainder);
  for (const data of shared) data.isViewed = true;
  const routines = [...entries.values()].map(({ routine }) => routine);
  const code = compileToThumb({ entries: routines, setup: routines[0]!, uncaught: uncaught.routine, shared });
  const dataStart = entries.size * STUB_WORDS * 4;
  const blockBytes = align(dataStart + code.blockBytes, 8);
  define("block", expression`new Uint32Array(${literal(blockBytes / 4)})`);
  define("DATA_START", literal(dataStart));
  rewriteScript(unit, program, remainder, outside, {
    placeOf: (data) => dataStart + code.places.get(data)!,
    entryOf: (name) => code.entries.get(entries.get(name)!.routine)!,
  });
  const layout = describe(code, blockBytes, [...entries.values()], uncaught);
  return { machine: code.bytes, layout: { ...layout, requestedBytes: requestedBytes(unit) } };
}

function requestedBytes({ layout, module, statics }: Compilation): number {
  const reservations = [...layout.variables.keys()].map((name) =>
    statics.reservation(module.variables.get(name)!.init),
  );
  return reservations.reduce((sum, it) => sum + (it?.kind === "text on request" ? it.sizes[0]! : 0), 0);
}

/** Each side's needs follow from the other's, so this goes back and forth until neither has more. */
function divide(
  unit: Compilation,
  program: ES.Program,
  entries: Map<string, Copy>,
  uncaught: Copy,
): { remainder: Remainder; outside: ES.Statement[] } {
  const entryAt = identifier(unit.libraryVariable("entryAt")!);
  let remainder = new Remainder(unit, program, []);
  // Writing everything afresh takes long, so that waits until a draft has brought nothing new.
  for (let isDraft = true; ;) {
    for (const [name, node] of remainder.exported)
      if (!entries.has(name)) entries.set(name, entryFor(unit, name, node));
    if (isDraft) unit.settle();
    else unit.write([...entries.values(), uncaught]);
    const outside = outsideFunctions(unit.boundary);
    remainder = new Remainder(unit, program, [...outside, installation(unit, 0), entryAt]);
    if (!isDraft) checkSharing(unit, remainder);
    const hasGrown = share(unit, remainder) || [...remainder.exported.keys()].some((name) => !entries.has(name));
    const goesOn = hasGrown && unit.problems.size === 0;
    if (!isDraft && !goesOn) return { remainder, outside };
    isDraft = goesOn;
  }
}

/** The variables that both sides use. */
function sharedCells(unit: Compilation, { mentioned, written }: Remainder): [name: string, Cell][] {
  return [...unit.cells].filter(
    ([name]) => mentioned.has(name) && unit.layout.variables.has(name) && (written.has(name) || isShared(unit, name)),
  );
}

const fitsView = (type: Type): boolean => isBoolean(type) || (type.knowns.length === 0 && isNumeric(type.body));

function checkSharing(unit: Compilation, remainder: Remainder): void {
  for (const object of remainder.conflicts()) {
    const problemAt = (node: ES.Node): Untypable =>
      Object.assign(new Untypable("it shares an object that changes with script"), { node });
    const { owners } = unit.shapes.get(object)!;
    if (owners.size === 0) throw problemAt(object.node);
    for (const [owner, node] of owners) unit.problems.set(Number(owner), problemAt(node));
  }
  for (const [name, cell] of sharedCells(unit, remainder)) {
    if (fitsView(cell.peek())) continue;
    const problem = new Untypable(`script uses "${name}", which is neither a number nor a boolean`);
    throw Object.assign(problem, { node: unit.module.variables.get(name)!.init });
  }
}

/** Lets each variable that both sides use hold whatever its view can. Returns whether any type has grown. */
function share(unit: Compilation, remainder: Remainder): boolean {
  const grown = sharedCells(unit, remainder).filter(([name, cell]) => {
    const before = cell.peek();
    const isInteger = unit.statics.reservation(unit.module.variables.get(name)!.init)?.kind === "integer";
    return fitsView(before) && !isInteger && cell.admit(isBoolean(before) ? BOOLEAN : NUMBER) !== before;
  });
  return grown.length > 0;
}

/** The data that script has views of. */
function gather(unit: Compilation, remainder: Remainder): Data[] {
  const { variables, buffers } = unit.layout;
  return [
    ...[...remainder.mentioned].flatMap((name) => (isShared(unit, name) ? [variables.get(name)!] : [])),
    ...remainder.objects().flatMap(({ view }) => (view && buffers.get(view.buffer)) ?? []),
  ];
}

function explain({ message, node }: Untypable): Omit<Scripted, "atom"> {
  return { file: node?.loc?.source ?? "", line: node?.loc?.start.line ?? 0, reason: message };
}

function describe(
  code: MachineCode,
  blockBytes: number,
  copies: readonly Copy[],
  uncaught: Copy,
): Omit<MachineLayout, "requestedBytes"> {
  const ram: Record<string, number> = {};
  for (const { owner, size } of code.places.keys())
    if (owner !== undefined) ram[owner] = (ram[owner] ?? 0) + align(size, 4);
  const entries = copies.map(({ routine, sites }) => ({
    offset: code.entries.get(routine)!,
    ...code.stack.get(routine)!,
    sites: [...new Set([...sites, ...uncaught.sites])].filter((site) => site > 0),
    callees: [...sites].filter((site) => site < 0).map((site) => -site),
  }));
  return { blockBytes, spans: code.spans, ram, entries, scripted: [] };
}
