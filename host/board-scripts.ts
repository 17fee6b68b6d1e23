import { packageFile } from "./package-files.ts";

const scripts = new Map<string, Promise<string>>();

/** One of this package's own programs for Espruino, such as `board/loader.ts`, bundled once in each process. */
export function boardScript(path: string): Promise<string> {
  let script = scripts.get(path);
  if (!script) {
    script = import("./compiler/bundle.ts").then(
      async ({ bundle }) => (await bundle({ entry: packageFile(path) })).code,
    );
    scripts.set(path, script);
  }
  return script;
}
