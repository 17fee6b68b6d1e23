import { activity, type Activity, type Signal } from "../../runtime/activities/activity.ts";
import { atomic } from "../../runtime/model/atomic.ts";
import { required } from "../../runtime/model/params.ts";
import { bool } from "../../runtime/model/port-types.ts";
import { onePin } from "./wiring.ts";

type Pull = "none" | "up" | "down";

export interface EdgeOptions {
  readonly pin: string;
  readonly pull?: Pull;
  /** Milliseconds for which a level must hold. */
  readonly debounce?: number;
  readonly simulate?: Signal<boolean> | undefined;
}

/** Yields a pin's level at once, and again at each edge, with the time of its interrupt. */
export function digitalEdges(options: EdgeOptions): Activity<undefined, boolean, never, "bool"> {
  const { pin, pull = "none", debounce = 0, simulate = () => pull === "up" } = options;
  const mode = pull === "none" ? "input" : (`input_pull${pull}` as const);
  return activity({
    result: bool,
    wiring: onePin("digital input", pin, "interrupt", { pull }),
    twin: { signal: simulate },
    streaming: true,
    setup: () => pinMode(pin, mode),
    start({ resolve }) {
      const watch = setWatch((edge) => resolve(edge.state, edge.time), pin, { repeat: true, edge: "both", debounce });
      resolve(digitalRead(pin) > 0);
      return () => clearWatch(watch);
    },
  });
}

/** Sets a pin's level. */
export function digitalOutput(options: {
  readonly pin: string;
  readonly safe?: boolean;
}): Activity<boolean, undefined, "bool", never> {
  const { pin, safe = false } = options;
  return activity({
    argument: bool,
    wiring: onePin("digital output", pin, "output", {}),
    makeSafe: () => digitalWrite(pin, safe),
    perform: (level) => digitalWrite(pin, level),
  });
}

/** Sends a pin's level at the start, and then at each change. */
export const DigitalInput = atomic({
  params: {
    pin: required<string>(),
    pull: "none" as Pull,
    debounce: 0,
    simulate: undefined as EdgeOptions["simulate"],
  },
  outputs: { level: bool },
  state: { level: false },
  activities: (params) => ({ sensed: digitalEdges(params) }),
  start(m) {
    m.holdIn("watching", Infinity, m.activities.sensed);
  },
  external(m) {
    m.state.level = m.activities.sensed.result.last;
    m.holdIn("watching", 0);
  },
  output(m) {
    m.outputs.level.send(m.state.level);
  },
  internal(m) {
    m.passivate("watching");
  },
});

/** Drives a pin to the level last received. Until then, and whenever the model stops, the pin is at `safe`. */
export const DigitalOutput = atomic({
  params: { pin: required<string>(), safe: false },
  inputs: { level: bool },
  activities: (params) => ({ driven: digitalOutput(params) }),
  external(m) {
    if (m.inputs.level.size) m.holdIn("driving", Infinity, m.activities.driven.with(m.inputs.level.last));
  },
});
