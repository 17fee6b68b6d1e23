// The firmware's entry point: a compiled model, the executor, and the board's end of the link.
import { advance, decoders, faultOf, inlets, makeSafe, payloadBytes, payloadDoubles, start } from "chipdevs:model";
import {
  KEEPS_LATEST,
  LONGEST_FRAME,
  PEER_CHANNELS,
  START_DELAY,
  TIMED_CHANNELS,
  WIFI,
  WINDOW,
} from "chipdevs:settings";
import { checksumSeal, createReader, FROM_BOARD, FROM_HOST, keyedSeal } from "../runtime/link/frames.ts";
import {
  ACKNOWLEDGE,
  FAULT,
  GREETING,
  HELLO,
  LONGEST_HELLO,
  MANIFEST,
  POLL,
  PROTOCOL,
  READ,
  REWIND,
  SILENCE,
  STATUS,
  TEXT,
} from "../runtime/link/protocol.ts";
import { startExecutor } from "../runtime/realtime/executor.ts";
import type { Clock } from "../runtime/realtime/program.ts";
import { bestHash, createHmac } from "./link/hmac.ts";
import { flushLatest, repeatLatest } from "./link/latest.ts";
import { open, outbox, resume, written } from "./link/wire.ts";
import { supervise, type Program } from "./supervisor.ts";
import { superviseOverWifi } from "./wifi.ts";

const TICKS_PER_SECOND = 1e6;
const A_DAY = 86_400;
const INPUT_CAPACITY = 16;
const LONGEST_FAULT = 400;
/** A manifest begins `{"node":"`. */
const NAME_START = 9;
const SILENCE_CHECKS = 6;
/** The link state "down", which never expires. */
const DOWN = "AAAAAAAA8H8A";

const executor = startExecutor({
  advance,
  clock: { now: getTime, setTimer: setTimeout, clearTimer: clearTimeout } as Clock,
  onFault,
  rate: TICKS_PER_SECOND,
  startTime: 0,
  capacity: INPUT_CAPACITY,
});
const { timeAt, retime, health } = executor;

let seal = checksumSeal(E.CRC32);
let hmac: (text: string) => string;
/** The model has started, or has been given up on. */
let awake = false;
let fault = "";
/** Names this boot. It comes from the first hello, because not every board has random numbers. */
let boot = "";
/** The number of the next message from the host, and the most that a host has acknowledged. */
let expected = 0;
let acknowledged = 0;
let staleMessages = 0;
let lateMessages = 0;
let silences = 0;
let quietChecks = 0;
/** What the host is reading, in pieces. */
let text = "";

function onFault(thrown: unknown): void {
  const { atom, time, code } = faultOf();
  awake = true;
  stop();
  fault ||= btoa([atom, time, code, thrown, thrown && (thrown as Error).stack].join("\n").substring(0, LONGEST_FAULT));
}

function stop(): void {
  if (awake) executor.stop();
  makeSafe();
}

/** Each only ever rises, so their sum tells the host when to ask for them. */
function counters(): number[] {
  const { worstLateness, lostInputs, lateOutcomes } = health;
  return [fault.length, worstLateness, lostInputs, lateOutcomes, staleMessages, lateMessages, silences];
}

/** Returns false if the model has no room for it yet. */
function deliver(channel: number, payload: string): boolean {
  // Given nothing but padding, Espruino's atob asks for all the memory there is, so three bytes go in front.
  payloadBytes.set(E.toUint8Array(atob("AAAA" + payload).substring(3, 3 + payloadBytes.length)));
  if (fault || !decoders[channel] || !(timeAt() <= payloadDoubles[0]!)) return ++staleMessages > 0;
  if (TIMED_CHANNELS && TIMED_CHANNELS.indexOf(channel) >= 0 && timeAt() > payloadDoubles[1]!) lateMessages++;
  return executor.post(inlets[channel]!, decoders[channel]());
}

function checkSilence(): void {
  if (++quietChecks !== SILENCE_CHECKS || fault) return;
  silences++;
  PEER_CHANNELS!.forEach((channel) => deliver(channel, DOWN));
}

