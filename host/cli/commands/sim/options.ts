import { UserError } from "../../../../runtime/errors.ts";
import type { PortEvent } from "../../../../runtime/kernel/simulation.ts";
import type { Model } from "../../../../runtime/model/coupled.ts";
import type { Directory } from "../../../../runtime/network/directory.ts";
import { isTask, pathOf } from "../../../../runtime/network/network.ts";
import type { ConsoleOptions } from "../../../observe/console/options.ts";
import { endTimeOf } from "../../../load/mxl/model.ts";
import { parseDuration } from "../../../support/text/duration.ts";
import { parseInput, parseValue } from "../../../support/text/messages.ts";

export interface SimOptions extends ConsoleOptions {
  readonly until?: string;
  readonly date?: string;
  readonly input?: readonly string[];
  readonly cut?: readonly string[];
  readonly watch?: readonly string[];
  readonly port?: readonly string[];
  readonly virtual?: readonly string[];
  readonly flash?: readonly string[];
  readonly baud?: string;
  readonly timeout?: string;
}

export function readEnd({ until }: SimOptions, model: Model): number | undefined {
  return until === undefined ? endTimeOf(model) : parseDuration(until);
}

/** Printing, unlike a console, needs an end. */
export function readUntil(options: SimOptions, model: Model): number {
  const end = readEnd(options, model);
  if (end === undefined) throw new UserError("say how long to simulate, as in --until 10s");
  return end;
}

export function parseCut(text: string): ReturnType<typeof parseInput> {
  if (/^[^=]+=.+@.+$/.test(text)) return parseInput(text);
  throw new UserError(`--cut takes a node, how long and when, such as fridge=10m@2d, not "${text}"`);
}

export function readInputs({ input = [] }: SimOptions, directory: Directory): PortEvent[] {
  return input.map(parseInput).map(({ port, text, time = 0 }) => {
    if (port.includes(".") && directory.network.atoms.some((atom) => isTask(atom) && pathOf(atom) === port)) {
      throw new UserError(`${port} is not an input; to set a sensor at a time, use \`run --scale max\` or testModel`);
    }
    const { type } = directory.network.inlets[directory.inlet(port)]!;
    return { port, time, value: parseValue(port, type, text) };
  });
}
