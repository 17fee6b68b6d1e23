// The functions of board/machine/intrinsics.ts and bits.ts, each of which is an instruction or two.
import type * as Bits from "../../../../board/machine/bits.ts";
import type * as Intrinsics from "../../../../board/machine/intrinsics.ts";
import { foreign, toScript } from "../boundary/crossing.ts";
import { addressOf, variable, type Element, type Width } from "../ir.ts";
import { holdsTexts } from "../layout.ts";
import { LONGEST_LIST } from "../typing/shape.ts";
import type { StaticFunction } from "../typing/statics.ts";
import { INT32, integers, NUMBER, TEXT, type Type } from "../typing/types.ts";
import { toInt32 } from "./coercions.ts";
import type { Lowering } from "./lowering.ts";
import { doubleOf, itemsOf, shapeOf, wordOf } from "./memory.ts";
import { constant, held, UNDEFINED, type Value } from "./values.ts";

type Intrinsic = (code: Lowering, first: Value, second: Value, ...others: Value[]) => Value;

const peek =
  (element: Element, type: Type): Intrinsic =>
  (code, address) =>
    held(type, code.load(element, wordOf(code, address)));

const poke =
  (element: Element): Intrinsic =>
  (code, address, value) => (code.store(element, wordOf(code, address), 0, wordOf(code, value)), UNDEFINED);

function callOut(
  code: Lowering,
  result: Width,
  target: Value,
  args: readonly Value[],
  argumentWidth: Width = "word",
): Value {
  const to = variable(result);
  const operands = args.map((value) => (argumentWidth === "word" ? wordOf : doubleOf)(code, value));
  code.emit({ kind: "callOut", to: [to], target: wordOf(code, target), args: operands });
  return held(result === "word" ? INT32 : NUMBER, to);
}

const INTRINSICS: Readonly<Record<keyof typeof Intrinsics | keyof typeof Bits, Intrinsic>> = {
  peekByte: peek("uint8", integers(0, 255)),
  peekWord: peek("word", INT32),
  pokeByte: poke("uint8"),
  pokeWord: poke("word"),
  isBelow: (code, left, right) => code.compare("below", wordOf(code, left), wordOf(code, right)),
  highWord: (code, number) => held(INT32, code.unary("high", doubleOf(code, number))),
  lowWord: (code, number) => held(INT32, code.unary("low", doubleOf(code, number))),
  fromWords: (code, high, low) =>
    held(NUMBER, code.pair(wordOf(code, toInt32(code, low)), wordOf(code, toInt32(code, high)))),
  wordOfText: (_, { parts }) => ({ type: INT32, parts }),
  textOfWord: (code, packed) => held(TEXT, wordOf(code, packed)),
  namesAddress: (code) => held(INT32, addressOf(code.unit.layout.names)),
  handlesAddress: (code) => held(INT32, addressOf(code.unit.boundary.handlesData)),
  passedAddress: (code) => held(INT32, addressOf(code.unit.boundary.passedData)),
  contentsOf: (_, variable) => foreign(variable),
  itemsAddress: (code, array) => held(INT32, itemsOf(code, array)),
  isListOfTexts: (_, array) => constant(holdsTexts(shapeOf(array))),
  itemSize: (code, array) => constant(code.unit.layout.strideOf(shapeOf(array))),
  asLength: (code, count) => held(integers(0, LONGEST_LIST), wordOf(code, count)),
  headerOf(code, array) {
    for (const use of ["written", "grows"] as const) shapeOf(array).note(use);
    return held(INT32, wordOf(code, array));
  },
  callForWord: (code, target, ...args) => callOut(code, "word", target, args),
  callForDouble: (code, target, argument) => callOut(code, "double", target, [argument]),
  callWithDouble: (code, target, argument) => callOut(code, "word", target, [argument], "double"),
  variableOf: toScript,
  abandon: (code) => code.leave({ kind: "abandon" }),
  rethrow(code) {
    code.mayThrow = true;
    return code.leave({ kind: "throw" });
  },
};

const NAMES = Object.keys(INTRINSICS) as (keyof typeof INTRINSICS)[];

export function callIntrinsic(
  code: Lowering,
  { name = "" }: StaticFunction,
  args: readonly Value[],
): Value | undefined {
  const found = NAMES.find((own) => code.unit.libraryVariable(own) === name);
  return found && INTRINSICS[found](code, ...(args as [Value, Value]));
}
