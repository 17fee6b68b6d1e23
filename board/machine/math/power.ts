// 2 ** (exponent * log2(base)). The exponent magnifies any error in the logarithm, so that has a head and a tail.
import { fromWords, highWord } from "../bits.ts";
import { LOG2_E } from "./constants.ts";
import {
  decompose,
  nearest,
  ONE,
  ONE_HALF,
  polynomial,
  scale,
  shorten,
  sizeWord,
  timesSignOf,
  type Wide,
} from "./doubles.ts";
import { curvature } from "./exponentials.ts";

// Size words. The first is that of 1,536.
const OUT_OF_RANGE = 0x40980000;
const TWO_TO_31 = 0x41e00000;
const TWO_TO_64 = 0x43f00000;
const ROOT_OF_ONE_AND_A_HALF = 0x3ff3988e;

/** A fraction word. */
const ROOT_OF_THREE = 0xbb67a;

/** The same sum, with a short head. */
function widen(large: number, small: number): Wide {
  const head = shorten(large + small);
  return { head, tail: small - (head - large) };
}

const LOG_TERMS = /* @__PURE__ */ new Float64Array([
  0.20697501780033842, 0.23066074577556175, 0.272728123808534, 0.33333332981837743, 0.4285714285785502,
  0.5999999999999946,
]);

/** 2 / (3 * log(2)) */
const FACTOR = 0.9617966939259756;
const FACTOR_HEAD = 0.9617967009544373;
const FACTOR_TAIL = -7.028461650952758e-9;

const LOG2_ONE_AND_A_HALF_HEAD = 0.5849624872207642;
const LOG2_ONE_AND_A_HALF_TAIL = 1.350039202129749e-8;

/** A series in (mantissa - centre) / (mantissa + centre), where the centre is 1 or 1.5. */
function wideLog2(x: number): Wide {
  const { mantissa, exponent } = decompose(x, ROOT_OF_THREE);
  const isUpper = highWord(mantissa) > ROOT_OF_ONE_AND_A_HALF;
  const centre = isUpper ? 1.5 : 1;
  const difference = mantissa - centre;
  const inverse = 1 / (mantissa + centre);
  const ratio = difference * inverse;
  const ratioHead = shorten(ratio);
  // About mantissa + centre, added as high words.
  const divisorHead = fromWords((highWord(mantissa) >> 1) + (isUpper ? 0x200c0000 : 0x20080000), 0);
  const divisorTail = mantissa - (divisorHead - centre);
  const ratioTail = inverse * (difference - ratioHead * divisorHead - ratioHead * divisorTail);

  const square = ratio * ratio;
  const headSquare = ratioHead * ratioHead;
  const higherTerms = square * square * polynomial(LOG_TERMS, square) + ratioTail * (ratioHead + ratio);
  const seriesHead = shorten(3 + headSquare + higherTerms);
  const seriesTail = higherTerms - (seriesHead - 3 - headSquare);
  const product = widen(ratioHead * seriesHead, ratioTail * seriesHead + seriesTail * ratio);

  const large = FACTOR_HEAD * product.head;
  const small = FACTOR_TAIL * product.head + product.tail * FACTOR + (isUpper ? LOG2_ONE_AND_A_HALF_TAIL : 0);
  const ofCentre = isUpper ? LOG2_ONE_AND_A_HALF_HEAD : 0;
  const head = shorten(large + small + ofCentre + exponent);
  return { head, tail: small - (head - exponent - ofCentre - large) };
}

const LOG2_E_HEAD = 1.4426950216293335;
const LOG2_E_TAIL = 1.9259629911266175e-8;

/** For an `x` within a millionth of 1. */
function wideLog2NearOne(x: number): Wide {
  const excess = x - 1;
  const shortfall = excess * excess * (0.5 - excess * (0.3333333333333333 - excess * 0.25));
  return widen(LOG2_E_HEAD * excess, excess * LOG2_E_TAIL - shortfall * LOG2_E);
}

const LN2 = 0.6931471805599453;
const LN2_SHORT = 0.6931471824645996;
const LN2_REST = -1.904654299957768e-9;

/** 2 ** (large + small) */
function wideExp2(large: number, small: number): number {
  const sum = large + small;
  if (sizeWord(sum) >= OUT_OF_RANGE) return sum > 0 ? Infinity : 0;
  const doublings = sizeWord(sum) > ONE_HALF ? nearest(sum) : 0;
  const { head, tail } = widen(large - doublings, small);
  const naturalHead = head * LN2_SHORT;
  const naturalTail = tail * LN2 + head * LN2_REST;
  const rest = naturalHead + naturalTail;
  const lost = naturalTail - (rest - naturalHead);
  const curve = curvature(rest);
  // fdlibm takes the lost part from the quotient. V8 takes it from the divisor.
  return scale(1 - ((rest * curve) / (curve - 2 - (lost + rest * lost)) - rest), doublings);
}

function powerOfSize(size: number, exponent: number): number {
  if (size === 1) return 1 + 0 * exponent;
  if (size === 0 || size === Infinity || sizeWord(exponent) > TWO_TO_64)
    return size > 1 === exponent > 0 ? Infinity : 0;
  const isNearOne = highWord(size) === ONE || highWord(size) === ONE - 1;
  const { head, tail } = isNearOne && sizeWord(exponent) > TWO_TO_31 ? wideLog2NearOne(size) : wideLog2(size);
  const exponentHead = shorten(exponent);
  return wideExp2(exponentHead * head, (exponent - exponentHead) * head + exponent * tail);
}

export function pow(base: number, exponent: number): number {
  if (exponent === 2) return base * base;
  if (exponent === 0) return 1;
  if (exponent === 1) return base;
  if (exponent === -1) return 1 / base;
  if (exponent === 0.5 && base > 0) return Math.sqrt(base);
  const isWhole = Math.floor(exponent) === exponent;
  if (base !== base || exponent !== exponent || (!isWhole && base < 0 && base > -Infinity)) return NaN;
  const power = powerOfSize(Math.abs(base), exponent);
  return isWhole && (exponent & 1) === 1 ? timesSignOf(power, base) : power;
}
