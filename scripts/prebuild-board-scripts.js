// A rollup plugin that compiles this package's own programs for Espruino with the compiler that it has just built,
// so that neither a virtual board nor the flasher has to load a compiler for them. It also parses the firmware's sources.
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

const importBuilt = (module) => import(pathToFileURL(`dist/host/build/${module}.js`).href);

const firmwareFiles = () =>
  readdirSync("board/firmware", { recursive: true })
    .filter((file) => /(?<!\.d)\.ts$/.test(file))
    .map((file) => join("board/firmware", file));

function write(file, text) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

export const prebuildBoardScripts = {
  name: "prebuild-board-scripts",
  async writeBundle() {
    const { compileScript, FIRMWARE_ROOTS, PREBUILT, STORED_TREES } = await importBuilt("board-scripts");
    const { readAhead } = await importBuilt("language/modules");
    const { treesToStore } = await importBuilt("language/linking/sources");
    const files = await readAhead([...FIRMWARE_ROOTS, ...firmwareFiles()]);
    write(STORED_TREES, JSON.stringify(await treesToStore(files.sort())));
    for (const [source, built] of PREBUILT) write(built, await compileScript(source));
  },
};
