import { activity, type Activity, type Signal } from "../../runtime/activities/activity.ts";
import { atomic } from "../../runtime/model/atomic.ts";
import { required } from "../../runtime/model/params.ts";
import { f64, type HoldsOf } from "../../runtime/model/port-types.ts";
import { onePin } from "./wiring.ts";

export interface AnalogOptions {
  readonly pin: string;
  /** The reading at 0 V. */
  readonly low?: number;
  /** The reading at the reference voltage. */
  readonly high?: number;
  readonly simulate?: Signal<number> | undefined;
}

/** Reads a pin's voltage once, scaled to the sensor's units. */
export function analogInput(options: AnalogOptions): Activity<undefined, number, never, HoldsOf<typeof f64>> {
  const { pin, low = 0, high = 1, simulate = () => low } = options;
  const span = high - low;
  return activity({
    result: f64,
    wiring: onePin("analog input", pin, "analog", { low, high }),
    twin: { signal: simulate },
    perform: () => analogRead(pin) * span + low,
  });
}

/** Sends a reading at the start, and then every so many milliseconds. */
export const AnalogSensor = atomic({
  params: { pin: required<string>(), every: 1000, low: 0, high: 1, simulate: undefined as AnalogOptions["simulate"] },
  outputs: { value: f64 },
  state: { value: 0 },
  activities: (params) => ({ sensed: analogInput(params) }),
  start(m) {
    m.holdIn("sampling", Infinity, m.activities.sensed);
  },
  external(m) {
    m.state.value = m.activities.sensed.result.last;
    m.holdIn("sampling", 0);
  },
  output(m) {
    m.outputs.value.send(m.state.value);
  },
  internal(m) {
    m.holdIn("sampling", Infinity, m.activities.sensed.after(m.params.every));
  },
});
