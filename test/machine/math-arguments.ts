// Arguments for the functions of `Math`. They come from exact operations alone, so they are the same on every computer.
import { fromWords } from "../../board/machine/bits.ts";

/** The double so many steps further from zero. */
function step(x, steps) {
  const bits = new BigInt64Array(Float64Array.of(x).buffer);
  bits[0] += BigInt(steps);
  return new Float64Array(bits.buffer)[0];
}

const withNegatives = (values) => values.flatMap((x) => [x, -x]);
const around = (x) => [-2, -1, 0, 1, 2].map((steps) => step(x, steps));
const upTo = (count) => Array.from({ length: count }, (_, index) => index);

export const SPECIAL = withNegatives([
  ...[0, NaN, Infinity, Number.MIN_VALUE, 2.2250738585072014e-308, Number.MAX_VALUE, 1e-300, 1e300],
  ...[0.5, 0.49999999999999994, 1, 0.9999999999999999, 1.0000000000000002, 1.5, 2, 2.5, 3, 10, 1023, 1024, 1074, 1075],
  ...[0x80000001, 0x100000001, 4503599627370495.5, Number.MAX_SAFE_INTEGER, 0x20000000000000, 1e19, 1e20],
]);

/** The high words at which one method or another changes course. */
const LIMITS = [
  0x00100000, 0x3c600000, 0x3c800000, 0x3c900000, 0x3e200000, 0x3e300000, 0x3e400000, 0x3fd2bec4, 0x3fd33333,
  0x3fd62e42, 0x3fda827a, 0x3fdc0000, 0x3fe00000, 0x3fe59428, 0x3fe60000, 0x3fe6a09d, 0x3fe90000, 0x3fe921fb,
  0x3fef3333, 0x3feffffe, 0x3ff00000, 0x3ff0a2b2, 0x3ff30000, 0x3ff3988e, 0x3ff6147a, 0x3ff6a09d, 0x3ff6b851,
  0x3ff921fb, 0x3ffbb67a, 0x3ffffffe, 0x4002d97c, 0x40038000, 0x4007fffe, 0x40360000, 0x4043687a, 0x40862e42,
  0x408633ce, 0x40874910, 0x40880000, 0x413921fb, 0x41e00000, 0x43400000, 0x43f00000,
];

/** Where results overflow or underflow, and the double that is nearest to a multiple of pi / 2. */
const EXTREMES = [709.782712893384, 710.4758600739439, 745.1332191019411, 5.319372648326541e255];

const EDGES = withNegatives([
  ...LIMITS.flatMap((high) => [-1, 0, 1, 2].flatMap((offset) => around(fromWords(high + offset, 0)))),
  ...EXTREMES.flatMap(around),
  ...upTo(41).map((index) => step(Math.PI / 2, index - 20)),
  ...upTo(64).flatMap((index) => around(((index + 1) * Math.PI) / 4)),
  ...upTo(632).map((index) => Number(`1e${index - 323}`)),
  ...upTo(2046).map((index) => fromWords((index + 1) << 20, 0)),
]);

/** Lists of `arity` arguments: every combination of special values, and then `count` seeded rounds of each kind. */
export function argumentLists(arity, count, seed = 1) {
  const word = () => ((seed ^= seed << 13), (seed ^= seed >>> 17), (seed ^= seed << 5));
  const below = (limit) => (word() >>> 0) % limit;
  const signed = (x) => (word() & 1 ? x : -x);
  const sized = (least, most) => fromWords(((1023 + least + below(most - least)) << 20) | below(0x100000), word());
  const kinds = [
    () => fromWords(word(), word()),
    () => signed(fromWords(below(0x100000) >> below(20), word())),
    () => signed(sized(-60, 70)),
    () => signed(sized(-3, 3)),
    () => signed(sized(0, 11)),
    () => signed(sized(18, 50)),
    () => signed(1 + signed(sized(-53, -1))),
    () => signed(below(200) / 2),
    () => signed(fromWords(LIMITS[below(LIMITS.length)] + below(5) - 2, word())),
    () => signed(((1 + below(1 << below(31))) * Math.PI) / 2 + signed(sized(-50, -8))),
  ];
  const any = () => kinds[below(kinds.length)]();

  const special = upTo(arity).reduce((lists) => lists.flatMap((list) => SPECIAL.map((x) => [...list, x])), [[]]);
  const edges = EDGES.map((x) => [x, ...upTo(arity - 1).map(any)]);
  const seeded = upTo(count).flatMap(() => kinds.flatMap((kind) => [upTo(arity).map(kind), upTo(arity).map(any)]));
  if (arity !== 2) return [...special, ...edges, ...seeded];

  // Powers that are seldom in range by chance: of a base near 1, and at either end of the doubles.
  const powers = upTo(count).flatMap(() => {
    const excess = signed(sized(-52, -15));
    const [doublings, result] = [1 + below(40), [1024, -1022, -1074, -1075][below(4)]];
    const base = fromWords((1023 + doublings) << 20, 0);
    return [
      [1 + excess, signed(sized(-4, 10)) / excess],
      [step(base, below(5) - 2), step(result / doublings, below(5) - 2)],
      [base, (result + signed(sized(-40, 5))) / doublings],
    ];
  });
  return [...special, ...edges, ...seeded, ...powers];
}
