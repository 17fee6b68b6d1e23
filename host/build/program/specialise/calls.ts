// Calls to functions that are known at compile time.
import type { AnyNode, Function as FunctionNode } from "acorn";
import { isFixed, reflectAlike, sourceOf, type Reflection } from "../reflect/reflection.ts";
import {
  childrenOf,
  contains,
  isClosure,
  isFunction,
  isNamedField,
  statementsOf,
  withoutReturns,
} from "../reflect/syntax.ts";
import { property } from "../source-text.ts";
import type { Frame } from "./frame.ts";
import { code, constant, memberOf, Unsupported, type Value } from "./values.ts";

/** Characters of source. A call costs as much as several operators, so short bodies take its place. */
const INLINE_LIMIT = 100;
/** A helper that is given the context is copied for each component in any case, so a longer one is pasted too. */
const HELPER_LIMIT = 600;

/** Pastes or specialises the function if that pays or is needed. Gives nothing if a plain call will do. */
export function callKnown(
  caller: Frame,
  callee: Value,
  args: readonly Value[],
  isStatement: boolean,
): Value | undefined {
  const functions = caller.instances.valuesOf(callee);
  const closures = functions && reflectAlike(functions);
  const virtual = args.find((arg) => arg.kind === "virtual");
  // Different functions can be called from one place, but each would need its own copy of the context.
  if (functions && !closures && virtual) caller.instances.agreed(functions.map(sourceOf));
  const reflection = closures?.[0];
  if (!reflection || !isFunction(reflection.node)) return undefined;
  if (caller.isWithin(reflection)) {
    if (virtual && !virtual.materialise)
      throw new Unsupported(`a function that is given ${virtual.name} cannot call itself`);
    return undefined;
  }
  const pairs = pairUp(
    reflection.node.params,
    args.map((arg) => asRecord(caller, reflection, arg)),
  );
  const expression = pairs && pastable(caller, reflection, pairs);
  if (!expression) {
    const rest = reflection.node.params.findIndex(({ type }) => type === "RestElement");
    if (rest >= 0 && args.slice(rest).some(isBound)) return undefined;
    if (virtual)
      return (isStatement ? pasteStatements(caller, closures, args) : undefined) ?? specialise(caller, closures, args);
    const differs = [callee, ...args].some(isBound);
    return differs && canStandAlone(reflection.node) ? specialise(caller, closures, args) : undefined;
  }
  const frame = caller.enter(closures);
  for (const [parameter, value] of pairs) frame.substitute(parameter, value);
  return frame.evaluate(expression);
}

/** An argument that is not passed, since the function's code depends on it: the context, or each instance's closure. */
function isBound(arg: Value | undefined): arg is Value {
  return arg?.kind === "virtual" || (arg?.kind === "code" && arg.values !== undefined && !!reflectAlike(arg.values));
}

type Pair = readonly [parameter: AnyNode, value: Value];

/** An object literal of bare variables need not be built for a function that only reads it. */
function asRecord(caller: Frame, { node }: Reflection, arg: Value): Value {
  const fields = arg.kind === "code" ? arg.fields : undefined;
  if (
    !fields ||
    ![...fields.values()].every((field) => field.kind === "constant" || (field.kind === "code" && field.variable))
  )
    return arg;
  if (hasEffects(node)) return arg;
  return {
    kind: "virtual",
    name: "an object",
    readOnly: true,
    member: (name) => fields.get(name) ?? code(property(caller.text(arg), name)),
    materialise: () => arg,
  };
}

function hasEffects(node: AnyNode): boolean {
  return contains(node, (inner) => /^(?:Assignment|Update|Call|New)Expression$/.test(inner.type) && !isMathCall(inner));
}

function isMathCall(node: AnyNode): boolean {
  const callee = node.type === "CallExpression" ? node.callee : undefined;
  return callee?.type === "MemberExpression" && callee.object.type === "Identifier" && callee.object.name === "Math";
}

