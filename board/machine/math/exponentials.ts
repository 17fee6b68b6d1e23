// Each takes a multiple of log(2) from its argument, approximates what is left, and scales that by a power of two.
import { LN2_HEAD, LN2_TAIL, LOG2_E } from "./constants.ts";
import { nearest, polynomial, powerOfTwo, scale, sizeWord, TWO_TO_MINUS_28 } from "./doubles.ts";

/** The size word of log(2) / 2. */
export const HALF_LN2 = 0x3fd62e42;

/** The size word of 768, whose exponential is far beyond a double. */
const OUT_OF_RANGE = 0x40880000;

function doublingsIn(x: number): number {
  return sizeWord(x) > HALF_LN2 ? nearest(LOG2_E * x) : 0;
}

const EXP_TERMS = /* @__PURE__ */ new Float64Array([
  4.1381367970572385e-8, -1.6533902205465252e-6, 6.613756321437934e-5, -0.0027777777777015593, 0.16666666666666602,
]);

/** For a small `x`, the c for which exp(x) is 1 + x + x * c / (2 - c). */
export function curvature(x: number): number {
  const square = x * x;
  return x - square * polynomial(EXP_TERMS, square);
}

export function exp(x: number): number {
  if (sizeWord(x) >= OUT_OF_RANGE) return x < 0 ? 0 : x * Infinity;
  if (sizeWord(x) < TWO_TO_MINUS_28) return 1 + x;
  // The method is one bit out here.
  if (x === 1) return 2.718281828459045;
  const doublings = doublingsIn(x);
  const head = x - doublings * LN2_HEAD;
  const tail = doublings * LN2_TAIL;
  const rest = head - tail;
  const curve = curvature(rest);
  return scale(1 - (tail - (rest * curve) / (2 - curve) - head), doublings);
}

const EXPM1_TERMS = /* @__PURE__ */ new Float64Array([
  -2.0109921818362437e-7, 4.008217827329362e-6, -7.93650757867488e-5, 0.0015873015872548146, -0.03333333333333313, 1,
]);

export function expm1(x: number): number {
  if (sizeWord(x) >= OUT_OF_RANGE) return x < 0 ? -1 : x * Infinity;
  const doublings = doublingsIn(x);
  const head = x - doublings * LN2_HEAD;
  const tail = doublings * LN2_TAIL;
  const rest = head - tail;
  const lost = head - rest - tail;
  const half = 0.5 * rest;
  const halfSquare = rest * half;
  const sum = polynomial(EXPM1_TERMS, halfSquare);
  const term = 3 - sum * half;
  // expm1(rest) is rest - shortfall.
  const shortfall = rest * (halfSquare * ((sum - term) / (6 - rest * term)) - lost) - lost - halfSquare;
  const grown = rest - shortfall;

  // The 1 is taken away at whichever step loses the fewest bits.
  if (doublings === 0) return grown;
  if (doublings === -1) return 0.5 * grown - 0.5;
  if (doublings === 1) return rest < -0.25 ? 2 * (rest + 0.5 - shortfall) : 1 + 2 * grown;
  if (doublings < 0 || doublings > 56) return scale(1 + grown, doublings) - 1;
  const scaledOne = powerOfTwo(-doublings | 0);
  return scale(doublings < 20 ? 1 - scaledOne + grown : rest - (shortfall + scaledOne) + 1, doublings);
}
