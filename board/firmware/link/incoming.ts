// Brings the host's messages into the model, and makes outputs safe when the host falls silent.
import { decode, inlets, payloadBytes, payloadDoubles } from "chipdevs:model";
import { BATTERY, CONTROL_CHANNELS, JOINT_INLETS, SETTING_CHANNELS, TIMED_CHANNELS } from "chipdevs:settings";
import { MessageField } from "../../../runtime/protocol/fields.ts";
import { SILENCE } from "../../../runtime/protocol/link.ts";
import type { Executor } from "../../../runtime/realtime/executor.ts";
import type { Ticks } from "../../../runtime/time.ts";
import { storeSoon } from "../journal.ts";

declare function clearTimeout(timer: unknown): void;

const SILENCE_CHECKS = 6;
const PADDING = "=";
/** Places in `payloadDoubles`. Only a channel with a latency has the second. */
const EXPIRY = 0;
const DUE = 1;

/** For each channel that has had a message, how many of them came too late to be carried out. */
export const staleCounts: number[] = [];
export let staleTotal = 0;
/** Messages that missed their coupling's latency. */
export let lateCount = 0;
/** How often the link has been taken for lost. */
export let silences = 0;

let executor: Executor;
let hasStopped = false;
let quietChecks = 0;
/** On a battery, the checks stop once the link is lost. */
let checking: unknown;
let isResting = false;

export function deliverTo(model: Executor): void {
  executor = model;
}

/** From now on every message is stale. */
export function stopDelivering(): void {
  "rare";
  hasStopped = true;
}

/** Decodes the messages of a frame, and posts them for one step. Returns false if the model has no room yet. */
export function deliver(fields: readonly string[]): boolean {
  "script Boolean()";
  let isTaken: boolean;
  if (JOINT_INLETS) {
    const messages: Message[] = [];
    for (let place = MessageField.channel; place < fields.length; place += 2) {
      const channel = +fields[place]!;
      if (load(channel, fields[place + 1]!)) messages.push([channel, decode(channel)]);
    }
    isTaken = !messages.length || executor.post(enterTogether, messages);
  } else {
    const channel = +fields[MessageField.channel]!;
    isTaken = !load(channel, fields[MessageField.payload]!) || executor.post(inlets[channel]!, decode(channel));
  }
  // A message may have switched an output on, so the wait for a silence starts again.
  if (CONTROL_CHANNELS && isTaken) hearLeader();
  return isTaken;
}

/** A host has said that it answers for the outputs. */
export function hearLeader(): void {
  quietChecks = 0;
  if (BATTERY && isResting) watchForSilence();
}

export function watchForSilence(): void {
  "rare";
  const timer = setInterval(checkSilence, (SILENCE * 1000) / SILENCE_CHECKS);
  if (!BATTERY) return;
  checking = timer;
  isResting = false;
}

function checkSilence(): void {
  if (BATTERY && (hasStopped || quietChecks >= SILENCE_CHECKS)) {
    clearTimeout(checking);
    isResting = true;
  }
  if (hasStopped || executor.timeAt() < 0) return;
  quietChecks++;
  if (quietChecks !== SILENCE_CHECKS) return;
  // On every control channel the first member of the type, which is all zeros, says that the link is down.
  payloadBytes.fill(0);
  const messages = CONTROL_CHANNELS!.map((channel): Message => [channel, decode(channel)]);
  // If the model has no room for them, the next check tries again.
  if (executor.post(enterTogether, messages)) silences++;
  else quietChecks--;
}

type Message = readonly [channel: number, value: unknown];

function enterTogether(messages: readonly Message[], time: Ticks): void {
  messages.forEach((message, index) => inlets[message[0]]!(message[1], time, index < messages.length - 1));
}

/** Puts a payload in the buffer, and says whether it is to be carried out. */
function load(channel: number, payload: string): boolean {
  // Given nothing but padding, Espruino's atob asks for all the memory there is.
  if (!inlets[channel] || !payload || payload.trim()[0] === PADDING) return false;
  payloadBytes.set(E.toUint8Array(atob(payload).substring(0, payloadBytes.length)));
  const now = executor.timeAt();
  const isFresh = !hasStopped && now <= payloadDoubles[EXPIRY]!;
  if (CONTROL_CHANNELS) staleCounts[channel] ??= 0;
  if (!isFresh) {
    staleCounts[channel] = (staleCounts[channel] ?? 0) + 1;
    staleTotal++;
  }
  if (isFresh && TIMED_CHANNELS && TIMED_CHANNELS.indexOf(channel) >= 0 && now > payloadDoubles[DUE]!) lateCount++;
  if (SETTING_CHANNELS && SETTING_CHANNELS.indexOf(channel) >= 0) storeSoon();
  return isFresh;
}
