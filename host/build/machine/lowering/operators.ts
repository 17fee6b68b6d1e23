// Arithmetic and comparisons. They work on words wherever the ranges show that the result is the same.
import { foldBinary } from "../../language/tree.ts";
import { word, type Comparison, type DoubleOperator, type WordOperator } from "../ir.ts";
import { constantOf, INT32, INT_MIN, integers, isNullish, isNumeric, NUMBER, rangeOf, TEXT } from "../typing/types.ts";
import { Untypable, type Type } from "../typing/types.ts";
import { append, isTextual, not, refuseScriptValues, toInt32, toNumber, toOperand } from "./coercions.ts";
import { byKind, isAmong } from "./kinds.ts";
import type { Lowering } from "./lowering.ts";
import { doubleOf, wordOf } from "./memory.ts";
import { constant, FALSE, held, primitiveOf, TRUE, type Value } from "./values.ts";

type Range = NonNullable<ReturnType<typeof rangeOf>>;

export const BIT_OPERATORS = ["&", "|", "^", "<<", ">>", ">>>"];

/** @param wraps Only the low 32 bits of a sum, a difference or a product of integers are wanted. */
export function binary(code: Lowering, operator: string, left: Value, right: Value, wraps = false): Value {
  const [first, second] = [primitiveOf(left), primitiveOf(right)];
  const folded = first && second && foldBinary(operator, first.value, second.value);
  if (folded) return constant(folded.value);
  if (BIT_OPERATORS.includes(operator))
    return bitwise(code, operator as WordOperator, toInt32(code, left), toInt32(code, right));
  switch (operator) {
    case "===":
      return areSame(code, left, right);
    case "==":
      return areAlike(code, left, right);
    case "!==":
    case "!=":
      return not(code, binary(code, `=${operator.slice(1)}`, left, right));
    case "<":
    case "<=":
    case ">":
    case ">=":
      if (isTextual(left) && isTextual(right)) throw new Untypable("it compares texts");
      return compareNumbers(code, operator, toOperand(code, left), toOperand(code, right));
    case "**":
      return code.library("pow", toNumber(code, left), toNumber(code, right));
    case "in":
    case "instanceof":
      throw new Untypable(`it uses ${operator}`);
    default:
      if (operator === "+" && (isTextual(left) || isTextual(right))) return concatenate(code, left, right);
      return arithmetic(code, operator as DoubleOperator, toOperand(code, left), toOperand(code, right), wraps);
  }
}

function concatenate(code: Lowering, left: Value, right: Value): Value {
  const isAlways = ({ type }: Value): boolean =>
    type.body ? type.body.kind === "text" : type.knowns.every((known) => typeof known === "string");
  if (!isAlways(left) && !isAlways(right)) throw new Untypable("it adds what may or may not be text");
  return append(code, append(code, constant(""), left), right);
}

function arithmetic(code: Lowering, operator: DoubleOperator, left: Value, right: Value, wraps: boolean): Value {
  const [a, b] = [rangeOf(left.type), rangeOf(right.type)];
  const exact = a && b && integerResult(operator, a, b);
  const type = exact && rangeOf(exact) ? exact : a && b && wraps && operator !== "/" ? INT32 : undefined;
  if (type) return held(type, code.binary(operator, wordOf(code, left), wordOf(code, right)));
  return held(NUMBER, code.binary(operator, doubleOf(code, left), doubleOf(code, right)));
}

/** A division whose fraction is about to be cut off. */
export function quotient(code: Lowering, left: Value, right: Value): Value {
  const [a, b] = [rangeOf(left.type), rangeOf(right.type)];
  if (!a || !b || a.min < 0 || b.min <= 0) return binary(code, "/", left, right);
  const type = integers(Math.floor(a.min / b.max), Math.floor(a.max / b.min));
  return held(type, code.binary("/", wordOf(code, left), wordOf(code, right)));
}

