import { readFile } from "node:fs/promises";
import type { EncodedSourceMap } from "@jridgewell/trace-mapping";
import { transform } from "esbuild";
import { rollup } from "rollup";
import { minify as terser } from "terser";
import ts from "typescript";
import { packageFile } from "../package-files.ts";
import { BuildError } from "./language/build-error.ts";

export { BuildError };

/** The text of a modern ES module, and the map that leads from it to the user's TypeScript. */
export interface GeneratedModule {
  readonly code: string;
  readonly map?: EncodedSourceMap;
}

export interface BundleOptions {
  /** An absolute path, or a key of `modules`. */
  readonly entry: string;
  /** By import specifier. */
  readonly modules?: Readonly<Record<string, GeneratedModule>>;
}

export interface Bundle {
  readonly code: string;
  readonly map: EncodedSourceMap;
}

/** Builds one plain script for Espruino. The entry runs for its effects: what it only exports is dropped. */
export async function bundle({ entry, modules = {} }: BundleOptions): Promise<Bundle> {
  const build = await rollup({
    input: entry,
    preserveEntrySignatures: false,
    onwarn(warning) {
      if (warning.code === "UNRESOLVED_IMPORT") throw new BuildError(warning.message);
    },
    plugins: {
      name: "sources",
      resolveId: (id) => (Object.hasOwn(modules, id) ? id : id === "chipdevs" ? packageFile("index.ts") : null),
      load: async (id) =>
        modules[id]?.code ?? (await transform(await readFile(id, "utf8"), { loader: "ts", target: "es2022" })).code,
    },
  });
  const { output } = await build.generate({ format: "es", freeze: false });
  // eslint-disable-next-line @typescript-eslint/no-deprecated
  const compilerOptions = { target: ts.ScriptTarget.ES5, alwaysStrict: false, ignoreDeprecations: "6.0" };
  return minify(ts.transpileModule(output[0].code, { compilerOptions }).outputText, true);
}

/** Minifies a plain script as firmware is minified. Top-level names are kept unless `toplevel` is set. */
export async function minify(script: string, toplevel = false): Promise<Bundle> {
  const { code, map } = await terser(script, {
    toplevel,
    compress: { defaults: false, dead_code: true, unused: true, hoist_funs: true, join_vars: true, evaluate: true },
    mangle: { reserved: ["E", "of"] },
    sourceMap: { asObject: true },
  });
  return { code: code!, map: map as EncodedSourceMap };
}
