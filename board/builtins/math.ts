// `Math` for script. Machine code has its own, which is exact, but as script it would take several times the
// instructions. So these are built on Espruino's `log` and `exp`, and may differ from Node in the last bits.
import { sign } from "../machine/math/simple.ts";

export { round, sign } from "../machine/math/simple.ts";

export function trunc(x: number): number {
  return x < 0 ? Math.ceil(x) : Math.floor(x);
}

const single = /* @__PURE__ */ new Float32Array(1);

export function fround(x: number): number {
  single[0] = x;
  return single[0];
}

export function imul(a: number, b: number): number {
  a %= 0x100000000;
  b = (b % 0x100000000) | 0;
  return ((a & 0xffff) * b + (((a >> 16) * b) << 16)) | 0;
}

export function clz32(x: number): number {
  let zeros = 32;
  for (x = (x % 0x100000000) >>> 0; x; x >>>= 1) zeros--;
  return zeros;
}

/** Espruino's root of 9 is not 3. One step of Newton's method, with a residue that is exact, rounds it correctly. */
export function sqrt(x: number): number {
  if (!(x > 0 && x < Infinity)) return x < 0 ? NaN : x / 1;
  // Far from 1, the residue would overflow or underflow.
  const scale = x > 1e18 ? 0x40000000 : x < 1e-18 ? 1 / 0x40000000 : 1;
  x /= scale * scale;
  const root = Math.sqrt(x);
  const spread = root * 0x8000001;
  const high = spread - (spread - root);
  const low = root - high;
  return (root + (x - high * high - 2 * high * low - low * low) / (2 * root)) * scale;
}

/** Whole powers are multiplied out, so they are exact wherever a double can hold them. */
export function pow(base: number, exponent: number): number {
  if (exponent === 0.5 && base > 0) return sqrt(base);
  if (exponent % 1 !== 0)
    return Math.exp(Math.log(isFinite(base) && isFinite(exponent) ? base : Math.abs(base)) * exponent);
  let product = 1;
  let square = base / 1;
  for (let left = Math.abs(exponent); left; left = Math.floor(left / 2)) {
    if (left % 2) product *= square;
    square *= square;
  }
  return exponent < 0 ? 1 / product : product;
}

export function cbrt(x: number): number {
  if (!x || !isFinite(x)) return x;
  const root = sign(x) * Math.exp(Math.log(Math.abs(x)) / 3);
  return root + (x / (root * root) - root) / 3;
}

/** Scaled, and summed with compensation, in the order that V8 uses. */
export function hypot(...sides: number[]): number {
  let longest = 0;
  for (const side of sides) if (Math.abs(side) > longest) longest = Math.abs(side);
  if (longest === Infinity) return longest;
  let sum = 0;
  let lost = 0;
  for (const side of sides) {
    const scaled = side / (longest || 1);
    const term = scaled * scaled - lost;
    const next = sum + term;
    lost = next - sum - term;
    sum = next;
  }
  return sqrt(sum) * longest;
}

/** Exact for whole powers of the base. */
function logarithm(x: number, base: number): number {
  const rough = Math.log(x) / Math.log(base);
  const whole = Math.floor(rough + 0.5);
  return pow(base, whole) === x ? whole : rough;
}

export function log2(x: number): number {
  return logarithm(x, 2);
}

export function log10(x: number): number {
  return logarithm(x, 10);
}

export function log1p(x: number): number {
  const sum = 1 + x;
  return sum === 1 || sum === Infinity ? x : Math.log(sum) * (x / (sum - 1));
}

export function expm1(x: number): number {
  const power = Math.exp(x);
  if (power === 1) return x;
  return Math.abs(x) < 1 ? (power - 1) * (x / Math.log(power)) : power - 1;
}

export function sinh(x: number): number {
  return x && (expm1(x) - expm1(-x)) / 2;
}

export function cosh(x: number): number {
  return (Math.exp(x) + Math.exp(-x)) / 2;
}

export function tanh(x: number): number {
  const grown = expm1(2 * x);
  return x > 20 ? 1 : grown / (grown + 2);
}

/** `Math.max(...values)`, or `Math.min`. */
export function extreme(choose: (...values: number[]) => number, values: number[]): number {
  let chosen = choose();
  for (const value of values) chosen = choose(chosen, value);
  return chosen;
}

export function isFiniteNumber(value: unknown): value is number {
  return typeof value === "number" && isFinite(value);
}

export function isNaNNumber(value: unknown): boolean {
  return value !== value;
}

export function isInteger(value: unknown): value is number {
  return isFiniteNumber(value) && Math.floor(value) === value;
}

export function isSafeInteger(value: unknown): boolean {
  return isInteger(value) && Math.abs(value) <= 0x1fffffffffffff;
}
