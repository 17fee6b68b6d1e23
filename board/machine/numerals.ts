// Whole numbers in decimal, which are the only ones that the link has.
import { peekByte } from "./intrinsics.ts";
import { appendCharacter, startOf, textLength } from "./memory/text.ts";

const ZERO = 48;
const MINUS = 45;
const BILLION = 1e9;

/** @param least The place of the first digit that is written even if it is a zero. */
function appendDigits(text: string, value: number, least: number): string {
  let place = least;
  while (place < BILLION && Math.imul(place, 10) <= value) place = Math.imul(place, 10);
  for (; place > 0; place = (place / 10) | 0) {
    let digit = ZERO;
    for (; value >= place; value = (value - place) | 0) digit = (digit + 1) | 0;
    text = appendCharacter(text, digit);
  }
  return text;
}

/** For one that is whole and below 10¹⁸, or is not finite. */
export function appendNumber(text: string, value: number): string {
  if (value < 0) text = appendCharacter(text, MINUS);
  const size = Math.abs(value);
  if (!isFinite(size)) return text + (size ? "Infinity" : "NaN");
  if (size < BILLION) return appendDigits(text, size | 0, 1);
  const rest = size % BILLION;
  return appendDigits(appendDigits(text, ((size - rest) / BILLION) | 0, 1), rest | 0, BILLION / 10);
}

/** Anything but digits, after a minus sign or none, is NaN. */
export function numberOfText(text: string | undefined): number {
  if (text === undefined) return NaN;
  let value = 0;
  const isNegative = textLength(text) > 1 && peekByte(startOf(text)) === MINUS;
  for (let index = +isNegative; index < textLength(text); index++) {
    const digit = peekByte((startOf(text) + index) | 0) - ZERO;
    value = digit >= 0 && digit <= 9 ? value * 10 + digit : NaN;
  }
  return isNegative ? -value : value;
}
