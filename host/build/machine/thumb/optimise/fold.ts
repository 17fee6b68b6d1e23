// Algebra on one node at a time.

import { double } from "../../ir.ts";
import { addressNode, isConstant, isWord, Node, type Operator, UNSET, wordNode } from "../graph.ts";
import type { HelperName } from "../library/index.ts";

/** Adds an operation before the node that is being folded, and gives its value. */
export type Build = (operator: Operator, left: Node, right: Node) => Node;

export const INT_MIN = -0x80000000;
export const INT_MAX = 0x7fffffff;

const ON_WORDS: Record<Operator, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": Math.imul,
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
  "<<": (a, b) => a << b,
  ">>": (a, b) => a >> b,
  ">>>": (a, b) => a >>> b,
};

const ON_DOUBLES: Partial<Record<HelperName, (a: number, b: number) => number>> = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
  remainder: (a, b) => a % b,
  negate: (a) => -a,
  abs: Math.abs,
  floor: Math.floor,
  ceil: Math.ceil,
  trunc: Math.trunc,
  sqrt: Math.sqrt,
};

const ELEMENT_RANGES = {
  int8: [-0x80, 0x7f],
  uint8: [0, 0xff],
  int16: [-0x8000, 0x7fff],
  uint16: [0, 0xffff],
  word: [INT_MIN, INT_MAX],
} as const;

export const isOperator = (operation: string): operation is Operator => operation in ON_WORDS;

export const commutes = (operator: string): boolean => "+*&|^".includes(operator);

export const isPowerOfTwo = (value: number): boolean => value !== 0 && (value & (value - 1)) === 0;

export const log2 = (value: number): number => 31 - Math.clz32(value);

/** The least and the greatest that a value can be, as far as its own operation shows. */
export function rangeOf(node: Node): readonly [number, number] {
  if (isWord(node)) return [node.value, node.value];
  if (node.operation === "load") return ELEMENT_RANGES[node.element];
  const right = node.args[1];
  if (right && isWord(right) && right.value > 0) {
    if (node.operation === "&") return [0, right.value];
    if (node.operation === ">>>") return [0, -1 >>> right.value];
  }
  return ELEMENT_RANGES.word;
}

const bits = new Int32Array(2);
const asDouble = new Float64Array(bits.buffer);
const asFloat = new Float32Array(bits.buffer);

/** The double whose halves start at an index, if it is constant. */
export function doubleAt(args: readonly Node[], at: number): number | undefined {
  if (!isWord(args[at]!) || !isWord(args[at + 1]!)) return undefined;
  bits[0] = args[at]!.value;
  bits[1] = args[at + 1]!.value;
  return asDouble[0];
}

export function halvesOf(value: number): Node[] {
  const { low, high } = double(value);
  return [wordNode(low), wordNode(high)];
}

/** The call to the library that gave the double whose halves start at an index. */
export function makerAt(args: readonly Node[], at: number): Node | undefined {
  const maker = args[at]!.source;
  return maker?.helper && maker.results[0] === args[at] && maker.results[1] === args[at + 1] ? maker : undefined;
}

/** The signed word that equals a double, if one is at hand. */
export function integerAt(args: readonly Node[], at: number): Node | undefined {
  const value = doubleAt(args, at);
  if (value !== undefined) return value === (value | 0) ? wordNode(value) : undefined;
  const maker = makerAt(args, at);
  return maker?.helper === "fromInt32" ? maker.args[0] : undefined;
}

