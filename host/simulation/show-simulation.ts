import { Directory } from "../../runtime/network/directory.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { showPlayback } from "../console/index.ts";
import { parseDuration } from "../duration.ts";
import { loadModel } from "../load-model.ts";
import { endTimeOf } from "../mxl/model.ts";
import type { Streams } from "../running/terminal.ts";
import { simulationSource } from "../tracing/index.ts";
import { readInputs, type SimOptions } from "./print-simulation.ts";

/** Simulates a model's file in a console. Returns whether all went well. */
export async function showSimulation(file: string, options: SimOptions, streams: Streams): Promise<boolean> {
  const model = await loadModel(file);
  const until = options.until === undefined ? endTimeOf(model) : parseDuration(options.until);
  const inputs = readInputs(options, new Directory(flatten(model)));
  return showPlayback(simulationSource(model, { inputs, until }), { title: file, options, streams });
}
