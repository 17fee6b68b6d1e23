import { expect, test } from "vitest";
import { addressOf, type Block, type Data, type Instruction, variable, word } from "../../host/build/machine/ir.ts";
import { compileToThumb } from "../../host/build/machine/thumb/index.ts";
import { Core } from "./core.ts";
import { bitsOf, COMPARISONS, CONVERSIONS, numberOf, OPERATORS, type Value } from "./interpreter.ts";
import { Random, returning, routine } from "./random.ts";

const MAGNITUDES = [
  0,
  5e-324,
  1e-323,
  2 ** -1022 - 5e-324,
  2 ** -1022,
  2 ** -150,
  2 ** -149,
  2 ** -126,
  2 ** -53,
  0.1,
  0.5,
]
  .concat([
    1 - 2 ** -53,
    1,
    1 + 2 ** -52,
    1.5,
    2,
    3,
    2 ** 20 + 0.5,
    2 ** 31 - 1,
    2 ** 31,
    2 ** 32 - 0.5,
    2 ** 32,
    2 ** 52 - 0.5,
  ])
  .concat([
    2 ** 52,
    2 ** 53 - 1,
    2 ** 53,
    2 ** 84 - 2 ** 31,
    2 ** 84,
    2 ** 128 - 2 ** 103,
    2 ** 1023,
    Number.MAX_VALUE,
    Infinity,
  ]);
const NANS = [0x7ff80000, 0x7ff00001, -1]
  .flatMap((high) => [
    [0, high],
    [-1, high],
  ])
  .concat([
    [1, 0x7ff00000],
    [1, 0xfff00000 | 0],
  ]);
const SPECIAL_DOUBLES = [...MAGNITUDES.flatMap((value) => [bitsOf(value), bitsOf(-value)]), ...NANS];
const SPECIAL_WORDS = [0, 1, 2, 0x7fffff, 0x800000, 0x7f7fffff, 0x7f800000, 0x7f800001, 0x7fffffff].flatMap((value) => [
  [value],
  [-value | 0],
  [value | 0x80000000],
]);

/** Words with long runs of equal bits find the mistakes in carries and ties. */
function patterned(random: Random) {
  const bits = random.pick([random.word(), random.word(), 0, -1, 1 << random.below(32)]);
  return random.pick([bits, bits << random.below(32), bits >> random.below(32)]);
}

/** Its exponent is often near that of another, or such that their product or quotient is near a limit. */
function randomDouble(random: Random, other: Value = [0, 0x3ff00000]): Value {
  const near = (other[1] >>> 20) & 0x7ff;
  const centre = random.pick([near, near, near, random.below(2048), 0, 1023 - near, 1023 + near, 3069 - near, 897]);
  const spread = random.pick([1, 3, 60]);
  const exponent = Math.max(0, Math.min(2047, centre + random.below(2 * spread) - spread));
  const fraction = random.oneIn(8) ? other[1] : patterned(random);
  return [patterned(random), (random.word() << 31) | (exponent << 20) | (fraction & 0xfffff)];
}

/** Compiles a block that reads `left` and `right` and writes `result`, and gives a function that runs it. */
function compiled(widths: ("word" | "double")[], make: (operands, store: (value) => Instruction) => Block) {
  const cells: Data = { name: "cells", size: 24 };
  const operands = widths.map(variable);
  const base = addressOf(cells);
  const start = make(operands, (value) => ({ kind: "store", element: value.width, base, offset: 16, value }));
  start.instructions.unshift(
    ...operands.map((to, index) => ({ kind: "load", to, element: to.width, base, offset: 8 * index }) as const),
  );
  const entry = routine("entry", start);
  const code = compileToThumb({
    entries: [entry],
    setup: entry,
    uncaught: routine("uncaught", returning([])),
    shared: [cells],
  });
  const core = new Core(code);
  const place = code.places.get(cells)!;
  return (values: Value[]) => {
    values.forEach((value, index) =>
      value.forEach((half, at) => core.block.setInt32(place + 8 * index + 4 * at, half, true)),
    );
    core.call(entry);
    return [16, 20].map((offset) => core.block.getInt32(place + offset, true));
  };
}

function check(run: (values: Value[]) => Value, expected: (...values: Value[]) => Value, cases: Iterable<Value[]>) {
  const wrong: unknown[] = [];
  for (const values of cases) {
    const [got, wanted] = [run(values), expected(...values)];
    if (wanted.some((half, index) => half !== got[index]))
      wrong.push({ values, numbers: values.map(numberOf), got, wanted });
  }
  expect(wrong.slice(0, 3)).toEqual([]);
}

function* pairs(count: number) {
  for (const left of SPECIAL_DOUBLES) for (const right of SPECIAL_DOUBLES) yield [left, right];
  const random = new Random(count);
  for (let index = 0; index < count; index++) {
    const left = randomDouble(random);
    yield [left, randomDouble(random, left)];
  }
}

test.each([
  ["+", 80_000],
  ["-", 80_000],
  ["*", 80_000],
  ["/", 50_000],
  ["%", 5_000],
] as const)(
  "%s of doubles equals Node's to the bit",
  (operator, count) => {
    const to = variable("double");
    const run = compiled(["double", "double"], ([left, right], store) =>
      returning([{ kind: "binary", to, operator, left, right }, store(to)]),
    );
    check(run, (left, right) => bitsOf(OPERATORS[operator](numberOf(left), numberOf(right))), pairs(count));
  },
  60_000,
);

test.each(["===", "!==", "<", "<=", ">", ">="] as const)(
  "%s of doubles holds when Node's does",
  (comparison) => {
    const run = compiled(["double", "double"], ([left, right], store) => {
      const [yes, no] = [1, 0].map((value) => returning([store(word(value))]));
      return { instructions: [], exit: { kind: "branch", comparison, left, right, yes, no } };
    });
    check(run, (left, right) => [Number(COMPARISONS[comparison](numberOf(left), numberOf(right)))], pairs(15_000));
  },
  60_000,
);

test.each(Object.keys(CONVERSIONS).slice(0, -2))(
  "%s equals Node's to the bit",
  (operator) => {
    const isFromWord = operator.startsWith("from");
    const to = variable(operator.startsWith("to") ? "word" : "double");
    const run = compiled([isFromWord ? "word" : "double"], ([operand], store) =>
      returning([{ kind: "unary", to, operator, operand } as Instruction, store(to)]),
    );
    const random = new Random(2);
    const seeded = random.list(22_000, () =>
      isFromWord ? [patterned(random)] : randomDouble(random, bitsOf(random.pick([1, 2 ** 40, 2 ** 120]))),
    );
    check(
      run,
      CONVERSIONS[operator],
      [...(isFromWord ? SPECIAL_WORDS : SPECIAL_DOUBLES), ...seeded].map((value) => [value]),
    );
  },
  60_000,
);

test.each(["/", "%"] as const)("%s of words is exact", (operator) => {
  const to = variable("word");
  const run = compiled(["word", "word"], ([left, right], store) =>
    returning([{ kind: "binary", to, operator, left, right }, store(to)]),
  );
  const random = new Random(3);
  const cases = random.list(5_000, () => [[patterned(random) >>> 1], [patterned(random) >>> 1 || 1]]);
  check(run, ([left], [right]) => [OPERATORS[operator](left, right) | 0], cases);
});
