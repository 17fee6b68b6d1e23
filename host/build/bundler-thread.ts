// The worker of background-bundler.ts.
import { parentPort } from "node:worker_threads";
import { messageOf } from "../../runtime/errors.ts";
import { packageFile } from "../support/package-files.ts";
import { bundle, type BundleOptions } from "./bundle.ts";
import { NeedsScript } from "./scripted.ts";
import { readAhead } from "./language/modules.ts";

// A small program first, so that Node has compiled the compiler by the time that the model is ready.
await readAhead([
  "board/firmware/main.ts",
  "board/builtins/index.ts",
  "board/machine/index.ts",
  "runtime/activities/driver.ts",
]);
await bundle({ entry: packageFile("board/firmware/loader.ts") });

parentPort!.on("message", (options: BundleOptions) => {
  bundle(options).then(
    (script) => parentPort!.postMessage(script),
    (error: unknown) => parentPort!.postMessage(error instanceof NeedsScript ? error.scripted : messageOf(error)),
  );
});
