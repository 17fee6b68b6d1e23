// Each writes its argument as (1 + excess) * 2 ** exponent, and sums a series in excess / (2 + excess).
import { LN2_HEAD, LN2_TAIL } from "./constants.ts";
import { decompose, fractionWord, polynomial, shorten, sizeWord } from "./doubles.ts";

/** The fraction word at which the mantissa is halved, so that it stays near 1. */
const ROOT_OF_TWO = 0x6a09c;

const ODD_TERMS = /* @__PURE__ */ new Float64Array([
  0.14798198605116586, 0.1818357216161805, 0.2857142874366239, 0.6666666666666735,
]);
const EVEN_TERMS = /* @__PURE__ */ new Float64Array([0.15313837699209373, 0.22222198432149784, 0.3999999999940942]);

/** log((1 + ratio) / (1 - ratio)) / ratio - 2 */
function series(ratio: number): number {
  const square = ratio * ratio;
  const fourth = square * square;
  return square * polynomial(ODD_TERMS, fourth) + fourth * polynomial(EVEN_TERMS, fourth);
}

function hasFiniteLogarithm(x: number): boolean {
  return x > 0 && x < Infinity;
}

function nonFiniteLogarithm(x: number): number {
  return x === 0 ? -Infinity : x > 0 ? x : NaN;
}

export function log(x: number): number {
  if (!hasFiniteLogarithm(x)) return nonFiniteLogarithm(x);
  const { mantissa, exponent } = decompose(x, ROOT_OF_TWO);
  const excess = mantissa - 1;
  const fraction = fractionWord(mantissa);
  const tail = exponent * LN2_TAIL;
  const ratio = excess / (2 + excess);
  const sum = series(ratio);
  let shortfall: number;
  if (fraction === 0 || fraction >= 0xffffe) {
    // The mantissa is within a millionth of 1.
    shortfall = excess * excess * (0.5 - 0.3333333333333333 * excess) - tail;
  } else if (fraction >= 0x6147a && fraction <= 0x6b851) {
    // It is about as far from 1 as it can be.
    const halfSquare = 0.5 * excess * excess;
    shortfall = halfSquare - (ratio * (halfSquare + sum) + tail);
  } else {
    shortfall = ratio * (excess - sum) - tail;
  }
  return exponent * LN2_HEAD - (shortfall - excess);
}

const LOG2_E_HEAD = 1.4426950407214463;
const LOG2_E_TAIL = 1.6751713164886512e-10;

export function log2(x: number): number {
  if (!hasFiniteLogarithm(x)) return nonFiniteLogarithm(x);
  const { mantissa, exponent } = decompose(x, ROOT_OF_TWO);
  const excess = mantissa - 1;
  const halfSquare = 0.5 * excess * excess;
  const ratio = excess / (2 + excess);
  const naturalHead = shorten(excess - halfSquare);
  const naturalTail = excess - naturalHead - halfSquare + ratio * (halfSquare + series(ratio));
  const head = naturalHead * LOG2_E_HEAD;
  const tail = (naturalTail + naturalHead) * LOG2_E_TAIL + naturalTail * LOG2_E_HEAD;
  const sum = exponent + head;
  return tail + (exponent - sum + head) + sum;
}

const LOG10_E = 0.4342944819032518;
const LOG10_2_HEAD = 0.30102999566361177;
const LOG10_2_TAIL = 3.694239077158931e-13;

export function log10(x: number): number {
  if (!hasFiniteLogarithm(x)) return nonFiniteLogarithm(x);
  // The mantissa is on the same side of 1 as x, so that the terms do not cancel.
  const { mantissa, exponent } = decompose(x, x < 1 ? 0 : 0x100000);
  return exponent * LOG10_2_TAIL + LOG10_E * log(mantissa) + exponent * LOG10_2_HEAD;
}

/** The same series, which `log1p` sums in another order. */
const ALL_TERMS = /* @__PURE__ */ new Float64Array([
  0.14798198605116586, 0.15313837699209373, 0.1818357216161805, 0.22222198432149784, 0.2857142874366239,
  0.3999999999940942, 0.6666666666666735,
]);

const TWO_TO_MINUS_29 = 0x3e200000;

export function log1p(x: number): number {
  const sum = 1 + x;
  if (!hasFiniteLogarithm(sum)) return nonFiniteLogarithm(sum);
  if (sizeWord(x) < TWO_TO_MINUS_29) return x - x * x * 0.5;
  // From -0.29 to 0.41, x itself is the excess.
  if (sizeWord(x) < (x > 0 ? 0x3fda827a : 0x3fd2bec5)) return x - shortfallOf(x, 0);

  const isHuge = x >= 0x20000000000000;
  const { mantissa, exponent } = decompose(isHuge ? x : sum, ROOT_OF_TWO + 2);
  const lostInSum = isHuge ? 0 : sum >= 2 ? 1 - (sum - x) : x - (sum - 1);
  const tail = exponent * LN2_TAIL + lostInSum / sum;
  const excess = mantissa - 1;
  const fraction = fractionWord(mantissa);
  const shortfall =
    fraction === 0 || fraction >= 0xffffd
      ? 0.5 * excess * excess * (1 - 0.6666666666666666 * excess) - tail
      : shortfallOf(excess, tail);
  return exponent * LN2_HEAD - (shortfall - excess);
}

/** excess - log(1 + excess) - tail */
function shortfallOf(excess: number, tail: number): number {
  const halfSquare = 0.5 * excess * excess;
  const ratio = excess / (2 + excess);
  const square = ratio * ratio;
  return halfSquare - (ratio * (halfSquare + square * polynomial(ALL_TERMS, square)) + tail);
}
