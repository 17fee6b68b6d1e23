// A slot is an atom's status or a tap in the model's code, and only the manifest says which. Entries wait in one text,
// which the host reads when the link is idle.
import { ATOMS, LONGEST_TRACED, SLOTS } from "chipdevs:settings";
import { ReadField, TraceField } from "../../../runtime/protocol/fields.ts";
import { MARK, MARK_ENTRY, RECORDED, RESET, ROOM, SELECT } from "../../../runtime/protocol/trace.ts";
import { SELECTION, SKIP_ENTRY, TIME_ENTRY } from "../../../runtime/protocol/trace.ts";
import { integer, textOfAtMost, textOnRequest } from "../../../runtime/reserve.ts";
import type { Ticks } from "../../../runtime/time.ts";
import { isMachineCode } from "../machine-code.ts";

declare const process: { memory(collect: false): { usage: number; total: number } };
declare function setTimeout(action: () => void, milliseconds: number): number;

/** Milliseconds from a step to the sampling of statuses, which so delays no output, and is as frequent as a screen needs. */
const SAMPLE_DELAY = 40;
/** Seconds without a request after which a full trace is taken to have no reader. */
const LEASE = 30;
/** Characters in a mark, and in the entries for a time and a skip that may come before any other. */
const LONGEST_MARK = 128;
/** A level is a digit, whose code has it in these bits. */
const DIGIT_BITS = 3;

export interface Tracer {
  /** A step is under way, at this time. */
  readonly noteStep: (time: Ticks) => void;
  readonly noteWork: (seconds: number) => void;
  /** Whether an entry for this slot is wanted, and has room. One that has none is counted. */
  readonly admits: (slot: number) => boolean;
  readonly note: (slot: number, encoded: string) => void;
  /** Answers a read of the trace. */
  readonly read: (fields: readonly string[], congested: boolean) => string;
}

/**
 * @param statusOf Encodes an atom's status, which is empty for a task.
 * @param nextStep Gives the time of the next step.
 * @param divert Has the model tell of its steps and its taps, or no longer. `isOver` says that the host is done.
 */
export function createTracer(
  statusOf: (atom: number) => string,
  nextStep: () => Ticks,
  timeAt: () => Ticks,
  divert: (isOn: boolean, isOver?: boolean) => void,
): Tracer {
  "once";
  let levels = textOfAtMost(SLOTS + SELECTION);
  let text = textOnRequest(RECORDED * ROOM + LONGEST_TRACED + LONGEST_MARK);
  /** How much has been dropped from the front of the text. */
  let taken = 0;
  /** The time of the present step, and the last time that was written. */
  let instant = 0;
  let stamped = -1;
  let skipped = 0;
  /** The levels that have been skipped, as bits. */
  let skippedLevels = integer(0);
  /** Seconds spent in steps. */
  let busy = 0;
  /** When the host last read, or 0 while the model tells of nothing. */
  let askedAt = 0;
  let isSampling = false;
  /** The next status in this round of samples, and whether another round must follow. */
  let cursor = integer(0);
  let isStale = false;
  /** The label of a mark that waits for the next round. Then that of this round, and the times at which that began. */
  let markAsked = NaN;
  let mark = NaN;
  let markTime = 0;
  let markNext = 0;
  /** The checksum of each atom's status, as it was last written. */
  const shown = new Int32Array(ATOMS);

  function write(entry: string): void {
    if (skipped) text += `${SKIP_ENTRY}${skipped},${skippedLevels};`;
    if (stamped !== instant) text += `${TIME_ENTRY}${instant};`;
    text += `${entry};`;
    stamped = instant;
    skipped = 0;
    skippedLevels = 0;
  }

  function admits(slot: number): boolean {
    "native 0 | 0";
    const level = levels.charCodeAt(slot) & DIGIT_BITS;
    if (!level || text.length <= level * ROOM) return level > 0;
    skipped++;
    skippedLevels |= level;
    return false;
  }

  function note(slot: number, encoded: string): void {
    "native 0 | 0, String()";
    write(`${slot},${encoded}`);
  }

  function noteStep(time: Ticks): void {
    "native";
    instant = time;
    sampleIn(SAMPLE_DELAY);
  }

  function noteWork(seconds: number): void {
    busy += seconds;
  }

  function sampleIn(milliseconds: number): void {
    isStale = true;
    if (!isSampling) setTimeout(sample, milliseconds);
    isSampling = true;
  }

  /** Script gives way after each status, since a whole round would hold up the model and its drivers. */
  function sample(): void {
    "native";
    if (!cursor) beginRound();
    while (cursor < ATOMS) {
      const hasLooked = admits(cursor);
      if (hasLooked) sampleStatus(cursor);
      cursor++;
      if (hasLooked && !isMachineCode()) {
        setTimeout(sample, 0);
        return;
      }
    }
    cursor = 0;
    isSampling = isStale;
    if (isStale) setTimeout(sample, SAMPLE_DELAY);
    if (mark >= 0 && text.length < ROOM) write(markEntry());
  }

  function beginRound(): void {
    isStale = false;
    mark = markAsked;
    markAsked = NaN;
    if (mark >= 0) markTime = timeAt();
    markNext = nextStep();
    if (!skipped || !askedAt || getTime() <= askedAt + LEASE) return;
    // The model goes back to full speed, and a host that returns learns that its recording has a gap.
    divert(false);
    askedAt = 0;
    skippedLevels = RECORDED;
  }

  function sampleStatus(atom: number): void {
    try {
      const status = statusOf(atom);
      const checksum = E.CRC32(status) | 0;
      if (status && shown[atom] !== checksum) note(atom, status);
      shown[atom] = checksum;
    } catch {
      // It has grown too long for the room that there is.
      skipped++;
    }
  }

  function markEntry(): string {
    "script String()";
    "rare";
    const memory = process.memory(false);
    return MARK_ENTRY + [mark, markTime, markNext, memory.usage, memory.total, busy, askedAt].join();
  }

  function read(fields: readonly string[], congested: boolean): string {
    const command = fields[TraceField.command];
    const argument = +fields[TraceField.argument]!;
    const from = +fields[ReadField.from]!;
    if (isMachineCode() && !hasRoom()) return "";
    if (!askedAt) divert(true);
    askedAt = getTime();
    text = text.slice(from - taken);
    taken = from;
    if (command === RESET) forget();
    if (command === SELECT) {
      levels = levels.slice(0, argument) + fields[TraceField.levels]! + levels.slice(argument + SELECTION);
      shown.fill(0);
    }
    if (command === MARK) markAsked = argument;
    // Sampling is left to a timer, because a request arrives with much of the stack in use.
    if (command) sampleIn(0);
    return congested ? "" : text.slice(0, +fields[ReadField.to]! - from);
  }

  /** Takes the text's room before any step can need it. A heap that has none in one piece leaves the trace empty. */
  function hasRoom(): boolean {
    try {
      if (!text) text = "";
      return true;
    } catch {
      return false;
    }
  }

  function forget(): void {
    divert(false, true);
    levels = "";
    text = "";
    taken = askedAt = skipped = skippedLevels = busy = 0;
    stamped = -1;
  }

  return { noteStep, noteWork, admits, note, read };
}
