import { startOf, type Run, type Work } from "../../runtime/activities/work.ts";
import { activity, failure, type Activity, type Failure, type Signal } from "../../runtime/model/activity.ts";
import { atomic } from "../../runtime/model/atomic.ts";
import { changesOf } from "../../runtime/model/changes.ts";
import { choose, demand, NOT_NEGATIVE } from "../../runtime/model/checks.ts";
import { required } from "../../runtime/model/params.ts";
import { bool } from "../../runtime/model/port-types.ts";
import { levelTwin } from "./twins/level.ts";
import { onePin } from "./wiring.ts";

export type Pull = "none" | "up" | "down";

export function inputMode(pull: Pull): PinMode {
  return (["input", "input_pullup", "input_pulldown"] as const)[choose("pull", pull, ["none", "up", "down"])]!;
}

export interface EdgeOptions {
  readonly pin: string;
  /** Without it, a board's own button keeps its resistor, and any other pin has none. */
  readonly pull?: Pull | undefined;
  /** Milliseconds for which a level must hold. */
  readonly debounce?: number;
  readonly simulate?: Signal<boolean> | undefined;
}

export interface Watch extends Run {
  readonly chip: { readonly pin: string; readonly debounce: number };
  id?: number | undefined;
}

export function watch(run: Watch): void {
  try {
    run.id = setWatch(
      (edge) => run.report(run, false, edge.state, edge.time + run.chip.debounce / 1000),
      run.chip.pin,
      { repeat: true, edge: "both", debounce: run.chip.debounce },
    );
    run.report(run, false, digitalRead(run.chip.pin) > 0);
  } catch {
    run.report(run, true, "error");
  }
}

export function unwatch(run: Watch): void {
  if (run.id !== undefined) clearWatch(run.id);
}

/** A job of its own would keep its closures for as long as the model runs. */
export const WATCHING: Work = { begin: watch, end: unwatch, streaming: true };

/** Yields a pin's level at once, and again `debounce` after each edge that holds, timed from its interrupt. */
export function digitalEdges(options: EdgeOptions): Activity<undefined, boolean, never, "bool"> {
  const { pin, pull, debounce = 0, simulate = () => pull === "up" } = options;
  const mode = pull === undefined ? undefined : inputMode(pull);
  demand({ debounce }, NOT_NEGATIVE);
  return activity({
    result: bool,
    wiring: onePin("digital input", pin, "interrupt", { pull: pull ?? "none" }),
    twin: { signal: simulate, mimic: (quantityAt) => levelTwin(debounce, changesOf(simulate), quantityAt) },
    streaming: true,
    // Reading a pin makes it an input, unless its mode has been chosen, as the firmware does for its buttons.
    setup: mode ? () => pinMode(pin, mode) : () => digitalRead(pin),
    start: startOf<boolean>({ work: WATCHING, chip: { pin, debounce } }),
  });
}

/** Sends a pin's level at the start, and then at each change. */
export const DigitalInput = atomic({
  params: {
    pin: required<string>(),
    pull: undefined as Pull | undefined,
    debounce: 0,
    simulate: undefined as EdgeOptions["simulate"],
  },
  outputs: { level: bool, failure },
  state: { level: false, cause: undefined as Failure | undefined },
  activities: (params) => ({ sensed: digitalEdges(params) }),
  start(m) {
    m.holdIn("watching", Infinity, m.activities.sensed);
  },
  external(m) {
    const { result, failure: failures } = m.activities.sensed;
    m.state.cause = failures.size ? failures.last : undefined;
    if (result.size) m.state.level = result.last;
    m.holdIn("watching", 0);
  },
  output(m) {
    const { cause } = m.state;
    if (cause) m.outputs.failure.send(cause);
    else m.outputs.level.send(m.state.level);
  },
  internal(m) {
    m.passivate("watching");
  },
});
