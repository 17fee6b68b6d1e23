import { dirname, join } from "node:path";
import { UserError } from "../../../runtime/errors.ts";
import { RunConsole } from "../../observe/console/index.ts";
import type { ConsoleOptions } from "../../observe/console/options.ts";
import { Monitor } from "../../run/monitor.ts";
import { endpointAt } from "../../boards/link/switchboard.ts";
import { keysBeside } from "../../boards/keys.ts";
import { findPort } from "../../boards/transport/discovery.ts";
import { findProject } from "../../load/project/project.ts";
import { untilInterrupted } from "../../support/interrupts.ts";
import { parseDuration } from "../../support/text/duration.ts";
import type { Streams } from "../../support/text/streams.ts";
import { parseBaud } from "../../support/text/addresses.ts";

export interface MonitorOptions extends ConsoleOptions {
  readonly port?: string;
  readonly baud?: string;
  readonly listen?: string;
  readonly keys?: string;
  readonly until?: string;
}

/** Returns whether all went well. */
export async function monitorBoard(options: MonitorOptions, streams: Streams): Promise<boolean> {
  const { port, listen, baud: rate, keys } = await chooseWatched(options);
  const until = options.until === undefined ? Infinity : parseDuration(options.until);
  const baud = parseBaud(rate);
  const monitor = new Monitor(keysBeside(join(keys, "model.ts")));
  const terminal = new RunConsole({ title: (port ?? listen)!, options, streams });

  await untilInterrupted(monitor, async () => {
    await terminal.open(monitor);
    if (listen !== undefined) terminal.note(`Waiting for a board at ${await monitor.switchboard.listen(listen)}`);
    const outcome = port === undefined ? undefined : await monitor.switchboard.dial(endpointAt(port, baud));
    if (outcome instanceof UserError && !monitor.stopped) throw outcome;
    await monitor.attached();
    await terminal.attend(until);
  }).finally(() => terminal.close());
  return !terminal.failed;
}

/** The board that is named, the project's only one, or the one that is plugged in. */
async function chooseWatched(given: MonitorOptions): Promise<MonitorOptions & { keys: string }> {
  if (given.port !== undefined && given.listen !== undefined) throw new UserError("give either --port or --listen");
  const project = await findProject();
  const keys = given.keys ?? dirname(project?.model ?? ".");
  if (given.listen !== undefined) return { ...given, keys };
  const placed = [...(project?.boards ?? [])].flatMap(([node, { port, dial }]) =>
    dial ? `--listen ${dial} for "${node}"` : port ? `--port ${port} for "${node}"` : [],
  );
  if (given.port === undefined && placed.length > 1) {
    throw new UserError(`a monitor watches one board; give ${placed.join(", or ")}`);
  }
  const only = given.port === undefined && project?.boards.size === 1 ? [...project.boards.values()][0] : undefined;
  if (only?.dial !== undefined) return { listen: only.dial, keys };
  return { port: await findPort(given.port ?? only?.port), baud: given.baud ?? only?.baud, keys };
}
