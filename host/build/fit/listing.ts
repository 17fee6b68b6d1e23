// A program as it goes to the board, read back for the checks that depend on its very text.
import { isAbsolute, relative } from "node:path";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import type * as ES from "estree";
import type { Script } from "../bundle.ts";
import { mentionsIn, textOf, variablesIn, type Code, type Mention } from "../language/mentions.ts";
import { isOwnFile } from "../language/linking/origins.ts";
import { isCall, keyOf, parseProgram, walk } from "../language/tree.ts";

/** The firmware, or one of the Espruino modules that it carries as text. */
export interface Listing extends Code {
  readonly code: string;
  /** Each variable has a name of its own here, as the flow of values needs. */
  readonly program: ES.Program;
  /** A module's name, and the call in the firmware that runs it. */
  readonly module?: { readonly name: string; readonly loader: ES.Node };
}

/** What users' code asks of Espruino. */
export interface Usage {
  readonly mentions: readonly Mention[];
  /** The modules that the firmware carries. */
  readonly modules: readonly string[];
}

export function usageOf(script: Script, listings = listingsOf(script)): Usage {
  return {
    mentions: [...(script.mentions ?? []), ...listings.flatMap(mentionsIn)],
    modules: listings.flatMap(({ module }) => module?.name ?? []),
  };
}

/** The firmware comes first. */
export function listingsOf({ code, map }: Script): Listing[] {
  const trace = new TraceMap(map);
  const firmware = read("the firmware", code, (node) => {
    const { source, line } = originalPositionFor(trace, { line: 1, column: node.range![0] });
    const isUsers = source && isAbsolute(source) && !isOwnFile(source);
    return isUsers ? `${relative(".", source)}:${line}` : undefined;
  });
  return [firmware, ...modulesIn(firmware)];
}

function read(owner: string, code: string, placeOf: Listing["placeOf"]): Listing {
  const program = parseProgram(code, { ranges: true, allowReturnOutsideFunction: true });
  const variables = variablesIn(program);
  const numbers = new Map([...new Set(variables.values())].map((variable, index) => [variable, index]));
  for (const [use, variable] of variables) {
    Object.assign(use, { name: `${variable.name} ${numbers.get(variable)!} of ${owner}` });
  }
  return { code, program, placeOf, variableOf: (identifier) => variables.get(identifier) };
}

function modulesIn(firmware: Listing): Listing[] {
  const modules: Listing[] = [];
  walk(firmware.program, (node) => {
    if (!isCall(node) || node.callee.type !== "MemberExpression" || keyOf(node.callee) !== "addCached") return;
    const [name, code] = node.arguments.map((argument) => textOf(argument, firmware));
    if (name === undefined || code === undefined) return;
    const module = { name, loader: node };
    const placeOf = (): string => `the module "${name}"`;
    try {
      modules.push({ ...read(name, code, placeOf), module });
    } catch {
      // Espruino also takes text that is not quite JavaScript, such as its own tokens.
      modules.push({ ...read(name, "", placeOf), module });
    }
  });
  return modules;
}
