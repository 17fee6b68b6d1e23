// Builds dist/ as a mirror of the source tree, so that a command loads only the modules it uses.
import { readdirSync } from "node:fs";
import { extname, isAbsolute, join } from "node:path";
import { transform } from "esbuild";
import { copyUploader } from "./scripts/copy-uploader.js";
import { prebuildBoardScripts } from "./scripts/prebuild-board-scripts.js";
import { bundlePage, PAGE } from "./scripts/bundle-page.js";

const modulesUnder = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((file) => join(folder, file))
    .filter((file) => /(?<!\.d)\.tsx?$/.test(file) && !file.startsWith(PAGE));

// A field that is first defined as undefined loses its type in V8, which slows the kernel and boxes its numbers.
const tsconfigRaw = { compilerOptions: { useDefineForClassFields: false, jsx: "react-jsx" } };

const stripTypes = {
  name: "strip-types",
  transform: (code, file) =>
    transform(code, {
      loader: extname(file).slice(1),
      target: "node20",
      sourcefile: file,
      sourcemap: true,
      tsconfigRaw,
    }),
};

export default {
  input: ["index.ts", ...["runtime", "board", "host"].flatMap(modulesUnder)],
  external: (id, importer) => importer !== undefined && !id.startsWith(".") && !isAbsolute(id),
  plugins: [stripTypes, copyUploader, bundlePage, prebuildBoardScripts],
  treeshake: false,
  output: { dir: "dist", preserveModules: true, preserveModulesRoot: ".", sourcemap: true },
  onwarn(warning) {
    if (warning.code !== "EMPTY_BUNDLE") throw new Error(warning.message);
  },
};
