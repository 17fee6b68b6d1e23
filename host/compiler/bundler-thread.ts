// The worker of background-bundler.ts.
import { parentPort } from "node:worker_threads";
import { messageOf } from "../../runtime/errors.ts";
import { bundle, type BundleOptions } from "./bundle.ts";

parentPort!.on("message", (options: BundleOptions) => {
  bundle(options).then(
    (script) => parentPort!.postMessage(script),
    (error: unknown) => parentPort!.postMessage(messageOf(error)),
  );
});
