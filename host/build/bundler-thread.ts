// The worker of background-bundler.ts.
import { readFileSync } from "node:fs";
import { parentPort } from "node:worker_threads";
import { messageOf } from "../../runtime/errors.ts";
import { packageFile } from "../support/package-files.ts";
import { FIRMWARE_ROOTS, STORED_TREES } from "./board-scripts.ts";
import { bundle, type BundleOptions } from "./bundle.ts";
import { useStoredTrees } from "./language/linking/sources.ts";
import type { StoredTrees } from "./language/linking/stored-trees.ts";
import { readAhead } from "./language/modules.ts";
import { NeedsScript } from "./scripted.ts";

useStoredTrees(JSON.parse(readFileSync(packageFile(STORED_TREES), "utf8")) as StoredTrees);

// A small program first, so that Node has compiled the compiler by the time that the model is ready.
await readAhead(FIRMWARE_ROOTS);
await bundle({ entry: packageFile("board/firmware/loader.ts") });

parentPort!.on("message", (options: BundleOptions) => {
  bundle(options).then(
    (script) => parentPort!.postMessage(script),
    (error: unknown) => parentPort!.postMessage(error instanceof NeedsScript ? error.scripted : messageOf(error)),
  );
});