/** Each name among the parameters, with what it stands for. Only a virtual argument can be taken apart. */
function pairUp(parameters: readonly AnyNode[], args: readonly Value[]): Pair[] | undefined {
  const pairs = parameters.flatMap((parameter, index): Pair[] => {
    const arg = args[index] ?? constant(undefined);
    if (parameter.type !== "ObjectPattern" || arg.kind !== "virtual") return [[parameter, arg]];
    return parameter.properties.map((field) =>
      isNamedField(field) ? [field.value, memberOf(arg, field.key.name)] : [field, arg],
    );
  });
  const unused = args.slice(parameters.length);
  return pairs.every(([name]) => name.type === "Identifier") &&
    unused.every((arg) => arg.kind !== "code" || arg.variable)
    ? pairs
    : undefined;
}

/** The one expression that a function returns, if its parameters can simply be replaced by the arguments. */
function pastable(caller: Frame, reflection: Reflection, pairs: readonly Pair[]): AnyNode | undefined {
  const { node } = reflection;
  if (!isFunction(node) || node.async || node.generator) return undefined;
  const [only, ...others] = statementsOf(node.body);
  const expression = node.expression
    ? node.body
    : only?.type === "ReturnStatement" && others.length === 0
      ? only.argument
      : undefined;
  if (!expression || expression.end - expression.start > INLINE_LIMIT) return undefined;
  const plain = pairs.every(([parameter]) => isFixed(reflection.variableOf(parameter)!));
  // With the context in hand, or a closure over it, the body could change a field before it reads the argument.
  const mayCallClosure = !caller.sharesLocals && hasEffects(node);
  const changesState = pairs.some(([, value]) =>
    value.kind === "virtual" ? !value.readOnly : mayCallClosure && value.kind === "code" && value.variable === "local",
  );
  const repeatable = pairs.every(
    ([, value]) => value.kind !== "code" || (value.variable && (value.variable !== "state" || !changesState)),
  );
  return plain && repeatable && !needsOwnScope(node) ? expression : undefined;
}

function needsOwnScope(node: AnyNode & FunctionNode): boolean {
  return contains(node, isClosure) || !canStandAlone(node);
}

/** Whether its body means the same in another function. */
function canStandAlone(node: AnyNode & FunctionNode): boolean {
  const isTied = (inner: AnyNode): boolean =>
    inner.type === "ThisExpression" ||
    (inner.type === "Identifier" &&
      inner !== node.id &&
      (inner.name === "arguments" || inner.name === node.id?.name)) ||
    childrenOf(inner).some(isTied);
  return !node.async && !node.generator && !isTied(node);
}

/** The body of a helper whose result is not used, as statements of the handler that calls it. */
function pasteStatements(caller: Frame, closures: readonly Reflection[], args: readonly Value[]): Value | undefined {
  const { node } = closures[0]!;
  if (!caller.sharesLocals || !isFunction(node) || node.async || node.generator || node.expression) return undefined;
  const body = withoutReturns(statementsOf(node.body));
  const isPlain = args.length <= node.params.length && node.params.every(({ type }) => type !== "RestElement");
  if (!body || !isPlain || node.end - node.start > HELPER_LIMIT || needsOwnScope(node)) return undefined;
  const frame = caller.enter(closures, true);
  const opening = node.params.map((parameter, index) =>
    frame.bindParameter(parameter, args[index] ?? constant(undefined)),
  );
  const text = opening.join("") + frame.body(body);
  return text ? code(text) : constant(undefined);
}

/** Makes a copy of the function for the arguments that are bound, and calls it with the others. */
function specialise(caller: Frame, closures: readonly Reflection[], args: readonly Value[]): Value {
  const reflection = closures[0]!;
  const node = reflection.node as Extract<Reflection["node"], { params: unknown }>;
  if (node.async || node.generator) throw reflection.refuse(node, "Espruino has no async functions or generators");
  const frame = caller.enter(closures);
  const parameters = [];
  let opening = "";
  for (const [index, parameter] of node.params.entries()) {
    const arg = args[index];
    if (isBound(arg)) opening += frame.bindParameter(parameter, arg);
    else parameters.push(frame.rewrite(parameter));
  }
  const body = node.expression ? `return ${frame.rewrite(node.body)};` : frame.statements(statementsOf(node.body));
  const name = caller.instances.declare("helper", parameters, opening + body);
  const passed = args.filter((arg): boolean => !isBound(arg));
  return code(`${name}(${caller.instances.arguments(passed.map(caller.text))})`);
}
