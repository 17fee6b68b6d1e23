// The `flash` command.
import { profileNamed, supportsFirmware, VIRTUAL_PROFILE, type BoardProfile } from "../../board/profiles/index.ts";
import { UserError } from "../../runtime/errors.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { partition, type Partition } from "../../runtime/network/partition.ts";
import type { Firmware } from "../compiler/firmware.ts";
import { awaitGreeting } from "../coordinator/greeting.ts";
import { buildFitting } from "../fit/index.ts";
import { loadModel } from "../load-model.ts";
import { DEFAULT_BAUD, parseBaud, parseTcp } from "../transport/index.ts";
import { flash } from "./cable.ts";
import { ensureKey, readKey } from "./keys.ts";
import type { FlashResult, InstallOptions } from "./options.ts";
import { wifiPassword } from "./password.ts";
import { update } from "./update.ts";

export interface FlashModelOptions {
  readonly port?: string;
  readonly baud?: string;
  readonly node?: string;
  readonly board?: string;
  readonly wifi?: string;
  readonly dial?: string;
  readonly update?: boolean;
  readonly console?: string;
  readonly erase?: boolean;
  readonly jit?: boolean;
}

/** Earlier versions of the JIT have known faults, such as in fractional constants. */
const JIT_FIRMWARE = "2v29";
const BAR_WIDTH = 30;
const UNREACHABLE_HOSTS = ["0.0.0.0", "::"];

export async function flashModel(file: string, options: FlashModelOptions): Promise<void> {
  const dial = dialAddress(options);
  if (!options.update && options.port === undefined) {
    throw new UserError('say where the board is with --port; "chipdevs ports" lists the serial ports');
  }
  const baud = options.baud === undefined ? undefined : parseBaud(options.baud);
  const profile = options.board === undefined ? undefined : profileNamed(options.board);
  const parts = partition(flatten(await loadModel(file)));
  const node = options.node ?? onlyBoard(parts);
  const installing = await prepare(parts, node, profile, dial !== undefined, options.jit === true);

  let result: FlashResult;
  if (dial && options.update) {
    const key = await readKey(file, node);
    if (!key) throw new UserError(`"${node}" has no key here; flash it by cable first, with --wifi`);
    console.error(`Waiting for "${node}" to dial ${options.dial!}`);
    result = await update({ ...installing(key), wifi: { ...dial, key } });
  } else {
    const ssid = options.wifi!;
    const wifi = dial && { ...dial, ssid, password: await wifiPassword(ssid), key: await ensureKey(file, node) };
    const { port, console, erase } = options;
    result = await flash({ ...installing(wifi?.key), address: port!, baud, wifi, console, erase });
  }
  console.log(
    `"${node}" is running on the ${result.profile.title} (Espruino ${result.version}): ${result.bytes} bytes.`,
  );
  if (!dial && result.baud !== DEFAULT_BAUD) console.log(`Give --baud ${result.baud!} to run and monitor.`);
}

function dialAddress({ wifi, update, dial }: FlashModelOptions): { host: string; port: number } | undefined {
  const wireless = wifi !== undefined || update === true;
  if (wireless !== (dial !== undefined)) {
    throw new UserError("--dial goes with --wifi or --update, and gives this computer's address and a port");
  }
  const address = dial === undefined ? undefined : parseTcp(dial);
  if (address && (!address.port || UNREACHABLE_HOSTS.includes(address.host))) {
    throw new UserError(
      `a board cannot dial ${dial!}; give this computer's address and a port, like 192.168.1.20:7420`,
    );
  }
  return address;
}

function onlyBoard({ boards }: Partition): string {
  const [first, ...others] = boards.keys();
  if (first === undefined)
    throw new UserError('nothing in the model is on a board; place a component with { on: "name" }');
  if (others.length)
    throw new UserError(`the model has several boards; choose with --node ${[...boards.keys()].join(" or ")}`);
  return first;
}

/** Builds at once, so that a mistake in the model is found before any board is stopped. */
async function prepare(
  parts: Partition,
  node: string,
  profile: BoardProfile | undefined,
  wireless: boolean,
  jit: boolean,
): Promise<(key: string | undefined) => InstallOptions> {
  async function build(target = VIRTUAL_PROFILE): Promise<Firmware> {
    return (await buildFitting(parts, node, target, wireless ? "wifi" : "serial", jit)).firmware;
  }

  let firmware = await build(profile);
  return (key) => ({
    code: firmware.code,
    manifest: firmware.manifest,
    profile,
    async tailor(found, version) {
      if (jit && !supportsFirmware({ minimumFirmware: JIT_FIRMWARE }, version)) {
        throw new UserError(
          `--jit needs Espruino ${JIT_FIRMWARE} or later, and the board has ${version}. ${found.install}`,
        );
      }
      return (firmware = found === profile ? firmware : await build(found));
    },
    greeted: (connection) => awaitGreeting(connection, firmware, key),
    onProgress: showProgress,
  });
}

function showProgress(sent: number, total: number): void {
  const done = sent === total;
  if (process.stderr.isTTY) {
    const bar = "#".repeat(Math.round((BAR_WIDTH * sent) / total)).padEnd(BAR_WIDTH, ".");
    process.stderr.write(`\r[${bar}] ${sent} of ${total} bytes${done ? ", verified\n" : ""}`);
  } else if (done || !sent) console.error(done ? "Stored and verified" : `Sending ${total} bytes`);
}
