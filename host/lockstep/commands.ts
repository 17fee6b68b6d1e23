// `sim` across nodes, and `serve`.
import { once } from "node:events";
import type { Writable } from "node:stream";
import { UserError } from "../../runtime/errors.ts";
import { parseDuration } from "../duration.ts";
import { formatEvent, parseInput, parseValue } from "../events.ts";
import { ensureKey, readKey } from "../flash/keys.ts";
import { loadModel } from "../load-model.ts";
import { readUntil, type SimOptions } from "../simulation/print-simulation.ts";
import { parseBaud } from "../transport/index.ts";
import { isLoopback } from "../transport/trust.ts";
import { LockStep } from "./lock-step.ts";
import { VIRTUAL } from "./peers.ts";
import { serveNode } from "./serve.ts";

export interface LockStepCommandOptions extends SimOptions {
  readonly port?: readonly string[];
  readonly virtual?: readonly string[];
  readonly flash?: readonly string[];
  readonly baud?: string;
  readonly timeout?: string;
}

/** Prints what `printSimulation` does, no faster than `destination` takes it. */
export async function printLockStep(
  file: string,
  options: LockStepCommandOptions,
  destination: Writable,
): Promise<void> {
  const model = await loadModel(file);
  const until = readUntil(options, model);
  const inputs = (options.input ?? []).map(parseInput);
  const run = await LockStep.open(model, {
    nodes: placesOf(options),
    watch: options.watch,
    flash: options.flash,
    baud: options.baud === undefined ? undefined : parseBaud(options.baud),
    timeout: options.timeout === undefined ? undefined : parseDuration(options.timeout),
    keyOf: (node) => readKey(file, node),
  });
  let broken: NodeJS.ErrnoException | undefined;
  destination.on("error", (error) => (broken = error));
  try {
    for (const { port, text, time } of inputs) {
      const { type } = run.directory.network.inlets[run.directory.inlet(port)]!;
      run.inject(port, parseValue(port, type, text), time);
    }
    run.onOutput(async (event) => {
      if (broken) throw broken;
      if (!destination.write(`${formatEvent(event, options.json === true)}\n`)) await once(destination, "drain");
    });
    await run.run(until);
  } catch (error) {
    // A reader such as `head` may leave early.
    if (broken?.code !== "EPIPE") throw error;
  } finally {
    await run.close();
  }
}

function placesOf({ port = [], virtual = [] }: LockStepCommandOptions): Record<string, string> {
  const places = new Map<string, string>();
  for (const text of [...port, ...virtual.map((node) => `${node}=${VIRTUAL}`)]) {
    const [, node, address] = /^\s*([^=\s]+)\s*=\s*(\S.*)$/.exec(text) ?? [];
    if (!node) throw new UserError(`say which node is there: --port NODE=${text}`);
    if (places.has(node)) throw new UserError(`the node "${node}" is given two places`);
    places.set(node, address!.trim());
  }
  return Object.fromEntries(places);
}

export interface ServeCommandOptions {
  readonly node: string;
  readonly listen?: string;
}

/** Serves until the process is ended. */
export async function serveModel(file: string, { node, listen }: ServeCommandOptions): Promise<void> {
  const model = await loadModel(file);
  const key = listen === undefined || isLoopback(listen) ? undefined : await ensureKey(file, node);
  const { address } = await serveNode(model, { node, listen, key });
  console.log(`Serving "${node}" at ${address}`);
  if (key) console.log("The coordinator needs its key: copy the .chipdevs folder beside the model to that computer.");
}
