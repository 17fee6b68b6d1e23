// The built-in functions and methods that machine code has. Most are written in board/machine.
import * as math from "../../../../board/machine/math/index.ts";
import type { Conversion } from "../ir.ts";
import { lookUp } from "../../language/built-ins.ts";
import { isUsers } from "../../language/modules.ts";
import { INT32, integers, isNullish, isNumeric, NUMBER, rangeOf, typeOf, Untypable } from "../typing/types.ts";
import { append, isOptionalText, toBoolean, toInt32, toNumber, toOperand } from "./coercions.ts";
import { byKind, dispatch } from "./kinds.ts";
import type { LibraryName, Lowering } from "./lowering.ts";
import { doubleOf, shapeOf, wordOf } from "./memory.ts";
import { binary, isFiniteNumber } from "./operators.ts";
import { constant, FALSE, fieldsOf, held, primitiveOf, UNDEFINED, type Value } from "./values.ts";
import { isArray } from "./variables.ts";

type BuiltIn = (code: Lowering, first: Value, ...others: Value[]) => Value;

const rounding =
  (operator: Conversion): BuiltIn =>
  (code, value) => {
    const number = toOperand(code, value);
    const range = rangeOf(number.type);
    const isSame = range && operator !== "sqrt" && (operator !== "abs" || range.min >= 0);
    return isSame ? number : held(NUMBER, code.unary(operator, doubleOf(code, number)));
  };

const extreme =
  (name: "min" | "max"): BuiltIn =>
  (code, ...values) =>
    values
      .map((value) => toNumber(code, value))
      .reduce((left, right) => {
        const [a, b] = [rangeOf(left.type), rangeOf(right.type)];
        if (!a || !b) return code.library(name, left, right);
        const chosen = code.choose(
          name === "min" ? "<" : ">",
          wordOf(code, left),
          wordOf(code, right),
          () => left,
          () => right,
        );
        return code.convert(chosen, integers(Math[name](a.min, b.min), Math[name](a.max, b.max)));
      });

/** As `Number.isFinite` and its kin, which take nothing else for a number. */
const ofNumbers =
  (test: (code: Lowering, number: Value) => Value): BuiltIn =>
  (code, value) =>
    byKind(
      code,
      value,
      (body) => (isNumeric(body.type.body) ? test(code, body) : FALSE),
      () => FALSE,
    );

const isTyped = ({ type: { body } }: Value): boolean => body?.kind === "object" && body.shape.isTyped;

const isNotANumber = (code: Lowering, number: Value): Value => binary(code, "!==", number, number);

const BUILT_INS: Readonly<Record<string, BuiltIn>> = {
  ...Object.fromEntries(
    (["abs", "floor", "ceil", "trunc", "sqrt"] as const).map((name) => [`Math.${name}`, rounding(name)]),
  ),
  "Math.min": extreme("min"),
  "Math.max": extreme("max"),
  "Math.imul": (code, left, right = UNDEFINED) =>
    held(INT32, code.binary("*", wordOf(code, toInt32(code, left)), wordOf(code, toInt32(code, right)))),
  "Math.fround": (code, value) =>
    held(NUMBER, code.unary("fromFloat32", code.unary("toFloat32", doubleOf(code, toOperand(code, value))))),
  isNaN: (code, value) => isNotANumber(code, toOperand(code, value)),
  isFinite: (code, value) => isFiniteNumber(code, toOperand(code, value)),
  "Number.isNaN": ofNumbers(isNotANumber),
  "Number.isFinite": ofNumbers(isFiniteNumber),
  "Number.isInteger": ofNumbers((code, number) => code.library("isInteger", number)),
  Number: toNumber,
  Boolean: toBoolean,
  "Object.freeze": (_, value) => {
    if (value.type.body?.kind === "object") throw new Untypable("it freezes an object as the program runs");
    return value;
  },
  "Array.isArray": (code, value) =>
    byKind(
      code,
      value,
      (body) => constant(isArray(body) && !isTyped(body)),
      () => FALSE,
    ),
  "ArrayBuffer.isView": (code, value) =>
    byKind(
      code,
      value,
      (body) => constant(isTyped(body)),
      () => FALSE,
    ),
  "E.clip": (code, value, min, max) => {
    const number = toOperand(code, value);
    return rangeOf(number.type) && [min, max].every(({ type }) => rangeOf(type))
      ? extreme("min")(code, extreme("max")(code, number, min), max)
      : code.library("clip", number, min, max);
  },
  "E.sum": (code, array) => {
    if (isUsers(code.node)) throw new Untypable("it calls E.sum");
    return code.library("sum", array);
  },
  "E.CRC32": (code, text) => code.library("checksum", ownText(code, text)),
  btoa: (code, value) =>
    isArray(value) && !isUsers(code.node)
      ? code.library("base64OfBytes", value)
      : code.library("base64OfText", ownText(code, value)),
};

