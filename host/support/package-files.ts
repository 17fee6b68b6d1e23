import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

// This module runs from dist once built, and from its source under the test runner.
const tree = fileURLToPath(new URL("../..", import.meta.url));
const root = basename(tree) === "dist" ? dirname(tree) : tree;

/** The absolute path of one of this package's files, such as `board/firmware/main.ts` or `dist/host/cli/main.js`. */
export function packageFile(path: string): string {
  return join(root, path);
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packageFile("package.json"), "utf8")) as { version: string }).version;
}