/** Gives nothing where the result may be a fraction, NaN or a zero with a minus sign. */
function integerResult(operator: DoubleOperator, a: Range, b: Range): Type | undefined {
  if (operator === "+") return integers(a.min + b.min, a.max + b.max);
  if (operator === "-") return integers(a.min - b.max, a.max - b.min);
  if (operator === "%") return a.min >= 0 && b.min > 0 ? integers(0, Math.min(a.max, b.max - 1)) : undefined;
  const hasZero = ({ min, max }: Range): boolean => min <= 0 && max >= 0;
  if (operator === "/" || (hasZero(a) && b.min < 0) || (hasZero(b) && a.min < 0)) return undefined;
  const products = [a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max];
  return integers(Math.min(...products), Math.max(...products));
}

function bitwise(code: Lowering, operator: WordOperator, left: Value, right: Value): Value {
  const isShift = operator.length > 1;
  const [a, b] = [rangeOf(left.type)!, rangeOf(right.type)!];
  if (a.min === a.max && b.min === b.max) return binary(code, operator, left, right);
  if (isShift && (b.min < 0 || b.max > 31))
    return bitwise(code, operator, left, binary(code, "&", right, constant(31)));
  const isIdentity = b.min === 0 && b.max === 0 && operator !== "&";
  if (isIdentity && (operator !== ">>>" || a.min >= 0)) return left;
  const result = isIdentity ? wordOf(code, left) : code.binary(operator, wordOf(code, left), wordOf(code, right));
  const isUnsigned = operator === ">>>" && a.min < 0 && b.min === 0;
  return isUnsigned ? held(NUMBER, code.unary("fromUint32", result)) : held(bitwiseResult(operator, a, b), result);
}

function bitwiseResult(operator: WordOperator, a: Range, b: Range): Type {
  const positives = [a, b].filter(({ min }) => min >= 0).map(({ max }) => max);
  switch (operator) {
    case "&":
      return positives.length > 0 ? integers(0, Math.min(...positives)) : INT32;
    case "<<": {
      const shifted = integers(Math.min(a.min, a.min * 2 ** b.max), Math.max(a.max, a.max * 2 ** b.max));
      return rangeOf(shifted) ? shifted : INT32;
    }
    case ">>":
      return integers(Math.min(a.min >> b.min, a.min >> b.max), Math.max(a.max >> b.min, a.max >> b.max));
    case ">>>":
      return integers(0, (a.min < 0 ? -1 : a.max) >>> b.min);
    default:
      return positives.length === 2 ? integers(0, 2 ** (32 - Math.clz32(Math.max(...positives))) - 1) : INT32;
  }
}

export function negate(code: Lowering, value: Value, wraps: boolean): Value {
  const number = toOperand(code, value);
  const range = rangeOf(number.type);
  if (range && (wraps || range.min > 0 || range.max < 0)) return arithmetic(code, "-", constant(0), number, wraps);
  return held(NUMBER, code.unary("negate", doubleOf(code, number)));
}

function compareNumbers(code: Lowering, comparison: Comparison, left: Value, right: Value): Value {
  const [a, b] = [left, right].map(({ type }) => {
    const only = constantOf(type)?.value as number | undefined;
    return only === undefined ? rangeOf(type) : { min: only, max: only };
  });
  if (a && b) {
    const [least, most] = [foldBinary(comparison, a.min, b.max)!.value, foldBinary(comparison, a.max, b.min)!.value];
    const mayMeet = a.min <= b.max && b.min <= a.max && (a.min < a.max || b.min < b.max);
    if (comparison === "===" ? !mayMeet : least === most) return constant(least);
  }
  const operandOf = rangeOf(left.type) && rangeOf(right.type) ? wordOf : doubleOf;
  return code.compare(comparison, operandOf(code, left), operandOf(code, right));
}

