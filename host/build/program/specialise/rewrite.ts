import type { AnyNode } from "acorn";
import { BuildError } from "../../language/build-error.ts";
import { reflect, reflectAlike, type AnyFunction, type Reflection } from "../reflect/reflection.ts";
import { contains, isClosure, isFunction, statementsOf, withoutReturns } from "../reflect/syntax.ts";
import { GENERATED, weigh } from "../source-text.ts";
import { callKnown } from "./calls.ts";
import { evaluate } from "./expressions.ts";
import { Frame, type Rules } from "./frame.ts";
import { Instances } from "./instances.ts";
import { Linker } from "./linker.ts";
import { rewriteStatement } from "./statements.ts";
import { Effects, type Value } from "./values.ts";

const RULES: Rules = { evaluate, statement: rewriteStatement };

export function createLinker(isForMachine: boolean): Linker {
  return new Linker(rewriteFunction, isForMachine);
}

/** A function or class as an expression of the module. */
function rewriteFunction(closures: readonly Reflection[], linker: Linker): string {
  const reflection = closures[0]!;
  const { node, source } = reflection;
  if (node.type === "ArrowFunctionExpression" && usesOuterThis(node)) {
    throw reflection.refuse(node, "this arrow function's `this` cannot be carried to the board; make it a method");
  }
  const frame = new Frame(closures, new Instances(linker, closures.length), RULES, false);
  // A class does not capture its base, which it has as its prototype.
  const base = "superClass" in node ? node.superClass : undefined;
  const parent = Object.getPrototypeOf(reflection.fn) as AnyFunction;
  const member = (child: AnyNode): string => (isStaticData(child) ? "" : frame.rewrite(child));
  const text = frame.copy(node, (child) => {
    if (child.type === "ClassBody") return frame.copy(child, member);
    return child === base && reflect(parent) ? linker.link(parent) : frame.rewrite(child);
  });
  const isMethod = isFunction(node) && node.type === "FunctionExpression" && source[node.start] === "(";
  return (isMethod ? `${node.async ? "async " : ""}function${node.generator ? "*" : ""} ${text}` : text) + GENERATED;
}

/** These have run on the host, and the linker carries the values that they left. */
function isStaticData(node: AnyNode): boolean {
  return node.type === "StaticBlock" || (node.type === "PropertyDefinition" && node.static);
}

function usesOuterThis(node: AnyNode): boolean {
  return contains(
    node,
    (inner) => inner.type === "ThisExpression" || (inner.type === "ArrowFunctionExpression" && usesOuterThis(inner)),
  );
}

export interface Pasted {
  readonly text: string;
  readonly effects: Effects;
}

/** A handler's body as statements, with `context` as its argument. */
export function pasteHandler(
  handlers: readonly AnyFunction[],
  context: Value,
  instances: Instances,
  blame: string | undefined,
  directive?: string,
): Pasted {
  const handler = handlers[0]!;
  const closures = reflectAlike(handlers);
  const reflection = closures?.[0];
  if (!reflection || !isFunction(reflection.node)) {
    throw new BuildError(
      `the handler ${handler.name} is a built-in or bound function; call it from an arrow function instead`,
    );
  }
  const { node } = reflection;
  if (node.async || node.generator)
    throw reflection.refuse(node, "a handler cannot be async or a generator; wait with an activity");
  if (contains(node, ({ type }) => type === "ThisExpression")) throw reflection.refuse(node, "a handler has no `this`");

  const { start, end } = node.body;
  const body = node.expression
    ? [{ type: "ExpressionStatement", start, end, expression: node.body } as AnyNode]
    : statementsOf(node.body);
  const hasLocals = instances.isNative || contains(node, isClosure);
  const straight = hasLocals ? undefined : withoutReturns(body);
  const frame = new Frame(closures, instances, RULES, !hasLocals);
  frame.effects = new Effects(blame);
  frame.mayFault = blame !== undefined;
  const opening = node.params[0] ? frame.bindParameter(node.params[0], context) : "";
  const text = opening + frame.body(straight ?? body) + GENERATED;
  if (weigh(text) === 0) return { text: "", effects: frame.effects };
  return { text: straight ? text : `${instances.call(handler.name, text, directive).text};`, effects: frame.effects };
}

/** Stands for the generated code that makes a call. */
const GENERATOR = (): void => undefined;

/** A call of each instance's own function. Closures of one source become one function, and need not exist. */
export function invoke(functions: readonly unknown[], args: readonly Value[], instances: Instances): string {
  const callee = instances.known(functions);
  return instances.attempt(() => {
    const frame = new Frame([reflect(GENERATOR)!], instances, RULES, false);
    const known = callee.kind === "code" ? callKnown(frame, callee, args, false) : undefined;
    return (known ? `(${frame.text(known)})` : `${frame.text(callee)}(${args.map(frame.text).join(", ")})`) + GENERATED;
  });
}
