// The firmware's entry point: a compiled model, the executor, and the board's end of the link.
import { faultOf, makeSafe, start } from "chipdevs:model";
import { CHANNELS, CONTROL_CHANNELS, DEFERS, JOINT_OUTLETS, KEEPS_LATEST, POLLED_USB } from "chipdevs:settings";
import { BATTERY, LONGEST_FRAME, LONGEST_RECORD, QUEUE, ROUGH_CLOCK, START_DELAY, WINDOW } from "chipdevs:settings";
import { HAS_INLETS, JOURNAL_PAGES, LOGS } from "chipdevs:settings";
import { advance, readTrace, traceAgainst } from "chipdevs:tracing";
import { runOnTransport, stream } from "chipdevs:transport";
import { KIND, PollField, ReadField, RestartField } from "../../runtime/protocol/fields.ts";
import { createReader } from "../../runtime/protocol/frames.ts";
import { FAULT, LATEST, LOG, MANIFEST, POLL, RESTART, TRACE } from "../../runtime/protocol/link.ts";
import { createResponder, type Accept } from "../../runtime/protocol/responder.ts";
import { createExecutor } from "../../runtime/realtime/executor.ts";
import type { Ticks } from "../../runtime/time.ts";
import { lengthenWatchdog, sleepBetweenChecks } from "./battery.ts";
import { followCrystal } from "./crystal.ts";
import { reportFault } from "./faults.ts";
import { beginStoring, endStoring, restoreValues } from "./journal.ts";
import { sendDeferred } from "./link/deferred.ts";
import { deliver, deliverTo, hearLeader, stopDelivering, watchForSilence } from "./link/incoming.ts";
import { lateCount, silences, staleCounts, staleTotal } from "./link/incoming.ts";
import { sendGathered } from "./link/joint.ts";
import { changes, listLatest } from "./link/latest.ts";
import { logged, openLog, readLog } from "./link/log.ts";
import { sendThrough } from "./link/outgoing.ts";
import { startMachineCode } from "./machine-code.ts";
import { mergeTimers, noteStep, writeAtOnce } from "./polled-usb.ts";
import { keptFault, recover } from "./recovery.ts";
import { sign, verify } from "./seals/checksum.ts";
import { restart, type Program } from "./supervisor.ts";

const TICKS_PER_SECOND = 1e6;
const A_DAY = 86_400;
const INPUT_CAPACITY = 16;

const link = createResponder(
  QUEUE,
  CHANNELS,
  LONGEST_RECORD,
  WINDOW,
  POLLED_USB ? { write: (line) => writeAtOnce(stream, line) } : stream,
  sign,
  verify,
  accept,
  answer,
  HAS_INLETS ? deliver : () => true,
  DEFERS ? sendDeferred : undefined,
);
sendThrough(link);
const read = createReader(LONGEST_FRAME, link.hear);

const executor = createExecutor(
  JOINT_OUTLETS || POLLED_USB ? advanceAndFinish : advance,
  getTime,
  setTimeout,
  clearTimeout,
  onFault,
  TICKS_PER_SECOND,
  0,
  INPUT_CAPACITY,
);
if (HAS_INLETS) deliverTo(executor);
traceAgainst(executor.timeAt);

/** The model has started, or has been given up on. */
let awake = false;
let fault = "";
let faultLength = 0;
/** Of the fault that an earlier boot has left. */
let keptLength = 0;
/** Names this boot. It is a nonce of the first session, because not every board has random numbers. */
let boot = "";
/** What the host is reading, in pieces. */
let text = "";

/** @param isStray It was thrown outside the model's steps, so no atom is to blame. */
function onFault(thrown: unknown, isStray?: boolean): void {
  "script";
  wakeUp();
  const blame = isStray ? { atom: -1, time: executor.timeAt(), code: -1 } : faultOf();
  if (HAS_INLETS) stopDelivering();
  if (JOURNAL_PAGES) endStoring(false);
  stop();
  fault ||= recover(program, reportFault(blame, thrown), executor.timeAt());
  faultLength = fault.length;
}

