import { readFile } from "node:fs/promises";
import { packageFile } from "../support/package-files.ts";

/** The programs that are compiled with the package, and where each is put. */
export const PREBUILT: ReadonlyMap<string, string> = new Map([
  ["board/emulation/linux.ts", "dist/prebuilt/virtual.js"],
  ["board/firmware/loader.ts", "dist/prebuilt/loader.js"],
]);

/** The files that nearly every firmware starts from, and where the trees of all that it may import are put. */
export const FIRMWARE_ROOTS = [
  "board/firmware/main.ts",
  "board/builtins/index.ts",
  "board/machine/index.ts",
  "runtime/activities/driver.ts",
];
export const STORED_TREES = "dist/prebuilt/trees.json";

const scripts = new Map<string, Promise<string>>();

/** One of this package's own programs for Espruino, such as `board/firmware/loader.ts`. */
export function boardScript(path: string): Promise<string> {
  const built = PREBUILT.get(path);
  if (!scripts.has(path)) scripts.set(path, built ? readFile(packageFile(built), "utf8") : compileScript(path));
  return scripts.get(path)!;
}

export async function compileScript(path: string): Promise<string> {
  const { bundle } = await import("./bundle.ts");
  return (await bundle({ entry: packageFile(path) })).code;
}
