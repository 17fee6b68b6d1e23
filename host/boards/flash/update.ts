// Replacing the program on a board, by radio. The new one is sealed only after it has run and greeted the
// host, so until then any reset brings the previous one back.
import { linkedThrough, profileWithId } from "../../../board/profiles/index.ts";
import { HEADER_SIZE, NETWORK_SUFFIX, type SlotHeader } from "../../../board/firmware/slots.ts";
import { UserError } from "../../../runtime/errors.ts";
import { ConnectionError, type Connection } from "../transport/index.ts";
import type { Identity } from "../transport/probe.ts";
import { callBoard, type Called } from "./calling.ts";
import { awaitBoard, NETWORK_TIMEOUT, type Dialled, type Meeting } from "./dial-in.ts";
import { UPDATING_ROOM, literal, slotImage, type Image } from "../../build/image.ts";
import { retireLog } from "./old-log.ts";
import { greetingProblem, type FlashResult, type Installed, type InstallOptions } from "./options.ts";
import { measure, recognise } from "./recognise.ts";
import { STORAGE, type Remote } from "./remote.ts";
import { greetAfterReset, isOnBattery, manifestIn, runningManifest } from "./running.ts";
import * as storage from "./storage.ts";
import { remoteThrough } from "./tunnel-remote.ts";

export interface UpdateOptions extends InstallOptions {
  /** As the board was given them by cable. The rest of its settings stay as they are, and never cross the network. */
  readonly wifi?: Dialled;
  /** In place of that. */
  readonly bluetooth?: Called;
}

interface Caller {
  readonly connection: Connection;
  readonly remote: Remote;
}

/** A program that is stored, but not sealed. */
interface Trial {
  readonly header: SlotHeader;
  readonly image: Image;
  readonly program: Installed;
  /** The manifest of the program that it replaces. */
  readonly replaced: string;
  /** Whether the watchdog would reset the board before the program first feeds it. */
  readonly resets: boolean;
}

const TRIAL_FILE = "devs.trial";
/** Milliseconds by which a program on trial outlasts the host's wait for it. */
const TRIAL_MARGIN = 3000;
const REPLY_TIME = 200;

export async function update(options: UpdateOptions): Promise<FlashResult> {
  const { wifi, bluetooth, greetingTimeout = NETWORK_TIMEOUT } = options;
  const admit = (connection: Connection): Promise<Caller> =>
    Promise.resolve({ connection, remote: remoteThrough(connection) });
  const meeting = wifi ? await awaitBoard(wifi, admit) : callBoard(bluetooth!, admit);

  async function storeAndTry(): Promise<{ result: FlashResult; trial: Trial }> {
    const { remote, result, trial } = await store(meeting, options);
    const returning = meeting.expect();
    await startTrial(remote, trial, greetingTimeout + TRIAL_MARGIN);
    await judgeTrial(returning, trial, options, greetingTimeout);
    return { result, trial };
  }

  const { result, trial } = await storeAndTry().finally(meeting.close);
  if (trial.resets && bluetooth)
    await greetAfterReset(trial.replaced, trial.program, () => callBoard(bluetooth, options.greeted));
  return result;
}

async function nextCall(meeting: Meeting<Caller>): Promise<Remote> {
  const calling = meeting.expect();
  if (await greetingProblem(calling, NETWORK_TIMEOUT)) throw new ConnectionError("unreachable", meeting.whyNot());
  return (await calling).remote;
}

