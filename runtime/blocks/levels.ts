// Blocks that thin out a stream of readings.
import { atomic } from "../model/atomic.ts";
import { demand, NOT_NEGATIVE, PERIOD_OR_NEVER, POSITIVE } from "../model/checks.ts";
import { required } from "../model/params.ts";
import { bool, f64, record } from "../model/port-types.ts";
import { isReading, isTriggered } from "./common.ts";

/** Rounds each reading to a multiple of `step`, and passes it on only when that has changed. */
export const Quantizer = atomic({
  params: { step: 1 },
  check: ({ step }) => demand({ step }, POSITIVE),
  inputs: { in: f64 },
  outputs: { out: f64 },
  state: { level: NaN },
  external(m) {
    for (const reading of m.inputs.in) {
      const level = Math.floor(reading / m.params.step + 0.5) * m.params.step;
      if (level !== m.state.level && isReading(level)) {
        m.state.level = level;
        m.holdIn("sending", 0);
      }
    }
  },
  output(m) {
    m.outputs.out.send(m.state.level);
  },
});

export const Range = record({ min: f64, max: f64 });

/** Sends the least and the greatest reading since the start or the last `reset`, whenever either changes. */
export const MinMax = atomic({
  inputs: { in: f64, reset: bool },
  outputs: { out: Range },
  state: { min: Infinity, max: -Infinity },
  external(m) {
    const { state } = m;
    if (m.inputs.reset.size && isTriggered(m.inputs.reset)) {
      state.min = Infinity;
      state.max = -Infinity;
    }
    for (const reading of m.inputs.in) {
      if ((reading < state.min || reading > state.max) && isReading(reading)) {
        if (reading < state.min) state.min = reading;
        if (reading > state.max) state.max = reading;
        m.holdIn("sending", 0);
      }
    }
  },
  output(m) {
    m.outputs.out.send({ min: m.state.min, max: m.state.max });
  },
});

/** Passes a reading that is more than `band` from the last one sent, and the latest after `report` ms of silence. */
export const Deadband = atomic({
  params: { band: required<number>(), report: Infinity },
  check({ band, report }) {
    demand({ band }, NOT_NEGATIVE);
    demand({ report }, PERIOD_OR_NEVER);
  },
  inputs: { in: f64 },
  outputs: { out: f64 },
  state: { latest: Infinity, sent: Infinity },
  external(m) {
    const { state, params } = m;
    for (const reading of m.inputs.in) if (isReading(reading)) state.latest = reading;
    if (Math.abs(state.latest - state.sent) > params.band) m.holdIn("sending", 0);
  },
  output(m) {
    m.outputs.out.send(m.state.latest);
  },
  internal(m) {
    m.state.sent = m.state.latest;
    m.holdIn("quiet", m.params.report);
  },
});
