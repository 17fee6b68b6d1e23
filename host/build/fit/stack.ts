// Espruino runs code by parsing it, so each call, block and bracket that is open takes a frame of the processor's
// stack. The sizes are bytes, as measured on its Cortex-M4 firmware.
import type * as ES from "estree";
import type { BoardProfile } from "../../../board/profiles/index.ts";
import { CALLS_BACK } from "../language/flow/calls.ts";
import { Flow } from "../language/flow/flow.ts";
import { isCall, isFunction, keyOf, statement, walk, type Path } from "../language/tree.ts";
import type { MachineEntry } from "../language/output/minifier.ts";
import { crossingsIn } from "./crossings.ts";
import type { Listing } from "./listing.ts";

export interface StackUse {
  readonly bytes: number;
  /** The innermost place in the user's own code on the way there. */
  readonly place?: string | undefined;
}

/** Beneath a timer's or a port's callback, and beneath the program as the loader starts it. */
const BENEATH_CALLBACK = 1040;
const BENEATH_PROGRAM = 1930;
/** Espruino gives up with less than 512 left, which its built-ins run in. An interrupt may come on top. */
const RESERVE = 512 + 160;

const CALL = 320;
/** A call that `forEach`, `apply` or their like makes. */
const CALLBACK = 860;
/** What Espruino adds to a call of machine code, and what it takes to be called from there. */
const INTO_MACHINE = 80;
const OUT_OF_MACHINE = 200;
const MODULE = 790;
const BRACKETS = 104;

/** What a node takes while a part of it runs, by its type, or by its type and that part. */
const FRAMES: Readonly<Partial<Record<string, number>>> = {
  BlockStatement: 120,
  IfStatement: 32,
  WhileStatement: 104,
  DoWhileStatement: 104,
  ForStatement: 176,
  ForInStatement: 176,
  ForOfStatement: 176,
  TryStatement: 64,
  SwitchStatement: 48,
  VariableDeclaration: 16,
  ReturnStatement: 16,
  ThrowStatement: 16,
  ArrayExpression: 112,
  ObjectExpression: 176,
  TemplateLiteral: 320,
  UnaryExpression: 24,
  "AssignmentExpression.right": 24,
  "ConditionalExpression.consequent": 24,
  "ConditionalExpression.alternate": 24,
  "BinaryExpression.right": 120,
  "LogicalExpression.right": 120,
  "MemberExpression.property": 120,
  "CallExpression.arguments": 344,
  "NewExpression.arguments": 376,
};

