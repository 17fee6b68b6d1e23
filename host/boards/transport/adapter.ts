// This computer's Bluetooth adapter, which every scan and connection shares.
import { messageOf } from "../../../runtime/errors.ts";
import { ConnectionError } from "./connection.ts";
import { createCentral, type Central, type Peripheral } from "./noble.ts";

/** Milliseconds. An adapter that is in use keeps the process alive, so it is let go, but not between two dials. */
const LINGER = 2500;
const POWER_TIMEOUT = 5000;
const SCAN_TIME = 6000;

let starting: Promise<Central> | undefined;
let users = 0;
let lingering: NodeJS.Timeout | undefined;
let turns: Promise<unknown> = Promise.resolve();

/** Runs a job when no other is running, as an adapter scans for one board, and connects to one, at a time. */
export function withAdapter<Result>(job: (central: Central) => Promise<Result>): Promise<Result> {
  const result = turns.then(async () => job(await (starting ??= start())));
  turns = result.catch(() => undefined);
  holdAdapter(turns);
  return result;
}

export function holdAdapter(until: Promise<unknown>): void {
  users++;
  clearTimeout(lingering);
  void until.then(() => {
    if (--users === 0) lingering = setTimeout(() => void stop(), LINGER).unref();
  });
}

async function start(): Promise<Central> {
  const central = await createCentral();
  const listeners = process.listeners("SIGINT");
  try {
    const powered = central.waitForPoweredOnAsync(POWER_TIMEOUT);
    // On Linux the library would exit at Ctrl-C, before a run has made its outputs safe and closed its recording.
    for (const added of process.listeners("SIGINT")) if (!listeners.includes(added)) process.off("SIGINT", added);
    await powered;
    return central;
  } catch (cause) {
    starting = undefined;
    const { state } = central;
    stopQuietly(central);
    if (state !== "unauthorized") {
      throw new ConnectionError("missing", `Bluetooth is not on, or this computer has none (${messageOf(cause)})`);
    }
    const remedy = "allow it in the system's settings, or on Linux give Node the capability cap_net_raw";
    throw new ConnectionError("permission", `no permission to use Bluetooth; ${remedy}`);
  }
}

async function stop(): Promise<void> {
  const stopping = starting;
  starting = undefined;
  await stopping?.then(stopQuietly, () => undefined);
}

function stopQuietly(central: Central): void {
  try {
    central.stop();
  } catch {
    // It never started.
  }
}

/** Scans until it has found the one that is wanted, or for a few seconds. A name may come after the first sighting. */
export async function scan(
  central: Central,
  isWanted: (found: Peripheral) => boolean,
): Promise<Peripheral | undefined> {
  let finish: (found?: Peripheral) => void;
  const finding = new Promise<Peripheral | undefined>((resolve) => (finish = resolve));
  const timer = setTimeout(() => finish(), SCAN_TIME);
  const see = (peripheral: Peripheral): void => {
    if (isWanted(peripheral)) finish(peripheral);
  };
  central.on("discover", see);
  try {
    await central.startScanningAsync([], true);
    const found = await finding;
    await central.stopScanningAsync();
    return found;
  } catch (cause) {
    throw new ConnectionError("unreachable", `cannot scan for Bluetooth boards: ${messageOf(cause)}`, { cause });
  } finally {
    clearTimeout(timer);
    central.off("discover", see);
  }
}