function areSame(code: Lowering, left: Value, right: Value): Value {
  [left, right].forEach(refuseScriptValues);
  const [a, b] = [left.type, right.type];
  if ([a, b].some(({ body }) => body?.kind === "foreign" || body?.kind === "thrown"))
    throw new Untypable("it compares a value that script has made");
  if (a.body?.kind === "text" && isTextual(right)) {
    const character = primitiveOf(right)?.value;
    if (typeof character === "string" && character.length === 1)
      return code.library("isCharacter", left, constant(character.charCodeAt(0)));
    return code.library("areSameText", left, b.body ? right : code.convert(right, TEXT));
  }
  if (b.body?.kind === "text" && isTextual(left)) return areSame(code, right, left);
  if (!b.body && b.knowns.length === 1) return isAmong(code, left, (known) => known === b.knowns[0]);
  if (!a.body && a.knowns.length === 1) return areSame(code, right, left);

  const sharesKnown = a.knowns.some((known) => b.knowns.includes(known));
  if (!a.body && !b.body) return sharesKnown ? code.compare("===", left.parts[0]!, right.parts[0]!) : FALSE;
  if (a.knowns.length + b.knowns.length === 0) return areSameBodies(code, left, right);
  if (a.body?.kind === "integer" && b.body?.kind === "integer" && Math.min(a.body.min, b.body.min) > INT_MIN)
    return code.compare("===", wordOf(code, left), wordOf(code, right));
  const isDouble = ({ knowns, body }: Type): boolean =>
    body?.kind === "double" || (isNumeric(body) && knowns.length === 0);
  const asDouble = (value: Value): Value => (value.type.knowns.length > 0 ? held(NUMBER, value.parts[0]!) : value);
  // Any known value is a NaN there, which equals nothing.
  if (!sharesKnown && isDouble(a) && isDouble(b)) return compareNumbers(code, "===", asDouble(left), asDouble(right));
  return byKind(
    code,
    left,
    (body) =>
      byKind(
        code,
        right,
        (other) => areSame(code, body, other),
        () => FALSE,
      ),
    (known) =>
      byKind(
        code,
        right,
        () => FALSE,
        (other) => areSame(code, known, other),
      ),
  );
}

function areSameBodies(code: Lowering, left: Value, right: Value): Value {
  const [a, b] = [left.type.body!, right.type.body!];
  if (isNumeric(a) && isNumeric(b)) return compareNumbers(code, "===", left, right);
  if (isNumeric(a) || isNumeric(b)) return FALSE;
  if (a.kind !== "object" || b.kind !== "object")
    throw new Untypable("it compares objects that are made as the program runs");
  if (a.only && b.only) return a.only === b.only ? TRUE : FALSE;
  return code.compare("===", wordOf(code, left), wordOf(code, right));
}

function areAlike(code: Lowering, left: Value, right: Value): Value {
  const isNothing = ({ type }: Value): boolean => !type.body && type.knowns.every(isNullish);
  if (isNothing(left) || isNothing(right)) return isNothingAt(code, isNothing(left) ? right : left);
  if ([left, right].every(({ type }) => type.knowns.length === 0 && isNumeric(type.body)))
    return areSame(code, left, right);
  throw new Untypable("it uses == on values that are not both numbers");
}

/** Whether a value is null or undefined. */
export function isNothingAt(code: Lowering, value: Value): Value {
  refuseScriptValues(value);
  if (value.type.body?.kind === "foreign") throw new Untypable("it looks at a value that script has made");
  return isAmong(code, value, isNullish);
}

/** A double is finite unless every bit of its exponent is set. */
export function isFiniteNumber(code: Lowering, number: Value): Value {
  const known = constantOf(number.type);
  if (known || rangeOf(number.type)) return constant(Number.isFinite(known?.value ?? 0));
  return code.compare("below", code.binary("<<", code.unary("high", number.parts[0]!), word(1)), word(0xffe00000));
}
