import { UserError } from "../errors.ts";
import { atomic, type Atomic } from "../model/atomic.ts";
import { demand, FINITE, insist, NOT_NEGATIVE, PERIOD } from "../model/checks.ts";
import { bool, f64 } from "../model/port-types.ts";
import { toMilliseconds, toTicks } from "../time.ts";
import { isTriggered } from "./common.ts";

/** A ramp `to` a value `over` so many milliseconds, which may be 0, or a `hold` for so many. */
export type ProfileStep = { readonly to: number; readonly over: number } | { readonly hold: number };

type Profile = Atomic<
  { every: number; running: boolean; persist: number },
  { running: typeof bool; restart: typeof bool },
  { out: typeof f64; done: typeof bool }
>;

/** The values at the ends of the steps, and the times of those, both beginning with the start. */
interface Corners {
  readonly times: number[];
  readonly values: number[];
}

/**
 * Sends a value that follows ramps and holds, and then stays at the last. Where it has got to is its `position`, in
 * milliseconds, which it brings up to date `every` so many. That is stored every `persist`, unless that is 0, and it
 * goes on from there after a power cut.
 */
export function profile(from: number, steps: readonly ProfileStep[]): Profile {
  const { times, values } = cornersOf(from, steps);
  const length = times.at(-1)!;

  /** The first corner after a position that is before the end. */
  function cornerAfter(position: number): number {
    let corner = 1;
    while (times[corner]! <= position) corner++;
    return corner;
  }

  function valueAt(position: number): number {
    if (position >= length) return values[values.length - 1]!;
    const corner = cornerAfter(position);
    const share = (position - times[corner - 1]!) / (times[corner]! - times[corner - 1]!);
    return values[corner - 1]! + share * (values[corner]! - values[corner - 1]!);
  }

  function waitAt(position: number, every: number): number {
    return Math.min(every, times[cornerAfter(position)]! - position);
  }

  return atomic({
    params: { every: 60_000, running: true, persist: 600_000 },
    check: ({ every }) => demand({ every }, PERIOD),
    inputs: { running: bool, restart: bool },
    outputs: { out: f64, done: bool },
    state: ({ running }: { running: boolean }) => ({ position: 0, isRunning: running, sent: NaN, wasDone: false }),
    persist: ({ persist }) => (persist ? { fields: ["position", "isRunning"], every: persist } : undefined),
    start(m) {
      m.holdIn("starting", 0);
    },
    external(m) {
      if (m.phase === "running") m.state.position = later(m.state.position, m.elapsed);
      if (m.inputs.running.size) m.state.isRunning = m.inputs.running.last;
      if (isTriggered(m.inputs.restart)) m.state.position = 0;
      m.holdIn("sending", 0);
    },
    output(m) {
      if (m.phase === "running") return;
      const value = valueAt(m.state.position);
      const isDone = m.state.position >= length;
      if (value !== m.state.sent) m.outputs.out.send(value);
      if (m.phase === "starting" || isDone !== m.state.wasDone) m.outputs.done.send(isDone);
    },
    internal(m) {
      if (m.phase === "running") {
        m.state.position = later(m.state.position, m.elapsed);
        m.holdIn("sending", 0);
        return;
      }
      m.state.sent = valueAt(m.state.position);
      m.state.wasDone = m.state.position >= length;
      if (m.state.wasDone) m.passivate("done");
      else if (m.state.isRunning) m.holdIn("running", waitAt(m.state.position, m.params.every));
      else m.passivate("paused");
    },
  });
}

/** In whole ticks, so that no rounding builds up and a position meets each corner exactly. */
function later(position: number, milliseconds: number): number {
  return toMilliseconds(toTicks(position) + toTicks(milliseconds));
}

function cornersOf(from: number, steps: readonly ProfileStep[]): Corners {
  demand({ from }, FINITE);
  insist("steps", steps, Array.isArray(steps) && steps.length > 0, "a list of { to, over } and { hold }");
  const corners = { times: [0], values: [from] };
  steps.forEach((step, place) => {
    const parts = Object.keys(Object(step) as object).sort();
    if (!["hold", "over,to"].includes(parts.join())) {
      throw new UserError(`steps[${place}] must be { to, over } or { hold }, not { ${parts.join(", ")} }`);
    }
    const { to, over } = "hold" in step ? { to: corners.values.at(-1)!, over: step.hold } : step;
    demand({ [`steps[${place}].to`]: to }, FINITE);
    demand({ [`steps[${place}].${parts[0]!}`]: over }, NOT_NEGATIVE);
    corners.times.push(later(corners.times.at(-1)!, over));
    corners.values.push(to);
  });
  return corners;
}
