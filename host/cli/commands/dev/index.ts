// The `dev` command. A save is built while the last one runs on, so a mistake stops nothing.
import { resolve } from "node:path";
import { PassThrough } from "node:stream";
import { inspect } from "node:util";
import { UserError } from "../../../../runtime/errors.ts";
import type { Network } from "../../../../runtime/network/network.ts";
import { VirtualBoards, type Board } from "../../../boards/provider/boards.ts";
import { warmBundler } from "../../../build/background-bundler.ts";
import { PlainConsole } from "../../../observe/console/plain.ts";
import type { Coordinator } from "../../../run/coordinator.ts";
import { readKey } from "../../../boards/keys.ts";
import { VIRTUAL_NOTICE } from "../hardware.ts";
import { loadProject } from "../../../load/project/load.ts";
import { openProject } from "../../../load/project/project.ts";
import { runOn } from "../../../run/run.ts";
import { untilInterrupted } from "../../../support/interrupts.ts";
import { explain } from "../../../support/source-location.ts";
import { startWatchdog } from "../../../support/watchdog.ts";
import type { Streams } from "../../../support/text/streams.ts";
import { parseBaud } from "../../../support/text/addresses.ts";
import { Sources } from "./sources.ts";
import { buildForVirtual, RealTargets, type Release, type Target } from "./targets.ts";

export interface DevOptions {
  readonly hardware?: boolean;
  readonly port?: string;
  readonly baud?: string;
  readonly json?: boolean;
}

interface Build extends Release {
  readonly file: string;
  readonly network: Network;
}

export async function develop(named: string | undefined, options: DevOptions, streams: Streams): Promise<void> {
  const baud = parseBaud(options.baud);
  const real = options.hardware === true || options.port !== undefined;
  warmBundler({ forGood: true });
  const quitting = new AbortController();
  const note = (text: string): void => {
    if (!quitting.signal.aborted) streams.stderr.write(`${text}\n`);
  };
  const hardware = real ? new RealTargets(options) : undefined;
  const virtual = new VirtualBoards({ baud, note });
  /** The id of the program that each board has. */
  const installed = new Map<Board, number>();
  let project = await openProject(named);
  let stopLast: (() => Promise<void>) | undefined;
  let running = false;

  async function build(sources: Sources): Promise<Build> {
    if (project.file !== undefined) sources.add(resolve(project.file));
    sources.add(resolve(project.model));
    project = await openProject(named);
    sources.add(resolve(project.model));
    const { network } = await loadProject(project, sources.add);
    const release = await (hardware?.build(project, network) ?? buildForVirtual(virtual, project, network));
    return { ...release, file: project.model, network };
  }

  function report(error: unknown): void {
    const cause = error instanceof UserError ? explain(error) : inspect(error);
    note(`error: ${cause}\n${running ? "The last version runs on. " : ""}Save to try again.`);
  }

  /** A virtual board that has the program already starts it afresh, and a real one runs on. */
  async function install({ board, program, place }: Target): Promise<void> {
    if (installed.get(board) === program.id) return board.virtual?.controls.powerCycle();
    installed.delete(board);
    if (place !== undefined) note(`Flashing "${program.node}" to the hardware at ${place}`);
    await board.install(program);
    installed.set(board, program.id);
  }

  /** Returns the function that stops it. */
  async function start({ file, network, targets, listen }: Build, savedAt: number): Promise<() => Promise<void>> {
    // Real boards take turns, as they share a progress bar and the address that they dial.
    if (real) for (const target of targets) await install(target);
    else await Promise.all(targets.map(install));
    const boards = targets.map(({ board }) => board);
    // Each terminal listens to its own stream, so that listeners do not gather on the real one.
    const stdout = new PassThrough().on("data", (text: Buffer) => streams.stdout.write(text));
    let current: Coordinator | undefined;
    let stopped = false;
    let terminal: PlainConsole;

    function prepare(coordinator: Coordinator): void {
      current = coordinator;
      if (stopped) void coordinator.stop();
      for (const { program } of targets) coordinator.expect(program);
      terminal = new PlainConsole(coordinator, { stdin: streams.stdin, stderr: streams.stderr, stdout }, options);
    }

    const ended = runOn(network, boards, { listen, keyOf: (node) => readKey(file, node), note, prepare }, () => {
      running = !current!.stopped;
      if (running) note(`Running after ${Math.round(performance.now() - savedAt)} ms. Save to run again.`);
      return terminal.attend(Infinity);
    })
      .finally(() => (running = false))
      .catch(report);
    return async () => {
      stopped = true;
      await current?.stop();
      await ended;
    };
  }

  if (!real) note(VIRTUAL_NOTICE);
  streams.stdout.on("error", () => quitting.abort());
  startWatchdog();
  await untilInterrupted({ stop: () => quitting.abort() }, async () => {
    try {
      while (!quitting.signal.aborted) {
        const savedAt = performance.now();
        const sources = new Sources();
        try {
          const built = await build(sources);
          await stopLast?.();
          quitting.signal.throwIfAborted();
          stopLast = await start(built, savedAt);
        } catch (error) {
          sources.includeFolders();
          report(error);
        }
        await sources.saved(quitting.signal);
      }
    } finally {
      await stopLast?.();
      await virtual.close();
    }
  });
}
