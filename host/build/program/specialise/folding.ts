// What the compiler may take as known about operators, globals and members.
import type { BinaryOperator } from "estree";

export const COMPARISON = /^(?:[<>]=?|[!=]==?|in|instanceof)$/;

/** Orderings are missing because NaN fails both of a pair. */
export const OPPOSITE: Readonly<Record<string, BinaryOperator | undefined>> = { "===": "!==", "!==": "===" };

export const GLOBAL_CONSTANTS: Readonly<Record<string, unknown>> = { undefined, NaN, Infinity };

/** Whether a member can be read now, because it will be the same whenever the board would read it. */
export function isFixedMember(object: unknown, name: string): object is Record<string, unknown> {
  if (typeof object !== "object" || object === null) return typeof object === "string" && name === "length";
  const isModule = Reflect.get(object, Symbol.toStringTag) === "Module" || "__esModule" in object;
  // A method is left with its object, which it may need as `this`.
  return (
    isModule || (Object.isFrozen(object) && !hasGetter(object, name) && typeof Reflect.get(object, name) !== "function")
  );
}

/** Whether reading a member of a known value can throw. With no name, it may be any member. */
export function mayThrowOnRead(value: unknown, name: string | undefined): boolean {
  if (value === undefined || value === null) return true;
  return !Array.isArray(value) && !ArrayBuffer.isView(value) && hasGetter(value, name);
}

function hasGetter(value: unknown, name: string | undefined): boolean {
  for (let owner = value; owner !== null && owner !== Object.prototype; owner = Object.getPrototypeOf(owner)) {
    const names = name === undefined ? Object.getOwnPropertyNames(owner) : [name];
    if (names.some((key) => Object.getOwnPropertyDescriptor(owner, key)?.get !== undefined)) return true;
  }
  return false;
}
