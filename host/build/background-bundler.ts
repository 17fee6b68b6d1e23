// Bundles on another thread, which can get ready while a model is loaded and holds up no board that is running.
import { once } from "node:events";
import { isDeepStrictEqual } from "node:util";
import { Worker } from "node:worker_threads";
import { UserError } from "../../runtime/errors.ts";
import { packageFile } from "../support/package-files.ts";
import type { BundleOptions, Script } from "./bundle.ts";
import { NeedsScript, type Scripted } from "./scripted.ts";

/** Milliseconds without work after which the thread ends, as it holds a whole compiler in memory. */
const IDLE_MILLISECONDS = 5000;
const MOST_REMEMBERED = 16;

let worker: Worker | undefined;
let retirement: NodeJS.Timeout | undefined;
let stays = false;
let idle: Promise<unknown> = Promise.resolve();
/** Boards whose code is the same, as a fleet's usually is, are bundled once. */
const scripts = new Map<BundleOptions, Promise<Script>>();

/** Starts the thread ahead of its first job. An idle thread never keeps the process alive. */
export function warmBundler({ forGood = false } = {}): void {
  stays ||= forGood;
  if (worker) return;
  start();
  rest();
}

export function bundleInBackground(options: BundleOptions): Promise<Script> {
  for (const [known, script] of scripts) if (isDeepStrictEqual(known, options)) return script;
  const script = idle.then(() => ask(options));
  if (scripts.size === MOST_REMEMBERED) scripts.clear();
  scripts.set(options, script);
  idle = script.catch(() => scripts.delete(options));
  return script;
}

async function ask(options: BundleOptions): Promise<Script> {
  const thread = worker ?? start();
  clearTimeout(retirement);
  thread.ref();
  try {
    thread.postMessage(options);
    const [answer] = (await once(thread, "message")) as [Script | Scripted[] | string];
    if (Array.isArray(answer)) throw new NeedsScript(answer);
    if (typeof answer === "string") throw new UserError(answer);
    return answer;
  } finally {
    rest();
  }
}

function start(): Worker {
  worker = new Worker(packageFile("dist/host/build/bundler-thread.js"), { execArgv: [] });
  return worker.on("error", retire);
}

function rest(): void {
  worker?.unref();
  if (!stays) retirement = setTimeout(retire, IDLE_MILLISECONDS).unref();
}

function retire(): void {
  clearTimeout(retirement);
  void worker?.terminate();
  worker = undefined;
  scripts.clear();
}