/** A simpler value for an operation on words, if there is one. A constant operand is left on the right. */
export function foldOperator(node: Node, build: Build): Node | undefined {
  const operator = node.operation as Operator;
  let left = node.args[0]!;
  let right = node.args[1]!;
  if (left === UNSET || right === UNSET) return wordNode(0);
  if (isWord(left) && isWord(right)) return wordNode(ON_WORDS[operator](left.value, right.value));
  if (commutes(operator) && isConstant(left) && !isWord(right)) node.args = [left, right] = [right, left];
  if (left === right && (operator === "-" || operator === "^")) return wordNode(0);
  if (left === right && (operator === "&" || operator === "|")) return left;
  if (!isWord(right)) return undefined;

  const { value } = right;
  if (value === 0) return operator === "*" || operator === "&" ? right : left;
  if (operator === "-") return build("+", left, wordNode(-value));
  if (operator === "+" && left.data) return addressNode(left.data, left.value + value);
  if (operator === "*" && isPowerOfTwo(value)) return build("<<", left, wordNode(log2(value)));
  if (operator === "*" && value === -1) return build("-", wordNode(0), left);
  if (operator === "&") {
    const [least, most] = rangeOf(left);
    if (value === -1 || (least >= 0 && most <= value && isPowerOfTwo(value + 1))) return left;
  }
  const inner = left.args[1];
  if (left.operation === operator && inner && isConstant(inner)) {
    if (commutes(operator) && (isWord(inner) || operator === "+")) {
      return build(operator, left.args[0]!, build(operator, inner, right));
    }
    if (isWord(inner) && inner.value + value < 32) return build(operator, left.args[0]!, wordNode(inner.value + value));
  }
  return undefined;
}

/** Simpler values for the results of a call to the library, if there are any. It may change the call instead. */
export function foldHelper(node: Node, build: Build): Node[] | undefined {
  const { args } = node;
  const helper = node.helper!;
  if (args.every(isWord)) return evaluate(helper, args);
  const maker = args.length > 1 ? makerAt(args, 0) : undefined;
  switch (helper) {
    case "divideWords": {
      const { value } = args[1]!;
      if (!isWord(args[1]!) || !isPowerOfTwo(value)) return undefined;
      return [build(">>>", args[0]!, wordNode(log2(value))), build("&", args[0]!, wordNode(value - 1))];
    }
    case "fromUint32":
      if (rangeOf(args[0]!)[0] >= 0) node.helper = "fromInt32";
      return undefined;
    case "toInt32": {
      if (maker?.helper === "fromInt32" || maker?.helper === "fromUint32") return maker.args;
      if (maker?.helper === "trunc") node.args = [...maker.args];
      if (maker?.helper !== "add" && maker?.helper !== "subtract") return undefined;
      const [left, right] = [integerAt(maker.args, 0), integerAt(maker.args, 2)];
      return left && right && [build(maker.helper === "add" ? "+" : "-", left, right)];
    }
    case "floor":
    case "ceil":
    case "trunc":
      return maker && ["fromInt32", "fromUint32", "floor", "ceil", "trunc"].includes(maker.helper!) ? args : undefined;
    case "add":
    case "multiply":
      if (doubleAt(args, 0) !== undefined) node.args = [args[2]!, args[3]!, args[0]!, args[1]!];
      // What the library gives is no NaN with a payload, which the operation would have to replace.
      return helper === "multiply" && doubleAt(node.args, 2) === 1 ? makerAt(node.args, 0)?.results : undefined;
    case "divide": {
      const divisor = doubleAt(args, 2);
      const isExact = divisor && args[2]!.value === 0 && args[3]!.value << 12 === 0 && Number.isFinite(divisor);
      if (!isExact) return undefined;
      node.helper = "multiply";
      node.args = [args[0]!, args[1]!, ...halvesOf(1 / divisor)];
      return undefined;
    }
    default:
      return undefined;
  }
}

function evaluate(helper: HelperName, args: readonly Node[]): Node[] {
  const { value } = args[0]!;
  switch (helper) {
    case "divideWords":
      return [wordNode(value / args[1]!.value), wordNode(value % args[1]!.value)];
    case "fromInt32":
      return halvesOf(value);
    case "fromUint32":
      return halvesOf(value >>> 0);
    case "fromFloat32":
      bits[0] = value;
      return halvesOf(asFloat[0]!);
    case "toInt32":
      return [wordNode(doubleAt(args, 0)!)];
    case "toFloat32":
      asFloat[0] = doubleAt(args, 0)!;
      return [wordNode(Number.isNaN(asFloat[0]) ? 0x7fc00000 : bits[0]!)];
    default:
      return halvesOf(ON_DOUBLES[helper]!(doubleAt(args, 0)!, args.length > 2 ? doubleAt(args, 2)! : 0));
  }
}
