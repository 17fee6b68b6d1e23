// Runs one of the repository's TypeScript programs against the built package: node scripts/run.js FILE [ARGUMENTS]
import "./setup.js";
import { join, relative, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";

const { build } = await import("esbuild");
const [entry] = process.argv.splice(2, 1);
const outfile = resolve("dist/programs", entry.replace(/\.ts$/, ".js"));

const useBuiltPackage = {
  name: "use-built-package",
  setup(bundler) {
    bundler.onResolve({ filter: /^(\.|chipdevs(\/host)?$)/ }, ({ path, resolveDir }) => {
      const source = path.startsWith(".")
        ? relative(".", resolve(resolveDir, path))
        : join(path.replace("chipdevs", "."), "index.ts");
      if (!["index.ts", "runtime", "board", "host"].includes(source.split(sep)[0])) return undefined;
      return { path: pathToFileURL(resolve("dist", source.replace(/\.ts$/, ".js"))).href, external: true };
    });
  },
};

await build({
  entryPoints: [resolve(entry)],
  outfile,
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
  sourcemap: true,
  plugins: [useBuiltPackage],
});
await import(pathToFileURL(outfile).href);
