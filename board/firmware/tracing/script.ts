// Tracing for a model that runs as script. The tracer stays in flash until a host asks for it.
import { probe } from "chipdevs:model";
import { MESSAGE_ITEMS, STATUS_ITEMS } from "../../../runtime/protocol/trace.ts";
import type { Ticks } from "../../../runtime/time.ts";
import { createTracer, type Tracer } from "./tracer.ts";
import { encode } from "./values.ts";

export { advance } from "chipdevs:model";

let timeAt: () => Ticks;
let read: Tracer["read"] | undefined;

export function traceAgainst(clock: () => Ticks): void {
  timeAt = clock;
}

export function readTrace(fields: readonly string[], congested: boolean): string {
  return (read ||= startTracer())(fields, congested);
}

function startTracer(): Tracer["read"] {
  "rare";
  const { statusOf, step, divert, now } = probe();
  const tracer = createTracer(
    (atom) => {
      const status = statusOf(atom);
      return status ? encode(status, STATUS_ITEMS) : "";
    },
    now,
    timeAt,
    (isOn, isOver) => {
      if (isOn) divert(timedStep, tap);
      else divert(step);
      if (isOver) read = undefined;
    },
  );

  function tap(slot: number, value: unknown): void {
    tracer.noteStep(now());
    if (!tracer.admits(slot)) return;
    // As an argument, it would be worked out with more of the stack in use.
    const encoded = encode(value, MESSAGE_ITEMS);
    tracer.note(slot, encoded);
  }

  function timedStep(): void {
    tracer.noteStep(now());
    const began = getTime();
    step();
    tracer.noteWork(getTime() - began);
  }

  return tracer.read;
}
