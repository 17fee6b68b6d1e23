// Operators on operands that are known beforehand. They are any primitives: calling them numbers quiets the type checker.
import type { LogicalOperator } from "estree";

export type Primitive = string | number | boolean | null | undefined;

export function isPrimitive(value: unknown): value is Primitive {
  return value === null || ["string", "number", "boolean", "undefined"].includes(typeof value);
}

const BINARY: Readonly<Record<string, ((left: number, right: number) => Primitive) | undefined>> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
  "%": (left, right) => left % right,
  "**": (left, right) => left ** right,
  "&": (left, right) => left & right,
  "|": (left, right) => left | right,
  "^": (left, right) => left ^ right,
  "<<": (left, right) => left << right,
  ">>": (left, right) => left >> right,
  ">>>": (left, right) => left >>> right,
  "<": (left, right) => left < right,
  ">": (left, right) => left > right,
  "<=": (left, right) => left <= right,
  ">=": (left, right) => left >= right,
  "===": (left, right) => left === right,
  "!==": (left, right) => left !== right,
};

const UNARY: Readonly<Record<string, ((operand: number) => Primitive) | undefined>> = {
  "!": (operand) => !operand,
  "-": (operand) => -operand,
  "+": Number,
  "~": (operand) => ~operand,
  typeof: (operand) => typeof operand,
  void: () => undefined,
};

/** Whether the left operand is the result. */
export const DECIDES: Readonly<Record<LogicalOperator, (left: unknown) => boolean>> = {
  "&&": (left) => !left,
  "||": Boolean,
  "??": (left) => left !== undefined && left !== null,
};

export function foldBinary(operator: string, left: Primitive, right: Primitive): { value: Primitive } | undefined {
  const fold = BINARY[operator];
  return fold && { value: fold(left as number, right as number) };
}

export function foldUnary(operator: string, operand: Primitive): { value: Primitive } | undefined {
  const fold = UNARY[operator];
  return fold && { value: fold(operand as number) };
}
