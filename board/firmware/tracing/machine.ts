// Tracing for a model that runs as machine code, whose taps ask whether it is on.
import { advance as advanceModel, statusOf, stepTime } from "chipdevs:model";
import { MESSAGE_ITEMS } from "../../../runtime/protocol/trace.ts";
import type { Ticks } from "../../../runtime/time.ts";
import { createTracer } from "./tracer.ts";
import { encode } from "./values.ts";

export let isTracing = false;
let timeAt: () => Ticks;

export function traceAgainst(clock: () => Ticks): void {
  "once";
  timeAt = clock;
}

const { noteStep, noteWork, admits, note, read } = createTracer(
  statusOf,
  stepTime,
  () => timeAt(),
  (isOn) => {
    isTracing = isOn;
  },
);

export const readTrace = read;

export function tap(slot: number, value: unknown): void {
  noteStep(stepTime());
  if (admits(slot)) note(slot, encode(value, MESSAGE_ITEMS));
}

export function advance(limit: Ticks): Ticks {
  if (!isTracing) return advanceModel(limit);
  noteStep(limit);
  const began = getTime();
  const next = advanceModel(limit);
  noteWork(getTime() - began);
  return next;
}
