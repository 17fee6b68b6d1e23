import { ONE, sizeWord, timesSignOf, TWO_TO_MINUS_28 } from "./doubles.ts";
import { exp, expm1, HALF_LN2 } from "./exponentials.ts";

/** From here on, exp(-x) is too small to count beside exp(x). */
const LARGE = 22;

/** exp(x) / 2, which is finite a little further than exp(x) is. */
function halfExp(x: number): number {
  if (x < 709.7822265625) return 0.5 * exp(x);
  const root = exp(0.5 * x);
  return 0.5 * root * root;
}

export function sinh(x: number): number {
  if (sizeWord(x) < TWO_TO_MINUS_28) return x;
  const size = Math.abs(x);
  if (size >= LARGE) return timesSignOf(halfExp(size), x);
  const grown = expm1(size);
  const twice = size < 1 ? 2 * grown - (grown * grown) / (grown + 1) : grown + grown / (grown + 1);
  return timesSignOf(0.5 * twice, x);
}

export function cosh(x: number): number {
  const size = Math.abs(x);
  if (size >= LARGE) return halfExp(size);
  if (sizeWord(x) > HALF_LN2) {
    const power = exp(size);
    return 0.5 * power + 0.5 / power;
  }
  const grown = expm1(size);
  return 1 + (grown * grown) / (2 * (1 + grown));
}

export function tanh(x: number): number {
  if (sizeWord(x) < TWO_TO_MINUS_28) return x;
  const twice = 2 * Math.abs(x);
  if (sizeWord(x) >= ONE) return timesSignOf(1 - 2 / (expm1(twice) + 2), x);
  const shrunk = expm1(-twice);
  return timesSignOf(-shrunk / (shrunk + 2), x);
}
