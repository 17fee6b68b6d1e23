import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

// This module runs from dist/host once built, and from host under the test runner.
const tree = dirname(dirname(fileURLToPath(import.meta.url)));
const root = basename(tree) === "dist" ? dirname(tree) : tree;

/** The absolute path of one of this package's files, such as `board/main.ts` or `dist/host/cli/main.js`. */
export function packageFile(path: string): string {
  return join(root, path);
}
