// What `doctor` learns from one board. A program that runs there is not stopped, and none of its messages is taken.
import { profileNamed } from "../../../../board/profiles/index.ts";
import { UserError } from "../../../../runtime/errors.ts";
import { FAULT, MANIFEST } from "../../../../runtime/protocol/link.ts";
import { LOCK_STEP_BOARD } from "../../../../runtime/protocol/lock-step.ts";
import type { Partition } from "../../../../runtime/network/partition.ts";
import { buildShare } from "../../../build/firmware.ts";
import { isSameManifest, LONGEST_MANIFEST, parseManifest } from "../../../contracts/manifest.ts";
import { recognise, withInstallAdvice } from "../../../boards/flash/recognise.ts";
import { LONGEST_REPORT, readCounts, readFault } from "../../../boards/link/reports.ts";
import { describeFault } from "../../../contracts/events.ts";
import { NO_KEYS, type Keys } from "../../../boards/link/handshake.ts";
import { Session, Silence } from "../../../boards/link/session.ts";
import { linkClock } from "../../../support/clocks/waiting.ts";
import { connect, CONSOLE_BAUDS } from "../../../boards/transport/index.ts";
import { isSerial, parseBaud } from "../../../support/text/addresses.ts";
import { askConsole, identityIn, noConsoleError } from "../../../boards/transport/probe.ts";

interface Finding {
  readonly verdict: "good" | "note" | "bad";
  readonly subject: string;
  /** What was found and, if it is bad, how to mend it. */
  readonly text: string;
}

export type Checks = AsyncGenerator<Finding, void, void>;

export const good = (subject: string, text: string): Finding => ({ verdict: "good", subject, text });
export const note = (subject: string, text: string): Finding => ({ verdict: "note", subject, text });
export const bad = (subject: string, text: string): Finding => ({ verdict: "bad", subject, text });

interface Expectation {
  readonly keys?: Keys | undefined;
  readonly node?: string | undefined;
  readonly board?: string | undefined;
  readonly baud?: string | undefined;
  readonly parts?: Partition | undefined;
}

/** Milliseconds, the longer of which allows for a board that resets when its port is opened. */
const BRIEFLY = 200;
const PATIENTLY = 3000;
const ROUND_TRIPS = 5;
const FLASH = 'use "chipdevs flash"';

export async function* examineBoard(address: string, expected: Expectation): Checks {
  const profile = expected.board === undefined ? undefined : profileNamed(expected.board);
  const usual = [...new Set([profile?.console.baud ?? [], CONSOLE_BAUDS].flat())];
  const rates =
    expected.baud !== undefined ? [parseBaud(expected.baud)] : isSerial(address) ? usual : usual.slice(0, 1);
  let heard = "";
  for (const baud of rates) {
    const connection = await connect(address, { baud });
    const session = new Session(connection, { ...NO_KEYS, ...expected.keys }, linkClock);
    try {
      if (baud === rates[0]) yield good("port", `${address} is free and may be opened`);
      let said = await askConsole(connection, BRIEFLY);
      const greeting = identityIn(said) ? undefined : await session.greet(PATIENTLY / 1000).catch(ignoreSilence);
      if (greeting?.boot === LOCK_STEP_BOARD) throw new UserError(`the board is flashed for lock-step; ${FLASH}`);
      if (greeting) return yield* examineProgram(session, expected);
      if (!identityIn(said)) said += await askConsole(connection, PATIENTLY / 2);
      const identity = identityIn(said);
      heard ||= said;
      if (!identity) continue;
      const { title } = recognise(identity, profile);
      yield good("firmware", `Espruino ${identity.version} on the ${title}`);
      return yield bad("link", `the board is running no model; ${FLASH}`);
    } catch (error) {
      if (error instanceof Silence) return yield bad("link", "the board stopped answering; check its cable and power");
      return yield unfit(error);
    } finally {
      session.release();
      await connection.close();
    }
  }
  yield unfit(withInstallAdvice(noConsoleError(address, heard), profile));
}

async function* examineProgram(session: Session, { node, parts }: Expectation): Checks {
  const text = await session.read(MANIFEST, LONGEST_MANIFEST);
  const manifest = parseManifest(text);
  const report = await session.read(FAULT, LONGEST_REPORT);
  const before = { time: performance.now(), damaged: session.damagedFrames };
  for (let trip = 0; trip < ROUND_TRIPS; trip++) await readCounts(session);
  const answers = `the board answers in ${Math.ceil((performance.now() - before.time) / ROUND_TRIPS)} ms`;
  yield session.damagedFrames === before.damaged
    ? good("link", answers)
    : bad("link", `${answers}, but frames are damaged; try a shorter cable, and check its ground`);

  const runs = `the board runs "${manifest.node}"`;
  const built = parts?.boards.has(manifest.node)
    ? await buildShare(parts, manifest.node, manifest.settings)
    : undefined;
  const current = built && isSameManifest(built.manifest, text) ? built : undefined;
  if (node !== undefined && node !== manifest.node) {
    yield bad("firmware", `${runs}, not "${node}"; correct its "port", or ${FLASH}`);
  } else if (parts && !current) {
    yield bad("firmware", `${runs}, but not as the model now builds it; ${FLASH}`);
  } else yield good("firmware", current ? `${runs}, as the model builds it` : runs);
  if (report === "") return;
  const fault = describeFault(readFault(report, manifest, current));
  yield bad("program", `it has stopped: ${fault}; mend that, and ${FLASH}`);
}

function unfit(error: unknown): Finding {
  if (error instanceof UserError) return bad("firmware", error.message);
  throw error;
}

function ignoreSilence(error: unknown): undefined {
  if (!(error instanceof Silence)) throw error;
}