/** The most stack that a program can take, from any callback, with tracing on. */
export function deepestStack(listings: readonly Listing[], entries: readonly MachineEntry[] = []): StackUse {
  const firmware = listings[0]!;
  const { standIns, assignments, sites, handles } = crossingsIn(firmware.program, entries);
  const flow = flowThrough(listings, assignments);
  const homes = new Map([...standIns.keys()].map((standIn) => [standIn, firmware]));
  for (const listing of listings) {
    walk(listing.program, (node) => !(isFunction(node) || node === listing.program) || homes.set(node, listing));
  }
  const known = new Map<ES.Node, StackUse>();

  function useOf(body: ES.Node): StackUse {
    const earlier = known.get(body);
    if (earlier) return earlier;
    // Users' code may not recurse, so a function that seems to reach itself is one that stands in for another.
    known.set(body, { bytes: 0 });
    const entry = standIns.get(body);
    const use = entry ? useOfEntry(entry) : useOfScript(body, homes.get(body) ?? firmware);
    known.set(body, use);
    return use;
  }

  function useOfEntry({ deepest, atCallOut, sites: numbers, callees }: MachineEntry): StackUse {
    const throughSites = numbers.map((number) => {
      const site = sites[number - 1]!;
      return above(atCallOut + OUT_OF_MACHINE + depthOf(site, firmware.code), useOf(site.node));
    });
    const direct = callees.map((place) => above(atCallOut + OUT_OF_MACHINE, useOf(handles[place]!)));
    return above(INTO_MACHINE, [...throughSites, ...direct].reduce(deeper, { bytes: deepest }));
  }

  function useOfScript(body: ES.Node, listing: Listing): StackUse {
    const depths = new Map<ES.Node | undefined, number>();
    let deepest = { bytes: 0, node: body, within: undefined as string | undefined };

    walk(body, (node, path) => {
      if (node !== body && isFunction(node)) return false;
      const depth = path.parent ? depths.get(path.parent.node)! + frameOf(path, listing.code) : 0;
      depths.set(node, depth);
      for (const { bytes, place } of callsFrom(node)) {
        if (depth + bytes > deepest.bytes) deepest = { bytes: depth + bytes, node, within: place };
      }
      return true;
    });
    return { bytes: deepest.bytes, place: deepest.within ?? listing.placeOf(deepest.node) };
  }

  function callsFrom(site: ES.Node): StackUse[] {
    const loaded = listings.filter(({ module }) => module?.loader === site);
    return [
      { bytes: 0 },
      ...flow
        .calledBy(site)
        .filter((target) => homes.has(target))
        .map((target) => above(goesThroughBuiltIn(site) ? CALLBACK : CALL, useOf(target))),
      ...loaded.map(({ program }) => above(MODULE, useOf(program))),
    ];
  }

  // Any function may be a callback. One that is not is deeper where it is really called.
  const uses = [...homes.keys()].map((body) =>
    above(RESERVE + (body === firmware.program ? BENEATH_PROGRAM : BENEATH_CALLBACK), useOf(body)),
  );
  return uses.reduce(deeper);
}

const deeper = (one: StackUse, other: StackUse): StackUse => (other.bytes > one.bytes ? other : one);

/** What a function has open while this part of it runs. */
function depthOf(path: Path, code: string): number {
  return isFunction(path.node) ? 0 : frameOf(path, code) + depthOf(path.parent!, code);
}

/** Follows functions through the firmware and its modules together. One object stands for all their `exports`. */
function flowThrough(listings: readonly Listing[], more: readonly ES.Statement[]): Flow {
  const linking = [
    statement`var exports = {}, module = { exports: exports }`,
    statement`var require = () => exports || module.exports, global = { require: require }`,
  ];
  const body = [...(listings.length > 1 ? linking : []), ...listings.flatMap(({ program }) => program.body), ...more];
  return new Flow({ type: "Program", sourceType: "script", body });
}

function goesThroughBuiltIn(site: ES.Node): boolean {
  const method = isCall(site) && site.callee.type === "MemberExpression" ? (keyOf(site.callee) ?? "") : "";
  return CALLS_BACK.test(method) || method === "call" || method === "apply";
}

function above(beneath: number, { bytes, place }: StackUse): StackUse {
  return { bytes: beneath + bytes, place };
}

/** What the node's parent, and any brackets around the node, take while it runs. */
function frameOf({ node, key, parent }: Path, code: string): number {
  const { type } = parent!.node;
  const owner = parent!.parent?.node;
  // The braces of a function and of a `try` are counted with those.
  const isOwnBlock =
    type === "BlockStatement" && (isFunction(owner!) || /^(TryStatement|CatchClause)$/.test(owner!.type));
  const [start, end] = node.range!;
  const hasBrackets =
    code[start - 1] === "(" &&
    code[end] === ")" &&
    !type.endsWith("Statement") &&
    (key !== "arguments" || node.type === "SequenceExpression");
  return (isOwnBlock ? 0 : (FRAMES[`${type}.${key}`] ?? FRAMES[type] ?? 0)) + (hasBrackets ? BRACKETS : 0);
}

export function stackProblems({ bytes, place }: StackUse, { stackBytes }: BoardProfile): string[] {
  if (bytes <= stackBytes) return [];
  return [
    `it needs about ${bytes} bytes of stack${place ? `, at ${place}` : ""}, and there are ${stackBytes}; ` +
      `nest fewer calls, use loops in place of forEach, map and their like, or choose a larger board`,
  ];
}
