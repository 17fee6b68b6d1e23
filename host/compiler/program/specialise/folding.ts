// Operators that the compiler works out itself when their operands are known. The operands are any
// primitives: calling them numbers only quiets the type checker.

export const BINARY: Readonly<Record<string, ((left: number, right: number) => unknown) | undefined>> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
  "%": (left, right) => left % right,
  "**": (left, right) => left ** right,
  "&": (left, right) => left & right,
  "|": (left, right) => left | right,
  "<<": (left, right) => left << right,
  "<": (left, right) => left < right,
  ">": (left, right) => left > right,
  "<=": (left, right) => left <= right,
  ">=": (left, right) => left >= right,
  "===": (left, right) => left === right,
  "!==": (left, right) => left !== right,
};

export const UNARY: Readonly<Record<string, ((operand: number) => unknown) | undefined>> = {
  "!": (operand) => !operand,
  "-": (operand) => -operand,
  typeof: (operand) => typeof operand,
  void: () => undefined,
};

export const COMPARISON = /^(?:[<>]=?|[!=]==?|in|instanceof)$/;

/** Orderings are missing because NaN fails both of a pair. */
export const OPPOSITE: Readonly<Record<string, string | undefined>> = { "===": "!==", "!==": "===" };

export const GLOBAL_CONSTANTS: Readonly<Record<string, unknown>> = { undefined, NaN, Infinity };

/** Whether a member can be read now, because it will be the same whenever the board would read it. */
export function isFixedMember(object: unknown, name: string): object is Record<string, unknown> {
  if (typeof object !== "object" || object === null) return typeof object === "string" && name === "length";
  const isModule = Reflect.get(object, Symbol.toStringTag) === "Module" || "__esModule" in object;
  // A method is left with its object, which it may need as `this`.
  return isModule || (Object.isFrozen(object) && typeof Reflect.get(object, name) !== "function");
}
