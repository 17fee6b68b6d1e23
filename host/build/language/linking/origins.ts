// Every node knows the file and line that it came from, and who wrote it.
import { sep } from "node:path";
import type { Node, Position, SourceLocation } from "estree";
import { packageFile } from "../../../support/package-files.ts";

export interface Origin extends SourceLocation {
  readonly byUser: boolean;
  readonly isGenerated?: boolean;
}

const OWN_FOLDERS = ["runtime", "board", "dist"].map((folder) => packageFile(folder) + sep);

export const isOwnFile = (file: string): boolean => OWN_FOLDERS.some((folder) => file.startsWith(folder));

export function originAt(file: string, position: Position): Origin {
  return { source: file, start: position, end: position, byUser: !isOwnFile(file) };
}

const NOWHERE: Position = { line: 1, column: 0 };

/** The origin of what the model's compiler writes itself. */
export const GENERATED: Origin = {
  source: "chipdevs:model",
  start: NOWHERE,
  end: NOWHERE,
  byUser: false,
  isGenerated: true,
};

/** The same node as the compiler's own, wherever it is put. */
export const generated = <Made extends Node>(node: Made): Made => ({ ...node, loc: GENERATED });

/** This package's code, and what it generates, is written for Espruino. Anything else was written for Node. */
export function isUsers(node: Node): boolean {
  return (node.loc as Origin | undefined)?.byUser ?? false;
}

/** Whether the model's compiler wrote it, around the user's values. */
export function isGenerated(node: Node): boolean {
  return (node.loc as Origin | undefined)?.isGenerated ?? false;
}

/** Whether it stands as it is in this package's source. */
export function isOwn(node: Node): boolean {
  return !isUsers(node) && !isGenerated(node);
}
