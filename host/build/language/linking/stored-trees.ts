// The firmware's own sources are parsed as the package is built, which spares each build the work and a process.
import { relative, sep } from "node:path";
import { crc32 } from "node:zlib";
import type * as ES from "estree";
import { packageFile } from "../../../support/package-files.ts";
import { walk } from "../tree.ts";
import { originAt } from "./origins.ts";

/** By each file's path in the package: the checksum of its text, and its tree as JSON. */
export type StoredTrees = Record<string, readonly [checksum: number, tree: string] | undefined>;

const pathOf = (file: string): string => relative(packageFile(""), file).replaceAll(sep, "/");

export function storeTree(trees: StoredTrees, file: string, text: string, program: ES.Program): void {
  const json = JSON.stringify(program, (key, value: unknown) => {
    if (key === "start" || key === "end") return undefined;
    if (key !== "loc") return value;
    // The name of a member has no origin of its own.
    if (!(value as ES.SourceLocation).source) return undefined;
    const { line, column } = (value as ES.SourceLocation).start;
    return [line, column];
  });
  trees[pathOf(file)] = [crc32(text), json];
}

/** Gives nothing if the file has changed since. */
export function storedTree(trees: StoredTrees, file: string, text: string): ES.Program | undefined {
  const [checksum, json] = trees[pathOf(file)] ?? [];
  if (checksum !== crc32(text)) return undefined;
  const program = JSON.parse(json!) as ES.Program;
  walk(program, (node) => {
    const [line, column] = node.loc as unknown as [number, number];
    node.loc = originAt(file, { line, column });
    if ("regex" in node) node.value = new RegExp(node.regex.pattern, node.regex.flags);
  });
  return program;
}
