import { fromWords, highWord, lowWord } from "../bits.ts";

/** A number with more bits than a double has: the sum of a head and a much smaller tail. */
export interface Wide {
  readonly head: number;
  readonly tail: number;
}

/** The coefficients start with that of the highest power. */
export function polynomial(coefficients: Float64Array, x: number): number {
  let sum = coefficients[0]!;
  for (let index = 1; index < coefficients.length; index++) sum = sum * x + coefficients[index]!;
  return sum;
}

/** The high word without its sign. It grows with the size of `x`, and is cheaper to compare. NaN's is the largest. */
export function sizeWord(x: number): number {
  return highWord(x) & 0x7fffffff;
}

// The size words of some limits.
export const BELOW_NORMAL = 0xfffff;
export const TWO_TO_MINUS_28 = 0x3e300000;
export const ONE_HALF = 0x3fe00000;
export const ONE = 0x3ff00000;
export const NOT_FINITE = 0x7ff00000;

/** The first 21 bits of `x`. The product of two such numbers is exact. */
export function shorten(x: number): number {
  return fromWords(highWord(x), 0);
}

/** `x`, negated if `signed` is negative or -0. */
export function timesSignOf(x: number, signed: number): number {
  return highWord(signed) < 0 ? -x : x;
}

/** The nearest integer, with halves rounded away from zero. */
export function nearest(x: number): number {
  return (x + timesSignOf(0.5, x)) | 0;
}

/** For an exponent from -1022 to 1023. */
export function powerOfTwo(exponent: number): number {
  return fromWords((exponent + 1023) << 20, 0);
}

/** `x * 2 ** exponent`. It takes two steps, because the power may be out of range where the result is not. */
export function scale(x: number, exponent: number): number {
  const half = exponent >> 1;
  return x * powerOfTwo(half) * powerOfTwo(exponent - half);
}

/** The first 20 bits of the fraction. */
export function fractionWord(x: number): number {
  return highWord(x) & 0xfffff;
}

/** Brings every subnormal number into the normal range. */
export const TWO_TO_54 = 0x40000000000000;

/**
 * Writes a positive, finite `x` as `mantissa * 2 ** exponent`. The mantissa is from 1 to 2 while its fraction word is
 * below `limit`, and otherwise from 0.5 to 1.
 */
export function decompose(x: number, limit: number): { mantissa: number; exponent: number } {
  const isSubnormal = highWord(x) <= BELOW_NORMAL;
  if (isSubnormal) x *= TWO_TO_54;
  const exponent = ((highWord(x) - limit) >> 20) - 1022;
  return {
    mantissa: fromWords((highWord(x) - (exponent << 20)) | 0, lowWord(x)),
    exponent: isSubnormal ? exponent - 54 : exponent,
  };
}