/** No machine code runs before this, so that a flasher can get in ahead of any that crashes. */
function wakeUp(): void {
  if (awake) return;
  startMachineCode();
  keptLength = keptFault().length;
  if (LOGS) openLog();
  // Model time stands before its start until the supervisor says that it may run.
  executor.retime(getTime() + A_DAY, TICKS_PER_SECOND);
  program.receive = read;
  awake = true;
}

function stop(): void {
  if (awake) executor.stop();
  makeSafe();
  if (JOURNAL_PAGES) endStoring(true);
}

function advanceAndFinish(limit: Ticks): Ticks {
  const next = advance(limit);
  // Joint messages leave as the next step begins, which for the last step of an instant is too late.
  if (JOINT_OUTLETS) sendGathered();
  if (POLLED_USB) noteStep();
  return next;
}

function accept(hostNonce: string): ReturnType<Accept> {
  "script String()";
  "rare";
  boot ||= hostNonce;
  return `${E.CRC32(chipdevs.manifest())},${boot}`;
}

/** Answers a restart, a read or a poll. */
function answer(fields: readonly string[], congested: boolean): string {
  if (fields[KIND] === POLL) return LOGS ? `${answerPoll(fields, congested)},${logged}` : answerPoll(fields, congested);
  if (LOGS && fields[ReadField.name] === LOG) return readLog(fields, congested);
  return fields[ReadField.name] === TRACE ? readTrace(fields, congested) : answerSeldom(fields);
}

function answerPoll(fields: readonly string[], congested: boolean): string {
  if (CONTROL_CHANNELS && fields[PollField.leads] === "1") hearLeader();
  const origin = +fields[PollField.origin]! / 1e6;
  const rate = +fields[PollField.rate]! / 1e3;
  if (rate >= TICKS_PER_SECOND / 2 && rate <= TICKS_PER_SECOND * 2 && isFinite(origin)) executor.retime(origin, rate);
  // Each counter only ever rises, so their sum tells the host when to read them.
  let counters = faultLength + keptLength + lateCount + silences + staleTotal;
  for (const count of executor.health) counters += count;
  const now = getTime();
  return [Math.floor(now * 1e6), executor.timeAt(now), counters, KEEPS_LATEST ? changes : 0, +congested].join();
}

function answerSeldom(fields: readonly string[]): string {
  "script String()";
  "rare";
  if (fields[KIND] === RESTART) {
    // The answer has to leave first, and a request arrives with much of the stack in use.
    setTimeout(() => restart(program, { hold: +fields[RestartField.hold]! }), 0);
    return "";
  }
  const from = +fields[ReadField.from]!;
  if (from === 0) text = textNamed(fields[ReadField.name]!);
  return text.substring(from, +fields[ReadField.to]!);
}

function textNamed(name: string): string {
  "rare";
  if (name === MANIFEST) return chipdevs.manifest();
  if (name === FAULT) return btoa(fault || keptFault());
  if (KEEPS_LATEST && name === LATEST) return listLatest();
  return [
    faultLength,
    keptLength,
    executor.health.join(),
    lateCount,
    silences,
    staleTotal,
    HAS_INLETS ? staleCounts.join() : "",
  ].join();
}

const program: Program = {
  makeSafe: stop,
  start(hold, checkHealth) {
    wakeUp();
    if (POLLED_USB) mergeTimers(checkHealth);
    if (BATTERY) sleepBetweenChecks(checkHealth);
    if (JOURNAL_PAGES) restoreValues();
    start(0, () => executor);
    if (JOURNAL_PAGES) beginStoring(executor);
    executor.retime(getTime() + (hold || START_DELAY), TICKS_PER_SECOND);
    if (CONTROL_CHANNELS) watchForSilence();
    if (ROUGH_CLOCK) followCrystal(executor, TICKS_PER_SECOND);
  },
  receive() {
    // Nothing is heard until the program wakes.
  },
  fault: onFault,
};

if (BATTERY) lengthenWatchdog();
runOnTransport(program);
