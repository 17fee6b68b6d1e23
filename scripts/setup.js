// Installs and builds whatever is missing or stale, so that every npm script works in a fresh clone.
// It writes only to standard error, because those scripts print JSON.
import { execSync } from "node:child_process";
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const tree = (folder) => [folder, ...readdirSync(folder, { recursive: true }).map((file) => join(folder, file))];
const run = (command) => execSync(command, { stdio: ["ignore", 2, 2] });

// The only install scripts belong to the uploader's Bluetooth and WebRTC extras, which are never loaded.
if (!modified("node_modules/.package-lock.json")) run("npm ci --include=dev --ignore-scripts --no-audit --no-fund");

const sources = ["index.ts", "rollup.config.js", ...["runtime", "board", "host"].flatMap(tree)];
if (Math.max(...sources.map(modified)) > modified("dist/index.js")) {
  rmSync("dist", { recursive: true, force: true });
  run("node node_modules/rollup/dist/bin/rollup --config --silent");
}
