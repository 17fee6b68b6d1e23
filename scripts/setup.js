// Installs and builds whatever is missing or stale, so that every npm script works in a fresh clone or after a pull.
// It writes only to standard error, because those scripts print JSON.
import { execSync } from "node:child_process";
import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const tree = (folder) => [folder, ...readdirSync(folder, { recursive: true }).map((file) => join(folder, file))];
const run = (command) => execSync(command, { stdio: ["ignore", 2, 2] });
const readJson = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined);

function isInstalled() {
  // A link leads to another checkout's modules, which `npm ci` would empty.
  if (lstatSync("node_modules", { throwIfNoEntry: false })?.isSymbolicLink()) return true;
  return Object.entries(readJson("package-lock.json").packages).every(
    ([folder, { version, optional }]) =>
      !folder || optional || readJson(join(folder, "package.json"))?.version === version,
  );
}

// Every native module comes built. This package's own `prepare` script would start this one again.
if (!isInstalled()) run("npm ci --include=dev --ignore-scripts --no-audit --no-fund --no-dry-run");

const sources = [
  ...["index.ts", "rollup.config.js", "package-lock.json"],
  ...["runtime", "board", "host", "scripts"].flatMap(tree),
];
// The loader is the last file that a build writes.
if (Math.max(...sources.map(modified)) > modified("dist/prebuilt/loader.js")) {
  rmSync("dist", { recursive: true, force: true });
  run("node node_modules/rollup/dist/bin/rollup --config --silent");
}
