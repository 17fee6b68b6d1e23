import { UserError } from "../errors.ts";
import { atomic } from "../model/atomic.ts";
import { demand, FINITE, NOT_NEGATIVE } from "../model/checks.ts";
import { required } from "../model/params.ts";
import { bool, f64 } from "../model/port-types.ts";
import { isReading } from "./common.ts";

/**
 * Becomes `above` once a reading is over `level + band`, and `below` once one is under `level - band`.
 * The first reading is compared with `level` itself. Both outputs are sent then, and at each change.
 */
export const Threshold = atomic({
  params: { level: required<number>(), band: 0 },
  check({ level, band }) {
    demand({ level }, FINITE);
    demand({ band }, NOT_NEGATIVE);
  },
  inputs: { in: f64, setLevel: f64 },
  outputs: { above: bool, below: bool },
  state: ({ level }) => ({ level, latest: 0, above: undefined as boolean | undefined }),
  external(m) {
    const { state, params } = m;
    const before = state.above;
    for (const level of m.inputs.setLevel) if (isReading(level)) state.level = level;
    for (const reading of m.inputs.in) {
      if (isReading(reading)) {
        state.latest = reading;
        state.above = isAbove(state, params.band);
      }
    }
    if (m.inputs.setLevel.size && state.above !== undefined) state.above = isAbove(state, params.band);
    if (state.above !== before) m.holdIn("switching", 0);
  },
  output(m) {
    m.outputs.above.send(m.state.above!);
    m.outputs.below.send(!m.state.above);
  },
});

function isAbove(state: { level: number; latest: number; above: boolean | undefined }, band: number): boolean {
  return state.above
    ? state.latest >= state.level - band
    : state.latest > state.level + (state.above === false ? band : 0);
}

/**
 * Answers each measurement with `kp·e + ki·∫e dt − kd·d(measured)/dt`, in seconds, kept from `min` to `max`.
 * The derivative is of the measurement, so that a new setpoint gives no kick.
 */
export const Pid = atomic({
  params: { kp: required<number>(), ki: 0, kd: 0, setpoint: 0, min: 0, max: 1, smoothing: 0, idle: 0 },
  check({ kp, ki, kd, setpoint, min, max, smoothing, idle }) {
    demand({ kp, ki, kd, setpoint, min, max, idle }, FINITE);
    demand({ smoothing }, NOT_NEGATIVE);
    if (min >= max) throw new UserError(`"min" must be below "max", but they are ${min} and ${max}`);
    if (Math.min(kp, ki, kd) < 0 && Math.max(kp, ki, kd) > 0) {
      throw new UserError('"kp", "ki" and "kd" must not differ in sign; negate all three for reverse action');
    }
  },
  inputs: { measured: f64, setpoint: f64, enabled: bool },
  outputs: { out: f64 },
  state: ({ setpoint }) => ({ setpoint, enabled: true, measured: 0, time: -1, integral: 0, slope: 0, out: 0 }),
  external(m) {
    const { inputs, state, params } = m;
    for (const setpoint of inputs.setpoint) if (isReading(setpoint)) state.setpoint = setpoint;
    if (inputs.enabled.size && inputs.enabled.last !== state.enabled) {
      state.enabled = inputs.enabled.last;
      state.integral = state.slope = 0;
      state.time = -1;
      state.out = params.idle;
      if (!state.enabled) m.holdIn("sending", 0);
    }
    let measured = NaN;
    for (const reading of inputs.measured) if (isReading(reading)) measured = reading;
    if (!state.enabled || !isReading(measured)) return;

    const error = state.setpoint - measured;
    const seconds = state.time < 0 ? 0 : (m.now - state.time) / 1000;
    let direct = params.kp * error;
    if (params.kd) {
      const slope =
        state.slope + (measured - state.measured - state.slope * seconds) / (seconds + params.smoothing / 1000);
      if (seconds > 0) state.slope = isReading(slope) ? slope : 0;
      state.measured = measured;
      direct -= params.kd * state.slope;
    }
    if (!isReading(direct)) return;
    if (params.ki) {
      // Against windup, the integral grows only as far as brings the output to its limit, and never past that limit itself.
      const integral = state.integral + params.ki * seconds * error;
      if (integral > state.integral) {
        state.integral = Math.max(state.integral, Math.min(integral, params.max - direct, params.max));
      } else if (integral < state.integral) {
        state.integral = Math.min(state.integral, Math.max(integral, params.min - direct, params.min));
      }
    }
    const out = direct + state.integral;
    state.out = out > params.max ? params.max : out < params.min ? params.min : out;
    state.time = m.now;
    m.holdIn("sending", 0);
  },
  output(m) {
    m.outputs.out.send(m.state.out);
  },
});
