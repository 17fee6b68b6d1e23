import { highWord } from "../bits.ts";
import { HALF_PI, HALF_PI_REST, PI, PI_REST, QUARTER_PI } from "./constants.ts";
import { ONE_HALF, polynomial, shorten, sizeWord, timesSignOf } from "./doubles.ts";

/** `atan` measures from the nearest of the slopes 0, 0.5, 1, 1.5 and infinity. These size words lie between them. */
const BORDERS = /* @__PURE__ */ new Int32Array([0x3fdc0000, 0x3fe60000, 0x3ff30000, 0x40038000]);
const ANGLES = /* @__PURE__ */ new Float64Array([
  0, 0.4636476090008061, 0.7853981633974483, 0.982793723247329, 1.5707963267948966,
]);
const ANGLE_RESTS = /* @__PURE__ */ new Float64Array([
  0, 2.2698777452961687e-17, 3.061616997868383e-17, 1.3903311031230998e-17, 6.123233995736766e-17,
]);

const ODD_TERMS = /* @__PURE__ */ new Float64Array([
  0.016285820115365782, 0.049768779946159324, 0.06661073137387531, 0.09090887133436507, 0.14285714272503466,
  0.3333333333333293,
]);
const EVEN_TERMS = /* @__PURE__ */ new Float64Array([
  -0.036531572744216916, -0.058335701337905735, -0.0769187620504483, -0.11111110405462356, -0.19999999999876483,
]);

export function atan(x: number): number {
  const size = Math.abs(x);
  let index = 0;
  while (index < 4 && sizeWord(x) >= BORDERS[index]!) index++;
  const known = 0.5 * index;
  const slope = index === 4 ? -1 / size : (size - known) / (1 + known * size);
  const square = slope * slope;
  const fourth = square * square;
  const sum = square * polynomial(ODD_TERMS, fourth) + fourth * polynomial(EVEN_TERMS, fourth);
  return timesSignOf(ANGLES[index]! - (slope * sum - ANGLE_RESTS[index]! - slope), x);
}

export function atan2(y: number, x: number): number {
  if (x !== x || y !== y) return NaN;
  // Two zeros, or two infinities, have no quotient.
  const slope = y === 0 ? 0 : Math.abs(y) === Math.abs(x) ? 1 : Math.abs(y / x);
  if (slope === Infinity || (sizeWord(y) - sizeWord(x)) >> 20 > 60) return timesSignOf(HALF_PI, y);
  const angle = atan(slope);
  return timesSignOf(highWord(x) < 0 ? PI - (angle - PI_REST) : angle, y);
}

const NUMERATOR = /* @__PURE__ */ new Float64Array([
  3.479331075960212e-5, 7.915349942898145e-4, -0.04005553450067941, 0.20121253213486293, -0.3255658186224009,
  0.16666666666666666,
]);
const DENOMINATOR = /* @__PURE__ */ new Float64Array([
  0.07703815055590194, -0.6882839716054533, 2.0209457602335057, -2.403394911734414, 1,
]);

/** asin(x) - x, for an `x` up to 0.5. Beyond that, `asin` and `acos` find it for half the angle from the pole. */
function arcExcess(x: number, square: number): number {
  return x * ((square * polynomial(NUMERATOR, square)) / polynomial(DENOMINATOR, square));
}

/** What `shorten(root)` lacks of the true root of `square`. */
function rootTail(root: number, square: number): number {
  const head = shorten(root);
  return (square - head * head) / (root + head);
}

/** The size word of 0.975. */
const NEAR_POLE = 0x3fef3333;

export function asin(x: number): number {
  if (sizeWord(x) < ONE_HALF) return x + arcExcess(x, x * x);
  const square = (1 - Math.abs(x)) * 0.5;
  const root = Math.sqrt(square);
  const excess = arcExcess(root, square);
  if (sizeWord(x) >= NEAR_POLE) return timesSignOf(HALF_PI - (2 * (root + excess) - HALF_PI_REST), x);
  const small = 2 * excess - (HALF_PI_REST - 2 * rootTail(root, square));
  return timesSignOf(QUARTER_PI - (small - (QUARTER_PI - 2 * shorten(root))), x);
}

export function acos(x: number): number {
  if (x === 1) return 0;
  if (sizeWord(x) < ONE_HALF) return HALF_PI - (x - (HALF_PI_REST - arcExcess(x, x * x)));
  const square = (1 - Math.abs(x)) * 0.5;
  const root = Math.sqrt(square);
  const excess = arcExcess(root, square);
  if (x < 0) return PI - 2 * (root + (excess - HALF_PI_REST));
  return 2 * (shorten(root) + (excess + rootTail(root, square)));
}