function greet(nonce: string): void {
  const proof = WIFI ? `${getTime().toFixed(6)}:${E.hwRand()}` : "";
  if (WIFI) seal = keyedSeal(hmac, `${nonce},${proof}`, FROM_BOARD, FROM_HOST);
  if (KEEPS_LATEST) repeatLatest();
  boot ||= WIFI ? proof : nonce;
  open(stream, seal);
  const manifest = chipdevs.manifest();
  const greeting = [GREETING, PROTOCOL, nonce, E.CRC32(manifest), boot, WINDOW, acknowledged, expected];
  if (WIFI) greeting.push(proof, bestHash(), manifest.substring(NAME_START, manifest.indexOf('"', NAME_START)));
  resume(WINDOW, greeting.join());
}

/** `POLL,grant,expected,token,leads,origin,rate` */
function answerPoll(fields: readonly string[]): string {
  if (PEER_CHANNELS && fields[4] === "1") quietChecks = 0;
  const origin = +fields[5]! / 1e6;
  const rate = +fields[6]! / 1e3;
  if (rate >= TICKS_PER_SECOND / 2 && rate <= TICKS_PER_SECOND * 2 && isFinite(origin)) retime(origin, rate);
  const now = getTime();
  const news = E.sum(counters());
  return [STATUS, fields[3], written, outbox.next(), expected, Math.floor(now * 1e6), timeAt(now), news].join();
}

/** `READ,grant,expected,token,name,from,to` */
function answerRead(fields: readonly string[]): string {
  const name = fields[4];
  if (fields[5] === "0") text = name === MANIFEST ? chipdevs.manifest() : name === FAULT ? fault : counters().join();
  return [TEXT, fields[3], text.substring(+fields[5]!, +fields[6]!)].join();
}

/** `KIND,grant,expected`, and perhaps a question. */
function takeControl(kind: string, fields: readonly string[]): void {
  const taken = +fields[2]!;
  if (taken > acknowledged) outbox.acknowledge((acknowledged = taken));
  if (kind === REWIND) outbox.seek(0);
  resume(+fields[1]!, kind === POLL ? answerPoll(fields) : kind === READ ? answerRead(fields) : undefined);
  if (KEEPS_LATEST) flushLatest();
}

/** `first,ahead,channel,payload` */
function takeMessage(fields: readonly string[]): void {
  if (+fields[0]! + +fields[1]! !== expected) return;
  if (PEER_CHANNELS) quietChecks = 0;
  if (deliver(+fields[2]!, fields[3]!)) expected++;
}

function hear(check: string, body: string): void {
  const kind = body[0]!;
  // Until a hello, a frame can only have been meant for an earlier boot.
  if (!(kind === HELLO ? awake : boot)) return;
  try {
    if (!(WIFI && kind === HELLO ? body.length <= LONGEST_HELLO : seal.verify(check, body))) return;
    const fields = body.split(",");
    if (kind === HELLO) greet(fields[1]!);
    else if (kind >= ACKNOWLEDGE) takeControl(kind, fields);
    else takeMessage(fields);
  } catch {
    // Espruino throws at a number with too many digits, and nothing that arrives may stop the model.
  }
}

const program: Program = {
  makeSafe: stop,
  start() {
    awake = true;
    start(0, () => executor);
    retime(getTime() + START_DELAY, TICKS_PER_SECOND);
    if (PEER_CHANNELS) setInterval(checkSilence, (SILENCE * 1000) / SILENCE_CHECKS);
  },
  receive: createReader(LONGEST_FRAME, hear),
  fault: onFault,
};

// Model time stands before its start until the supervisor says that it may run.
retime(getTime() + A_DAY, TICKS_PER_SECOND);
const stream = WIFI
  ? superviseOverWifi({
      ...program,
      connected(key) {
        hmac = createHmac(bestHash(), key);
        seal = { ...seal, verify: () => false };
        resume(0, undefined);
      },
    })
  : supervise(program);
