// The host's watchdog. A handler that never returns would keep Ctrl-C from being heard, and outputs from being made
// safe. Another thread notices, and breaks into this one, which then sees from its own stack who is to blame.
import { closeSync } from "node:fs";
import { url as debuggerAddress } from "node:inspector";
import { Worker } from "node:worker_threads";
import { packageFile } from "./package-files.ts";
import { locate } from "./source-location.ts";

export interface WatchdogData {
  /** The periods since this thread's event loop last turned. */
  readonly missed: Int32Array;
  readonly period: number;
  /** What breaks in. */
  readonly expression: string;
}

const PERIOD = 1000;
const STUCK_SECONDS = 10;
const STUCK = `the model has run for ${STUCK_SECONDS} s without a pause`;
const STALLED = "chipdevs:stalled";
/** What a stack calls the code of a virtual board in Node. */
const BOARD_SCRIPT = /evalmachine\.|\(eval at .*virtual.node.interpreter/;
/** A model may take its time to load and to wire itself. */
const BUILDING = /\bat (loadModel|flatten) \(/;

let isWatching = false;
let onStuck: ((message: string) => void) | undefined;

/** From now on, ends the process if a model's code holds it up. The latest `tell` is told why, just before. */
export function startWatchdog(tell?: (message: string) => void): void {
  onStuck = tell;
  if (isWatching) return;
  isWatching = true;
  const missed = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  let strikes = 0;
  let lastStrike = 0;

  setInterval(() => (strikes = Atomics.store(missed, 0, 0)), PERIOD).unref();
  process.on(STALLED, () => {
    // After a blocking call, such as a write to a paused terminal, all that broke in meanwhile arrive together.
    if (performance.now() < lastStrike + PERIOD / 2 || debuggerAddress()) return;
    lastStrike = performance.now();
    const place = runningNow();
    if (place === undefined || ++strikes * PERIOD < STUCK_SECONDS * 1000) return;
    try {
      onStuck?.(STUCK);
    } finally {
      giveUp(place);
    }
  });
  const workerData: WatchdogData = { missed, period: PERIOD, expression: `process.emit("${STALLED}")` };
  new Worker(packageFile("dist/host/support/watchdog-thread.js"), { workerData, execArgv: [] }).unref();
}

/** Where the model is running, if it is. */
function runningNow(): string | undefined {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = Infinity;
  const here = new Error();
  Error.stackTraceLimit = stackTraceLimit;
  if (BUILDING.test(here.stack!)) return undefined;
  const line = locate(here);
  return line ? `at ${line}` : BOARD_SCRIPT.test(here.stack!) ? "on a virtual board" : undefined;
}

function giveUp(place: string): never {
  // Last of all, once outputs are safe and a console has given the terminal back.
  process.on("exit", () => {
    console.error(`error: ${STUCK}; look for a loop that never ends\n    ${place}`);
    // Node would go on to say that it waits for a debugger.
    closeSync(process.stderr.fd);
  });
  process.exit(1);
}
