// Takes whole quarter turns out of an angle. That cancels its leading bits, so it needs far more of pi than a double has.
import { nearest, NOT_FINITE, scale, sizeWord, type Wide } from "./doubles.ts";

/** So many quarter turns, of which only the last two bits count, and at most an eighth of a turn either way. */
export interface Angle extends Wide {
  readonly quarters: number;
}

// Size words.
export const EIGHTH_TURN = 0x3fe921fb;
const MILLION_QUARTERS = 0x413921fb;

const QUARTERS_PER_RADIAN = 0.6366197723675814;

/** pi / 2 in three parts of 33 bits, each followed by all that is still left out. */
const QUARTER_TURN = /* @__PURE__ */ new Float64Array([
  1.5707963267341256, 6.077100506506192e-11, 6.077100506303966e-11, 2.0222662487959506e-21, 2.0222662487111665e-21,
  8.4784276603689e-32,
]);

export function reduce(x: number): Angle {
  const size = sizeWord(x);
  if (size <= EIGHTH_TURN) return { quarters: 0, head: x, tail: 0 };
  if (size >= NOT_FINITE) return { quarters: 0, head: NaN, tail: 0 };
  if (size > MILLION_QUARTERS) return reduceLarge(x);

  const quarters = nearest(x * QUARTERS_PER_RADIAN);
  const turned = quarters * QUARTER_TURN[0]!;
  let rest = x - turned;
  let owed = quarters * QUARTER_TURN[1]!;
  const mayCancel = quarters >= 32 || quarters <= -32 || size === sizeWord(turned);
  for (let index = 2; mayCancel && index < 6; index += 2) {
    const cancelledBits = (size >> 20) - (sizeWord(rest - owed) >> 20);
    if (cancelledBits <= (index === 2 ? 16 : 49)) break;
    const part = quarters * QUARTER_TURN[index]!;
    const next = rest - part;
    owed = quarters * QUARTER_TURN[index + 1]! - (rest - next - part);
    rest = next;
  }
  const head = rest - owed;
  return { quarters, head, tail: rest - head - owed };
}

/** The digits below have 24 bits, so a sum of their products is exact. */
const BASE = 0x1000000;

/** The digits of 2 / pi after three zeros, as many as the largest double needs. */
const QUARTERS_PER_RADIAN_DIGITS = /* @__PURE__ */ new Int32Array([
  0, 0, 0, 0xa2f983, 0x6e4e44, 0x1529fc, 0x2757d1, 0xf534dd, 0xc0db62, 0x95993c, 0x439041, 0xfe5163, 0xabdebb, 0xc561b7,
  0x246e3a, 0x424dd2, 0xe00649, 0x2eea09, 0xd1921c, 0xfe1deb, 0x1cb129, 0xa73ee8, 0x8235f5, 0x2ebb44, 0x84e99c,
  0x7026b4, 0x5f7e41, 0x3991d6, 0x398353, 0x39f49c, 0x845f8b, 0xbdf928, 0x3b1ff8, 0x97ffde, 0x05980f, 0xef2f11,
  0x8b5a0a, 0x6d1f6d, 0x367ecf, 0x27cb09, 0xb74f46, 0x3f669e, 0x5fea2d, 0x7527ba, 0xc7ebe5, 0xf17b3d, 0x0739f7,
  0x8a5292, 0xea6bfb, 0x5fb11f, 0x8d5d08, 0x560330,
]);

/** The digits of pi / 2, each times its place's value. */
const QUARTER_TURN_DIGITS = /* @__PURE__ */ new Float64Array([
  1.570796251296997, 7.549789415861596e-8, 5.390302529957765e-15, 3.282003415807913e-22, 1.270655753080676e-29,
]);

/** What is left of the angle, largest part first. No double is so near a quarter turn that it needs more parts. */
const parts = /* @__PURE__ */ new Float64Array(9);

/**
 * Multiplies `x` by 2 / pi as on paper, and puts the digits of the fraction in `parts`, up to `last`. Digits that make
 * only whole turns are skipped. Returns the whole part, in eighths of a turn.
 */
function countEighths(x: number, last: number): number {
  const exponent = (sizeWord(x) >> 20) - 1046;
  const skipped = exponent < 3 ? 0 : ((exponent - 3) / 24) | 0;
  let eighths = 0;
  let carry = 0;
  for (let place = last; place >= 0; place--) {
    let sum = carry;
    let rest = scale(x, -exponent | 0);
    for (let index = 2; index >= 0; index--) {
      const digit = rest | 0;
      sum += digit * QUARTERS_PER_RADIAN_DIGITS[skipped + place + index]!;
      rest = (rest - digit) * BASE;
    }
    carry = Math.floor(sum / BASE);
    const value = scale(sum - carry * BASE, (exponent - 24 * (skipped + place)) | 0);
    eighths |= 2 * value;
    parts[place] = value - Math.floor(value);
  }
  return eighths;
}

/** Payne and Hanek's method. */
function reduceLarge(x: number): Angle {
  let direction = 1;
  let last = 5;
  let eighths: number;
  for (;;) {
    eighths = countEighths(direction * x, last);
    // A fraction above a half is below it for the opposite angle.
    if (eighths & 1) direction = -direction | 0;
    // Four more digits must follow the first that is not zero.
    else if (parts[last - 5] === 0 && parts[last - 4] === 0) last++;
    else break;
  }

  // From quarter turns back to radians.
  let head = 0;
  for (let place = last; place >= 0; place--) {
    let sum = 0;
    for (let index = 0; index < 5 && index <= place; index++)
      sum += QUARTER_TURN_DIGITS[index]! * parts[place - index]!;
    parts[place] = sum;
    head += sum;
  }
  let tail = -head;
  for (let place = 0; place <= last; place++) tail += parts[place]!;
  return { quarters: Math.imul(direction, eighths >> 1), head: direction * head, tail: direction * tail };
}
