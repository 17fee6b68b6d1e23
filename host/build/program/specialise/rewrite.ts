import type * as ES from "estree";
import { BuildError } from "../../language/build-error.ts";
import { generated } from "../../language/linking/origins.ts";
import { asStatements, contains, expression, isFunction } from "../../language/tree.ts";
import { reflect, reflectAlike, refusal, type AnyFunction, type Reflection } from "../reflect/reflection.ts";
import { bodyOf, isClosure, withoutReturns } from "../reflect/syntax.ts";
import { callKnown } from "./calls.ts";
import { evaluate } from "./expressions.ts";
import { Frame, type Rules } from "./frame.ts";
import { Instances } from "./instances.ts";
import { Linker } from "./linker.ts";
import { rewriteStatement } from "./statements.ts";
import { Effects, type Value } from "./values.ts";

const RULES: Rules = { evaluate, rewrite: rewriteStatement };

export function createLinker(isForMachine: boolean): Linker {
  return new Linker(rewriteFunction, isForMachine);
}

/** A function or class as an expression of the module. */
function rewriteFunction(closures: readonly Reflection[], linker: Linker): ES.Expression {
  const { syntax, fn } = closures[0]!;
  const node = syntax.node as ES.Expression;
  if (node.type === "ArrowFunctionExpression" && usesOuterThis(node))
    throw refusal(node, "this arrow function's `this` cannot be carried to the board; make it a method");
  const frame = new Frame(closures, new Instances(linker, closures.length), RULES, false);
  // A class does not capture its base, which it has as its prototype.
  const parent = Object.getPrototypeOf(fn) as AnyFunction;
  return frame.copy(node, (child, key) => {
    if (child.type === "ClassBody")
      return frame.copy(child, (member) => (isStaticData(member) ? [] : frame.rewrite(member)));
    return key === "superClass" && reflect(parent) ? linker.link(parent) : frame.rewrite(child);
  });
}

/** These have run on the host, and the linker carries the values that they left. */
function isStaticData(node: ES.Node): boolean {
  return node.type === "StaticBlock" || (node.type === "PropertyDefinition" && node.static);
}

function usesOuterThis(node: ES.Node): boolean {
  return contains(
    node,
    (inner) => inner.type === "ThisExpression" || (inner.type === "ArrowFunctionExpression" && usesOuterThis(inner)),
  );
}

export interface Pasted {
  readonly body: readonly ES.Statement[];
  readonly effects: Effects;
}

/**
 * A handler's body as statements, with `context` as its argument.
 *
 * @param handlers One for each instance.
 * @param directive Begins the handler, if it has to be a function of its own.
 */
export function pasteHandler(
  handlers: readonly AnyFunction[],
  context: Value,
  instances: Instances,
  effects: Effects,
  directive: string,
): Pasted {
  const { name } = handlers[0]!;
  const closures = reflectAlike(handlers);
  const node = closures?.[0]!.syntax.node;
  if (!node || !isFunction(node))
    throw new BuildError(`the handler ${name} is a built-in or bound function; call it from an arrow function instead`);
  if (node.async || node.generator)
    throw refusal(node, "a handler cannot be async or a generator; wait with an activity");
  if (contains(node, ({ type }) => type === "ThisExpression")) throw refusal(node, "a handler has no `this`");

  const { loc, range } = node.body;
  const written: ES.Statement[] =
    node.body.type === "BlockStatement"
      ? bodyOf(node.body)
      : [{ type: "ExpressionStatement", expression: node.body, loc, range }];
  const hasLocals = instances.isNative || contains(node, isClosure);
  const straight = hasLocals ? undefined : withoutReturns(written);
  const frame = new Frame(closures, instances, RULES, !hasLocals);
  frame.effects = effects;
  frame.mayFault = effects.blame !== undefined;
  const opening = node.params[0] ? frame.bindParameter(node.params[0], context) : [];
  const body = [...opening, ...frame.body(straight ?? written)];
  if (straight || body.length === 0) return { body, effects };
  return {
    body: asStatements([expression`${instances.declare(name, [], body, directive)}(${instances.arguments()})`]),
    effects,
  };
}

/** Stands for the generated code that makes a call. */
const GENERATOR = (): void => undefined;

/** A call of each instance's own function. Closures of one source become one function, and need not exist. */
export function invoke(functions: readonly unknown[], args: readonly Value[], instances: Instances): ES.Expression {
  const callee = instances.known(functions);
  return instances.attempt(() => {
    const { linker } = instances;
    const known =
      callee.kind === "code" && callKnown(new Frame([reflect(GENERATOR)!], instances, RULES, false), callee, args);
    return known
      ? linker.nodeOf(known)
      : generated(expression`${linker.nodeOf(callee)}(${args.map((arg) => linker.nodeOf(arg))})`);
  });
}
