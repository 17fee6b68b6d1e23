import { EventEmitter, once } from "node:events";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { VIRTUAL_PROFILE } from "../../board/profiles/index.ts";
import { SLOTS } from "../../board/slots.ts";
import type { Bench, Report } from "../../board/virtual/bench.ts";
import { messageOf, UserError } from "../../runtime/errors.ts";
import { BOOT_CODE, loaderScript, slotImage, type StoredProgram } from "../flash/image.ts";
import { paced, ptyCable, tcpCable, type Cable } from "./cable.ts";
import { checkEmulated, createEffects, serveControls, type Controls } from "./controls.ts";
import { createEspruinoMachine, findEspruino } from "./espruino-machine.ts";
import type { Files, InterpreterName, Machine, Surroundings } from "./machine.ts";
import { createNodeMachine } from "./node/machine.ts";
import { createWatchdog } from "./watchdog.ts";

const BOOT_TIMEOUT = 60_000;

export interface VirtualBoardOptions {
  /** By default the real one, if it is on PATH. */
  readonly interpreter?: InterpreterName | undefined;
  readonly link?: "tcp" | "pty" | undefined;
  /** TCP ports on loopback. By default, any that are free. */
  readonly port?: number | undefined;
  readonly controlPort?: number | undefined;
  /** Where its Storage is kept. Without one, Storage outlasts power cycles but not `close`. */
  readonly folder?: string | undefined;
  /** What it starts with, as if that had been flashed. */
  readonly program?: StoredProgram | string | undefined;
  readonly devices?: Bench["devices"] | undefined;
  readonly network?: Bench["network"];
  /** Slows the link to the speed of a wire. */
  readonly baud?: number | undefined;
  /** Without it, a Node interpreter is faster and a stuck program stays stuck. */
  readonly watchdog?: boolean | undefined;
}

export interface VirtualBoard extends Controls {
  /** Its serial port, for `connect` and `flash`. */
  readonly address: string;
  /** For `connectControls`. */
  readonly controlAddress: string;
  readonly interpreter: InterpreterName;
  readonly close: () => Promise<void>;
}

/** Starts a virtual board in this process. The real interpreter is always a child process. */
export async function startVirtualBoard(options: VirtualBoardOptions = {}): Promise<VirtualBoard> {
  const { baud, devices = {}, network } = options;
  const interpreter = options.interpreter ?? (findEspruino() ? "espruino" : "node");
  const bench: Bench = { poweredAt: 0, devices, values: {}, faults: {}, network };
  const effects = createEffects();
  const watchdog = createWatchdog(() => void restart(false));
  const overWire = (deliver: (text: string) => void): typeof deliver => (baud ? paced(baud, deliver) : deliver);
  const boots = new EventEmitter();
  const cleanups: (() => Promise<void>)[] = [];
  let machine: Machine | undefined;
  let cable: Cable | undefined;
  let switching = Promise.resolve();

  function report(event: Report): void {
    if (event.kind === "boot") {
      effects.release();
      boots.emit("boot");
    } else if (event.kind === "effect") effects.announce(event.id, event.value);
    else if (event.kind === "kick" && options.watchdog !== false) watchdog.kick(event.seconds);
  }

  function restart(losesPower: boolean): Promise<void> {
    return (switching = switching.then(async () => {
      await machine?.powerOff();
      watchdog.stop();
      effects.release();
      if (machine && losesPower) bench.poweredAt = machine.now();
      machine?.powerOn();
    }));
  }

  async function close(): Promise<void> {
    const stopping = machine;
    machine = undefined;
    await switching;
    await stopping?.powerOff();
    watchdog.stop();
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  }

  const controls: Controls = {
    onEffect: effects.onEffect,
    powerCycle: () => restart(true),
    attach(attached) {
      checkEmulated(attached);
      bench.devices = attached;
      machine?.obey({ kind: "attach", devices: attached });
    },
    set(id, value) {
      bench.values[id] = value;
      machine?.obey({ kind: "set", id, value });
    },
    setFault(id, fault) {
      bench.faults[id] = fault;
      machine?.obey({ kind: "fault", id, fault });
    },
  };

  checkEmulated(devices);
  try {
    const receive = overWire((text) => machine?.receive(text));
    cable = await (options.link === "pty" ? ptyCable(receive) : tcpCable(options.port ?? 0, receive));
    cleanups.push(cable.close);
    const controlServer = await serveControls(controls, options.controlPort ?? 0);
    cleanups.push(controlServer.close);
    const surroundings = { bench, report, transmit: overWire(cable.write), crashed: () => void restart(false) };
    machine = await createMachine(interpreter, options, surroundings, cleanups);
    // On a busy computer the interpreter is slow to start, and a host would take that for a dead board.
    const booted = once(boots, "boot", { signal: AbortSignal.timeout(BOOT_TIMEOUT) }).catch((cause: unknown) => {
      throw new UserError(`the virtual board's interpreter, ${interpreter}, did not start`, { cause });
    });
    await Promise.all([booted, restart(true)]);
    return { ...controls, address: cable.address, controlAddress: controlServer.address, interpreter, close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function createMachine(
  interpreter: InterpreterName,
  { folder: given, program, watchdog = true }: VirtualBoardOptions,
  surroundings: Surroundings,
  cleanups: (() => Promise<void>)[],
): Promise<Machine> {
  // The board overwrites and deletes files, so it keeps out of the way of any that the folder already has.
  const folder = given === undefined ? undefined : join(given, `chipdevs-${interpreter}`);
  const files = program === undefined ? {} : await flashedFiles(program);
  if (folder !== undefined) {
    await mkdir(folder, { recursive: true }).catch((cause: unknown) => {
      throw new UserError(`cannot keep the board's storage in ${folder}: ${messageOf(cause)}`, { cause });
    });
  }
  if (interpreter === "node") return createNodeMachine(folder, files, surroundings, watchdog);

  const executable = findEspruino();
  if (!executable) throw new UserError('espruino-linux is not on PATH; put it there, or use the "node" interpreter');
  const home = folder ?? (await mkdtemp(join(tmpdir(), "chipdevs-board-")));
  if (folder === undefined) cleanups.push(() => rm(home, { recursive: true, force: true }));
  return createEspruinoMachine(resolve(executable), resolve(home), files, surroundings);
}

async function flashedFiles(program: StoredProgram | string): Promise<Files> {
  const [slot, spare] = SLOTS;
  const header = { slot, generation: 1, port: VIRTUAL_PROFILE.console.device, console: null };
  const { body, seal } = slotImage(header, typeof program === "string" ? { code: program } : program);
  // A folder may hold a later generation in the spare slot.
  return { [BOOT_CODE]: await loaderScript(), [slot]: body + seal, [spare]: "empty" };
}
