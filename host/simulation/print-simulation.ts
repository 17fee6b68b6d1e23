import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { UserError } from "../../runtime/errors.ts";
import { Simulation, type PortEvent } from "../../runtime/kernel/simulation.ts";
import type { Model } from "../../runtime/model/coupled.ts";
import type { Directory } from "../../runtime/network/directory.ts";
import { portPath } from "../../runtime/network/network.ts";
import type { ConsoleOptions } from "../console/index.ts";
import { parseDuration } from "../duration.ts";
import { formatEvent, parseInput, parseValue } from "../events.ts";
import { loadModel } from "../load-model.ts";
import { endTimeOf } from "../mxl/model.ts";

export interface SimOptions extends ConsoleOptions {
  readonly until?: string;
  readonly input?: readonly string[];
  readonly watch?: readonly string[];
}

const CHUNK_LENGTH = 32_768;
/** The longest that a line waits for its chunk to fill, in milliseconds. */
const PATIENCE = 50;

/** Simulates a model's file and prints its outputs, no faster than `destination` takes them. */
export async function printSimulation(file: string, options: SimOptions, destination: Writable): Promise<void> {
  const model = await loadModel(file);
  const until = readUntil(options, model);
  const simulation = new Simulation(model);
  const { directory } = simulation;
  for (const { port, value, time } of readInputs(options, directory)) simulation.inject(port, value, time);

  let lines = "";
  const print = (event: PortEvent): void => void (lines += `${formatEvent(event, options.json === true)}\n`);
  for (const port of new Set([...directory.network.outlets.map(portPath), ...(options.watch ?? [])])) {
    simulation.onMessage(port, print);
  }

  let fault: Error | undefined;
  function* chunks(): Generator<string> {
    let flushAt = 0;
    try {
      while (simulation.next <= until && simulation.step()) {
        if (lines === "" || (lines.length < CHUNK_LENGTH && performance.now() < flushAt)) continue;
        yield lines;
        lines = "";
        flushAt = performance.now() + PATIENCE;
      }
    } catch (error) {
      fault = error as Error;
    }
    yield lines;
  }

  try {
    await pipeline(chunks, destination, { end: false });
  } catch (error) {
    // A reader such as `head` may leave early.
    if ((error as NodeJS.ErrnoException).code !== "EPIPE") throw error;
  }
  if (fault) throw fault;
}

export function readUntil({ until }: SimOptions, model: Model): number {
  const end = until === undefined ? endTimeOf(model) : parseDuration(until);
  if (end === undefined) throw new UserError("say how long to simulate, as in --until 10s");
  return end;
}

export function readInputs({ input = [] }: SimOptions, directory: Directory): PortEvent[] {
  return input.map(parseInput).map(({ port, text, time = 0 }) => {
    const { type } = directory.network.inlets[directory.inlet(port)]!;
    return { port, time, value: parseValue(port, type, text) };
  });
}
