import { fromWords, highWord, lowWord } from "../bits.ts";
import { BELOW_NORMAL, NOT_FINITE, sizeWord, timesSignOf, TWO_TO_54 } from "./doubles.ts";
import { max } from "./simple.ts";

/** A third of a high word, plus this, is the high word of the cube root to 5 bits. */
const CUBE_ROOT_BIAS = 715094163;

export function cbrt(x: number): number {
  if (x === 0 || sizeWord(x) >= NOT_FINITE) return x;
  const size = Math.abs(x);
  const high = highWord(size) <= BELOW_NORMAL ? sizeWord(size * TWO_TO_54) : sizeWord(size);
  const bias = highWord(size) <= BELOW_NORMAL ? CUBE_ROOT_BIAS - (18 << 20) : CUBE_ROOT_BIAS;
  const guess = fromWords(((high / 3) | 0) + bias, 0);

  // A polynomial in guess ** 3 / size makes it good to 23 bits.
  const ratio = guess * guess * (guess / size);
  const lowTerms = 1.87595182427177 + ratio * (-1.8849797954337717 + ratio * 1.6214297201053545);
  const better = guess * (lowTerms + ratio * ratio * ratio * (-0.758397934778766 + ratio * 0.14599619288661245));

  // Rounded up to 23 bits, it has an exact square, and one step of Halley's method gives the rest.
  const low = lowWord(better);
  const root = fromWords((highWord(better) + (low >>> 31)) | 0, (low ^ (1 << 31)) & (3 << 30));
  const quotient = size / (root * root);
  return timesSignOf(root + root * ((quotient - root) / (root + root + quotient)), x);
}

/** An infinite side wins over NaN. */
function longer(a: number, b: number): number {
  return Math.abs(a) === Infinity || Math.abs(b) === Infinity ? Infinity : max(Math.abs(a), Math.abs(b));
}

/** Scaled, so that it cannot overflow. */
function squareOf(side: number, longest: number): number {
  const scaled = side / longest;
  return scaled * scaled;
}

export function hypot(a: number, b: number): number {
  const longest = longer(a, b);
  if (longest === 0 || longest === Infinity) return longest;
  return Math.sqrt(squareOf(a, longest) + squareOf(b, longest)) * longest;
}

/** `Math.hypot` of three sides. The second addition makes up for what the first lost. */
export function hypot3(a: number, b: number, c: number): number {
  const longest = longer(longer(a, b), c);
  if (longest === 0 || longest === Infinity) return longest;
  const first = squareOf(a, longest);
  const second = squareOf(b, longest);
  const sum = first + second;
  return Math.sqrt(sum + (squareOf(c, longest) - (sum - first - second))) * longest;
}
