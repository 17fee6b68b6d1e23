import { UserError } from "../../runtime/errors.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { boardsOf } from "../../runtime/network/partition.ts";
import { Coordinator } from "../coordinator/coordinator.ts";
import { Refusal } from "../coordinator/handshake.ts";
import { lineTo } from "../coordinator/switchboard.ts";
import { parseDuration } from "../duration.ts";
import { readKey } from "../flash/keys.ts";
import { loadModel } from "../load-model.ts";
import { parseBaud } from "../transport/index.ts";
import { Terminal, untilInterrupted, type Streams } from "./terminal.ts";
import { VirtualFleet } from "./virtual-fleet.ts";

export interface RunOptions {
  readonly port?: readonly string[];
  readonly baud?: string;
  readonly listen?: string;
  readonly virtual?: readonly string[];
  readonly controls?: readonly string[];
  readonly until?: string;
  readonly scale?: string;
  readonly json?: boolean;
}

/** Seconds for which the start waits for boards that dial in. Any others join later. */
const JOIN_PATIENCE = 10;

/** Returns whether all went well. */
export async function runModel(file: string, options: RunOptions, streams: Streams): Promise<boolean> {
  const { port: ports = [], listen } = options;
  const until = options.until === undefined ? Infinity : parseDuration(options.until);
  const baud = options.baud === undefined ? undefined : parseBaud(options.baud);
  const scale = parseScale(options.scale ?? "1");
  const network = flatten(await loadModel(file));
  const boards = boardsOf(network);
  const real = ports.length > 0 || listen !== undefined;
  if (real && boards.length === 0)
    throw new UserError('the model has no board; place components with { on: "myBoard" }');

  const fleet = new VirtualFleet(boards);
  try {
    await fleet.spawn(options.virtual ?? (real ? [] : boards));
    await fleet.connect(options.controls ?? []);
    const run = new Coordinator(network, { virtual: fleet.controls, scale, keyOf: (node) => readKey(file, node) });
    const terminal = new Terminal(run, streams, options.json === true, until);
    await untilInterrupted(run, async () => {
      const addresses = [...(await fleet.flash(run, (text) => terminal.note(text))), ...new Set(ports)];
      if (listen !== undefined) terminal.note(`Waiting for boards at ${await run.switchboard.listen(listen)}`);
      for (const problem of await dialAll(run, addresses, baud, listen !== undefined)) {
        terminal.note(`${problem.message}; still trying`);
      }
      await run.start(listen === undefined ? 0 : JOIN_PATIENCE);
      if (run.absent.length > 0 && !run.stopped) terminal.note(`Starting without ${run.absent.join(", ")}`);
      await terminal.attend(until);
    });
    return !terminal.failed;
  } finally {
    await fleet.close();
  }
}

/** A wrong board is an error, and so is no board at all. Otherwise, returns why some are missing. */
async function dialAll(
  run: Coordinator,
  addresses: readonly string[],
  baud: number | undefined,
  listening: boolean,
): Promise<UserError[]> {
  const outcomes = await Promise.all(addresses.map((address) => run.switchboard.dial(lineTo(address, baud))));
  if (run.stopped) return [];
  const problems = outcomes.filter((outcome) => outcome instanceof UserError);
  const fatal =
    problems.length === outcomes.length && !listening ? problems[0] : problems.find((it) => it instanceof Refusal);
  if (fatal) throw fatal;
  return problems;
}

function parseScale(text: string): number {
  const scale = Number(text.replace(/x$/, ""));
  if (scale > 0 && scale < Infinity) return scale;
  throw new UserError(`--scale takes a number above 0, such as 10 or 0.5, not "${text}"`);
}
