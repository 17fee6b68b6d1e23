// Follows a board's stack trace back to the user's TypeScript.
import { isAbsolute, relative } from "node:path";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import type { AnyNode, Function as FunctionNode } from "acorn";
import type { Node } from "estree";
import { HEADER_SIZE, SLOTS } from "../../../board/firmware/slots.ts";
import type { Script } from "../../build/bundle.ts";
import { childrenOf, isFunction, parseProgram } from "../../build/language/tree.ts";
import { tokenise } from "../../build/language/output/tokens.ts";
import { packageFile } from "../../support/package-files.ts";

interface Frame {
  /** What the caller called it. */
  readonly name: string | undefined;
  readonly file: string;
  /** Counted from 0, and from the start of the firmware, which is one line. Espruino counts a token as one. */
  readonly column: number;
}

/** How well a frame's position fits a node of the program: 0 for not at all. */
type Evidence = (node: AnyNode, at: number) => number;
const WEAK = 1;
const STRONG = 3;

const FRAME = /^\s*at (?:(\S+) \()?.*?([^\s(]*):(\d+):(\d+)\)?$/;
const OWN_SOURCES = ["runtime", "board"].map((folder) => packageFile(`${folder}/`));

const isSlot = (file: string): boolean => SLOTS.some((slot) => slot === file);

/** The innermost place in the user's own files, as `file:line:column`. */
export function locateOnBoard(stack: readonly string[], message: string, { code, map }: Script): string | undefined {
  const trace = new TraceMap(map);
  const stored = tokenise(code).places;
  const frames = stack.flatMap((line): Frame[] => {
    const [, name, file = "", row, column] = FRAME.exec(line) ?? [];
    const header = row === "1" && isSlot(file) ? HEADER_SIZE : 0;
    return column ? [{ name, file, column: Math.max(Number(column) - 1 - header, 0) }] : [];
  });
  for (const [depth, frame] of frames.entries()) {
    const columns =
      frame.file === ""
        ? placesOf(code, stored, frame, depth === 0 ? threw(message) : called(frames[depth - 1]!.name))
        : [isSlot(frame.file) ? (stored[frame.column] ?? code.length) : frame.column];
    const places = columns.map((column) => originalPositionFor(trace, { line: 1, column }));
    const { source, line, column } = places[0] ?? {};
    // No line is better than a wrong one.
    if (!source || places.some((place) => place.source !== source || place.line !== line)) continue;
    if (!isAbsolute(source) || OWN_SOURCES.some((folder) => source.startsWith(folder))) continue;
    return `${relative(".", source)}:${line!}:${column! + 1}`;
  }
  return undefined;
}

/**
 * Where Espruino cannot tell which file code is in, it counts from the start of a function and does not say which.
 * These are the places, in any function, that fit the evidence best.
 */
function placesOf(code: string, stored: readonly number[], frame: Frame, weigh: Evidence): number[] {
  const fits: { at: number; weight: number }[] = [];

  function visit(node: AnyNode, parent: AnyNode | undefined, at: number, named: boolean): void {
    if (isFunction(node)) {
      const id = node.id ?? (parent?.type === "VariableDeclarator" ? parent.id : undefined);
      at = stored[stored.indexOf(codeStart(code, node)) + frame.column] ?? NaN;
      named = id?.type === "Identifier" && id.name === frame.name;
    }
    const weight = weigh(node, at);
    if (weight > 0) fits.push({ at, weight: weight + Number(named) });
    for (const child of childrenOf(node as Node)) visit(child as AnyNode, node, at, named);
  }

  visit(parseProgram(code) as AnyNode, undefined, NaN, false);
  const best = Math.max(...fits.map(({ weight }) => weight));
  return fits.filter(({ weight }) => weight === best).map(({ at }) => at);
}

/** The innermost frame is where an error is made, at a name that its message quotes, or in a built-in function. */
function threw(message: string): Evidence {
  return (node, at) => {
    const word = node.type === "MemberExpression" ? node.property : node;
    if (word.type === "Identifier") {
      const quoted = message.includes(`'${word.name}'`) || message.includes(`"${word.name}"`);
      return quoted && Math.abs(at - word.start) <= 1 ? STRONG : 0;
    }
    if (node.end - 1 !== at) return 0;
    if (node.type !== "NewExpression" && node.type !== "CallExpression") return 0;
    return node.callee.type === "Identifier" && message.startsWith(node.callee.name + ":") ? STRONG : WEAK;
  };
}

/** Any other frame is at the end of a call of the frame within it. */
function called(name: string | undefined): Evidence {
  return (node, at) => {
    if (node.type !== "CallExpression" || node.end - 1 !== at) return 0;
    const callee = node.callee.type === "MemberExpression" ? node.callee.property : node.callee;
    return name === undefined || (callee.type === "Identifier" && callee.name === name) ? WEAK : 0;
  };
}

/** Espruino keeps neither a function's opening brace nor a `return` that comes first. */
function codeStart(code: string, { body, expression }: FunctionNode): number {
  if (expression) return code.lastIndexOf("=>", body.start) + 2;
  return body.start + /^\{(return\b ?)?/.exec(code.slice(body.start, body.start + 9))![0].length;
}
