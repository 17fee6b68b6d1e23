// Calls to functions that are known at compile time.
import type { AnyNode } from "acorn";
import { isFixed, reflect, type AnyFunction, type Reflection } from "../reflect/reflection.ts";
import { contains, isFunction, statementsOf } from "../reflect/syntax.ts";
import type { Frame } from "./frame.ts";
import { code, constant, Unsupported, type Value } from "./values.ts";

/** Characters of source. A call costs as much as several operators, so short bodies take its place. */
const INLINE_LIMIT = 100;

/** Pastes or specialises the function if that pays or is needed. Gives nothing if a plain call will do. */
export function callKnown(caller: Frame, callee: unknown, args: readonly Value[]): Value | undefined {
  if (caller.linker.aliased.has(callee)) return undefined;
  const reflection = typeof callee === "function" ? reflect(callee as AnyFunction) : undefined;
  if (!reflection || !isFunction(reflection.node)) return undefined;
  const virtual = args.find((arg) => arg.kind === "virtual");
  if (caller.isWithin(reflection)) {
    if (virtual && !virtual.materialise)
      throw new Unsupported(`a function that is given ${virtual.name} cannot call itself`);
    return undefined;
  }
  const expression = pastable(reflection, args);
  if (!expression) return virtual && specialise(caller, reflection, args);
  const frame = caller.enter(reflection);
  for (const [index, parameter] of reflection.node.params.entries())
    frame.substitute(parameter, args[index] ?? constant(undefined));
  return frame.evaluate(expression);
}

/** The one expression that a function returns, if its parameters can simply be replaced by the arguments. */
function pastable(reflection: Reflection, args: readonly Value[]): AnyNode | undefined {
  const { node } = reflection;
  if (!isFunction(node) || node.async || node.generator) return undefined;
  const [only, ...others] = statementsOf(node.body);
  const expression = node.expression
    ? node.body
    : only?.type === "ReturnStatement" && others.length === 0
      ? only.argument
      : undefined;
  if (!expression || expression.end - expression.start > INLINE_LIMIT) return undefined;
  const hasOwnScope = (inner: AnyNode): boolean =>
    isFunction(inner) ||
    inner.type === "ThisExpression" ||
    (inner.type === "Identifier" && (inner.name === "arguments" || inner.name === node.id?.name));
  const plain = node.params.every(
    (parameter) => parameter.type === "Identifier" && isFixed(reflection.variableOf(parameter)!),
  );
  // With the context in hand, the body could change a variable before it reads the argument.
  const changesState = args.some((arg) => arg.kind === "virtual");
  const repeatable = args.every(
    (arg) => arg.kind !== "code" || (arg.variable && (arg.variable !== "state" || !changesState)),
  );
  return plain && repeatable && !contains(node, hasOwnScope) ? expression : undefined;
}

/** Makes a copy of the function for these virtual arguments, and calls it with the others. */
function specialise(caller: Frame, reflection: Reflection, args: readonly Value[]): Value {
  const node = reflection.node as Extract<Reflection["node"], { params: unknown }>;
  if (node.async || node.generator) throw reflection.refuse(node, "Espruino has no async functions or generators");
  const frame = caller.enter(reflection);
  const parameters = [];
  let opening = "";
  for (const [index, parameter] of node.params.entries()) {
    if (args[index]?.kind === "virtual") opening += frame.bindParameter(parameter, args[index]);
    else parameters.push(frame.rewrite(parameter));
  }
  const body = node.expression ? `return ${frame.rewrite(node.body)};` : frame.statements(statementsOf(node.body));
  const name = caller.linker.hoist("helper", parameters.join(", "), opening + body);
  const passed = args.filter((arg) => arg.kind !== "virtual");
  return code(`${name}(${passed.map(caller.text).join(", ")})`);
}
