import { fromWords } from "../bits.ts";
import { QUARTER_PI, QUARTER_PI_REST } from "./constants.ts";
import { polynomial, shorten, sizeWord, timesSignOf, TWO_TO_MINUS_28 } from "./doubles.ts";
import { EIGHTH_TURN, reduce } from "./quarter-turns.ts";

const TWO_TO_MINUS_27 = 0x3e400000;

const SINE_CUBIC_TERM = -0.16666666666666632;
const SINE_TERMS = /* @__PURE__ */ new Float64Array([
  1.58969099521155e-10, -2.5050760253406863e-8, 2.7557313707070068e-6, -1.984126982985795e-4, 0.00833333333332249,
]);

function smallSine(head: number, tail: number, hasTail: boolean): number {
  if (sizeWord(head) < TWO_TO_MINUS_27) return head;
  const square = head * head;
  const cube = square * head;
  const sum = polynomial(SINE_TERMS, square);
  if (!hasTail) return head + cube * (SINE_CUBIC_TERM + square * sum);
  return head - (square * (0.5 * tail - cube * sum) - tail - cube * SINE_CUBIC_TERM);
}

const COSINE_TERMS = /* @__PURE__ */ new Float64Array([
  -1.1359647557788195e-11, 2.087572321298175e-9, -2.7557314351390663e-7, 2.480158728947673e-5, -0.001388888888887411,
  0.0416666666666666,
]);

function smallCosine(head: number, tail: number): number {
  const size = sizeWord(head);
  const square = head * head;
  // From 0.3 to 0.78, about a quarter of the angle comes off both 1 and square / 2, which is exact and saves a bit.
  const offset = size < 0x3fd33333 ? 0 : size > 0x3fe90000 ? 0.28125 : fromWords(size - 0x200000, 0);
  return 1 - offset - (0.5 * square - offset - (square * (square * polynomial(COSINE_TERMS, square)) - head * tail));
}

/** The sine of `x` plus so many quarter turns. */
function sine(x: number, added: number): number {
  const { quarters, head, tail } = reduce(x);
  const quadrant = (quarters + added) & 3;
  const size = quadrant & 1 ? smallCosine(head, tail) : smallSine(head, tail, sizeWord(x) > EIGHTH_TURN);
  return quadrant & 2 ? -size : size;
}

export function sin(x: number): number {
  return sine(x, 0);
}

export function cos(x: number): number {
  return sine(x, 1);
}

const TANGENT_CUBIC_TERM = 0.3333333333333341;
const TANGENT_ODD_TERMS = /* @__PURE__ */ new Float64Array([
  -1.8558637485527546e-5, 7.817944429395571e-5, 5.880412408202641e-4, 0.0035920791075913124, 0.021869488294859542,
  0.13333333333320124,
]);
const TANGENT_EVEN_TERMS = /* @__PURE__ */ new Float64Array([
  2.590730518636337e-5, 7.140724913826082e-5, 2.464631348184699e-4, 0.0014562094543252903, 0.0088632398235993,
  0.05396825397622605,
]);

/** tan(head + tail) - head */
function tangentExcess(head: number, tail: number): number {
  const square = head * head;
  const cube = square * head;
  const fourth = square * square;
  const sum = polynomial(TANGENT_ODD_TERMS, fourth) + square * polynomial(TANGENT_EVEN_TERMS, fourth);
  return tail + square * (cube * sum + tail) + TANGENT_CUBIC_TERM * cube;
}

/** -1 / (large + small), without the error of rounding the sum. */
function negativeInverse(large: number, small: number): number {
  const sum = large + small;
  const sumHead = shorten(sum);
  const inverse = -1 / sum;
  const inverseHead = shorten(inverse);
  return inverseHead + inverse * (1 + inverseHead * sumHead + inverseHead * (small - (sumHead - large)));
}

/** The size word of 0.6743, above which the series is summed for what the angle lacks of pi / 4. */
const STEEP = 0x3fe59428;

export function tan(x: number): number {
  const { quarters, head, tail } = reduce(x);
  const isInverted = (quarters & 1) === 1;
  if (sizeWord(head) >= STEEP) {
    const lack = QUARTER_PI - Math.abs(head) + (QUARTER_PI_REST - timesSignOf(tail, head));
    const excess = tangentExcess(lack, 0);
    const tangent = lack + excess;
    const unit = isInverted ? -1 : 1;
    return timesSignOf(unit - 2 * (lack - ((tangent * tangent) / (tangent + unit) - excess)), head);
  }
  if (sizeWord(head) < TWO_TO_MINUS_28) return isInverted ? negativeInverse(head, tail) : head;
  const excess = tangentExcess(head, tail);
  return isInverted ? negativeInverse(head, excess) : head + excess;
}
