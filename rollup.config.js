// Builds dist/ as a mirror of the source tree, so that a command loads only the modules it uses.
import { readdirSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { transform } from "esbuild";
import { copyUploader } from "./scripts/copy-uploader.js";

const modulesUnder = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith(".ts") && !file.endsWith(".d.ts"))
    .map((file) => join(folder, file));

// A field that is first defined as undefined loses its type in V8, which slows the kernel and boxes its numbers.
const tsconfigRaw = { compilerOptions: { useDefineForClassFields: false } };

const stripTypes = {
  name: "strip-types",
  transform: (code, file) =>
    transform(code, { loader: "ts", target: "node20", sourcefile: file, sourcemap: true, tsconfigRaw }),
};

export default {
  input: ["index.ts", ...["runtime", "board", "host"].flatMap(modulesUnder)],
  external: (id, importer) => importer !== undefined && !id.startsWith(".") && !isAbsolute(id),
  plugins: [stripTypes, copyUploader],
  treeshake: false,
  output: { dir: "dist", preserveModules: true, preserveModulesRoot: ".", sourcemap: true },
  onwarn(warning) {
    if (warning.code !== "EMPTY_BUNDLE") throw new Error(warning.message);
  },
};