function ownText(code: Lowering, value: Value): Value {
  return code.convert(append(code, constant(""), value), typeOf({ kind: "text" }));
}

/** Gives nothing for a function that only script has. */
export function callBuiltIn(code: Lowering, name: string, args: readonly Value[]): Value | undefined {
  const [owner, member = ""] = name.split(".");
  const known = args.map(primitiveOf);
  const own = member === "hypot" && args.length === 3 ? "hypot3" : member;
  // Not Node's own, whose last bits depend on the computer.
  const exact =
    owner === "Math" && !(name in BUILT_INS) ? lookUp<(...given: number[]) => number>(math, own) : undefined;
  const fold =
    exact ?? (owner === "Math" && name in BUILT_INS ? (Reflect.get(Math, member) as typeof Math.max) : undefined);
  if (exact && args.length !== exact.length) throw new Untypable(`it gives ${name} ${args.length} arguments`);
  if (fold && known.every((each) => each !== undefined))
    return constant(fold(...known.map(({ value }) => Number(value))));
  const builtIn = lookUp(BUILT_INS, name);
  if (builtIn && args[0]) return builtIn(code, args[0], ...args.slice(1));
  return exact && code.library(own as LibraryName, ...args.map((value) => toNumber(code, value)));
}

/** The numbers of arguments with which the library has each. */
const ARRAY_METHODS: Readonly<Partial<Record<LibraryName, readonly number[]>>> = {
  at: [1],
  indexOf: [1, 2],
  includes: [1],
  fill: [1],
  set: [2],
  reverse: [0],
  forEach: [1],
  some: [1],
  every: [1],
  find: [1],
  findIndex: [1],
  reduce: [2],
};
const GROWING_METHODS: typeof ARRAY_METHODS = { push: [1], pop: [0], shift: [0], unshift: [1], splice: [1, 2, 3] };
const TEXT_METHODS: Readonly<Record<string, LibraryName>> = {
  substring: "substring",
  slice: "substring",
  indexOf: "indexOfCharacter",
  charAt: "characterAt",
  charCodeAt: "codeAt",
};

export function callMethod(
  code: Lowering,
  owner: Value,
  name: string,
  args: readonly Value[],
  isDiscarded: boolean,
): Value {
  const { body, knowns } = owner.type;
  const known = args.map(primitiveOf);
  if (typeof knowns[0] === "string" && name in String.prototype && known.every((each) => each !== undefined)) {
    const result: unknown = Reflect.apply(
      Reflect.get(String.prototype, name) as () => unknown,
      knowns[0],
      known.map(({ value }) => value),
    );
    if (typeof result !== "object") return constant(result as string);
  }
  if ((body?.kind === "text" || typeof knowns[0] === "string") && code.isTrusted) {
    const text = ownText(code, owner);
    if (name === "split" && known[0]?.value === ",") return { ...text, type: typeOf({ kind: "text", isSplit: true }) };
    const method = lookUp(TEXT_METHODS, name);
    const numbers = args.map((value, index) =>
      typeof known[index]?.value === "string" ? constant(known[index].value.charCodeAt(0)) : toInt32(code, value),
    );
    if (method) return { ...code.library(method, text, ...numbers), isBorrowed: owner.isBorrowed === true };
  }
  if (body?.kind === "record" && name === "join" && args.length === 0) {
    const shown = (value: Value): Value =>
      byKind(
        code,
        value,
        (present) => present,
        (knowns) => dispatch(code, knowns, (each) => constant(isNullish(each) ? "" : each)),
      );
    const items = [...fieldsOf(owner).values()];
    return items.reduce(
      (text, item, index) =>
        append(
          code,
          append(code, text, constant(index ? "," : "")),
          item.type.knowns.some(isNullish) && !isOptionalText(item) ? shown(item) : item,
        ),
      constant(""),
    );
  }
  const grows = body?.kind === "object" && !shapeOf(owner).isTyped && Object.hasOwn(GROWING_METHODS, name);
  const counts = isArray(owner) ? lookUp(grows ? GROWING_METHODS : ARRAY_METHODS, name) : undefined;
  // A reversed array's holes would move.
  if (!counts?.includes(args.length) || (name === "reverse" && !code.isTrusted))
    throw new Untypable(`it calls ${name}${counts ? " with other arguments than machine code has" : ""}`);
  if (name === "splice" && !isDiscarded) throw new Untypable("it makes an array as the program runs");
  if (body?.kind === "object" && !body.shape.isTyped) {
    const isGiven = (grows || name === "fill") && args.at(-1)?.type.knowns.includes(undefined);
    if (isGiven) body.shape.note("holdsUndefined");
    if (["forEach", "some", "every", "reduce", "indexOf"].includes(name)) body.shape.note("visited");
  }
  return code.library(name as LibraryName, owner, ...args);
}