async function store(
  meeting: Meeting<Caller>,
  options: UpdateOptions,
): Promise<{ remote: Remote; result: FlashResult; trial: Trial }> {
  let remote = await nextCall(meeting);
  const running = (await remote.evaluate(
    "{board:process.env.BOARD,version:process.env.VERSION," +
      "generation:chipdevs.generation,port:chipdevs.port,console:chipdevs.console}",
  )) as Identity & SlotHeader;
  const profile = recognise(running, options.profile, options.wifi ? "wifi" : "bluetooth");
  const board = profileWithId(running.board)!;
  const found = await measure(remote, board, running.version);
  const program = await (options.tailor?.(linkedThrough(profile, running.port), found) ?? options);
  const { slot, generation, previous } = await storage.chooseTarget(remote);
  if (running.generation === generation) {
    await storage.postponeResume(remote, REPLY_TIME);
    throw new UserError("the board was still trying an earlier update, and is going back from it; update it again");
  }
  const header = {
    slot,
    generation,
    port: running.port,
    console: running.console,
    reserved: program.reserved || undefined,
  };
  const image = slotImage(header, program);

  const replaced = await runningManifest(remote);
  await storage.perform(remote, "chipdevs.halt()", storage.erase(TRIAL_FILE));
  const held = await storage.checkPages(remote, board.flash, program.reserved);
  const reserved = Math.max(held, program.reserved ?? 0);
  if ((await storage.clearSlot(remote, slot, image, UPDATING_ROOM + reserved)).movesFiles) {
    // The code that takes the update runs from its file, and an ESP's would go on running from where that was.
    await storage.perform(remote, `setTimeout(${literal(`${STORAGE}.compact();load()`)},${REPLY_TIME})`);
    remote = await nextCall(meeting);
    await storage.perform(remote, "chipdevs.halt()");
  }
  const settings = `${STORAGE}.read(${literal(previous! + NETWORK_SUFFIX)})`;
  await storage.perform(remote, `${STORAGE}.write(${literal(slot + NETWORK_SUFFIX)},atob(btoa(${settings})))`);
  await storage.writeBody(remote, slot, image, options.onProgress);
  await retireLog(remote, board.flash, manifestIn(replaced), program, options);
  await storage.releasePages(remote, board.flash, program.reserved);
  const result = { profile, board, version: running.version, bytes: image.body.length + image.seal.length };
  const resets = isOnBattery(program.manifest) && !isOnBattery(replaced);
  return { remote, result, trial: { header, image, program, replaced, resets } };
}

/** The timer is set before the new program runs, so it needs nothing from that program. */
async function startTrial(
  remote: Remote,
  { header, image: { body }, resets }: Trial,
  milliseconds: number,
): Promise<void> {
  const script =
    `chipdevs=${JSON.stringify(header)};chipdevs.resume=setTimeout(load,${milliseconds});` +
    (resets ? "chipdevs.feeding=setInterval(function(){E.kickWatchdog()},1000);" : "") +
    `eval(chipdevs.code=${STORAGE}.read(chipdevs.slot,${HEADER_SIZE},${body.length - HEADER_SIZE}))`;
  await storage.writeBody(remote, TRIAL_FILE, { body: script, seal: "" });
  // A little later, so that the reply can leave.
  await storage.perform(remote, `setTimeout(load,${REPLY_TIME},${literal(TRIAL_FILE)})`);
}

async function judgeTrial(
  returning: Promise<Caller>,
  { header: { slot, generation }, image, resets }: Trial,
  { greeted }: UpdateOptions,
  timeout: number,
): Promise<void> {
  let onTrial: Remote | undefined;
  const greeting = returning.then(async ({ connection, remote }) => {
    if ((await remote.evaluate("chipdevs.generation")) !== generation) throw new UserError("the board was reset");
    onTrial = remote;
    await greeted(connection);
  });
  const problem = await greetingProblem(greeting, timeout);
  if (problem !== undefined) {
    if (onTrial) await storage.postponeResume(onTrial, REPLY_TIME).catch(() => undefined);
    throw new UserError(`the new program did not come up: ${problem}. The board goes back to the previous one`);
  }
  await storage.writeSeal(onTrial!, slot, image);
  await storage.perform(onTrial!, "clearTimeout(chipdevs.resume)", "delete chipdevs.resume");
  if (resets) await storage.perform(onTrial!, "clearInterval(chipdevs.feeding)");
}
