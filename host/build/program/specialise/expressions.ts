import type { AnyNode, CallExpression, Identifier, MemberExpression, ObjectExpression } from "acorn";
import { isFunction, isNamedField, isPath } from "../reflect/syntax.ts";
import { property, propertyKey } from "../source-text.ts";
import { BINARY, DECIDES } from "../../language/linking/bindings.ts";
import { callKnown } from "./calls.ts";
import { COMPARISON, GLOBAL_CONSTANTS, isFixedMember, mayThrowOnRead, OPPOSITE, UNARY } from "./folding.ts";
import type { Frame } from "./frame.ts";
import { asList, code, constant, isPrimitive, memberOf, Unsupported, type Code, type Value } from "./values.ts";

const DEFERRING = /^(?:setTimeout|setInterval|Promise)$/;

/** Globals that never throw when called. */
const HARMLESS = /^(?:Math|isNaN|isFinite|analogRead|digitalRead|digitalWrite|getTime)$/;

const GIVES_NUMBER = /^(?:Math\.|analogRead|digitalRead|getTime)/;

/** Works out as much of an expression as is known, and gives code for the rest. */
export function evaluate(frame: Frame, node: AnyNode): Value {
  const { text, instances } = frame;
  switch (node.type) {
    case "Literal":
      return node.regex || node.bigint ? code(frame.copy(node)) : constant(node.value);
    case "Identifier":
      return identifier(frame, node);
    case "MemberExpression":
      return member(frame, node);
    case "CallExpression":
      return call(frame, node);
    case "ObjectExpression":
      return objectLiteral(frame, node);

    case "SequenceExpression": {
      const values = node.expressions.map(frame.evaluate);
      const kept = values.filter((value, index) => value.kind === "code" || index === values.length - 1);
      return kept.length === 1 ? kept[0]! : code(`(${kept.map(text).join(", ")})`);
    }

    case "UnaryExpression": {
      // A field can be deleted only from a real object.
      if (node.operator === "delete" && node.argument.type === "MemberExpression" && isPath(node.argument)) {
        frame.rewrite(node.argument.object);
      }
      const operand = frame.evaluate(node.argument);
      const fold = UNARY[node.operator];
      const operands = instances.valuesOf(operand) as number[] | undefined;
      if (fold && operands) return instances.known(operands.map(fold));
      if (fold && operand.kind === "virtual" && node.operator === "!") return constant(false);
      return code(`(${frame.mark(node)}${node.operator} ${text(operand)})`, {
        boolean: node.operator === "!",
        numeric: "+-~".includes(node.operator),
      });
    }

    case "BinaryExpression": {
      const [left, right] = [frame.evaluate(node.left), frame.evaluate(node.right)];
      const fold = BINARY[node.operator];
      const [lefts, rights] = [left, right].map((side) => instances.valuesOf(side) as number[] | undefined);
      if (fold && lefts?.every(isPrimitive) && rights?.every(isPrimitive))
        return instances.known(lefts.map((value, at) => fold(value, rights[at]!)));
      frame.effects.mayThrow ||= node.operator === "in" || node.operator === "instanceof";
      const most = left.kind === "code" && node.operator === ">" ? left.most : undefined;
      if (right.kind === "constant" && most! <= (right.value as number)) return constant(false);
      const joined = (operator: string): string => `(${frame.mark(node)}${text(left)} ${operator} ${text(right)})`;
      const opposite = OPPOSITE[node.operator];
      return code(joined(node.operator), {
        boolean: COMPARISON.test(node.operator),
        numeric: node.operator === "+" ? [left, right].every(isNumber) : !COMPARISON.test(node.operator),
        ...(opposite && { opposite: joined(opposite) }),
      });
    }

    case "LogicalExpression": {
      const left = frame.evaluate(node.left);
      const lefts = instances.valuesOf(left);
      const decides = DECIDES[node.operator];
      if (lefts?.every(decides)) return left;
      if (lefts && !lefts.some(decides)) return frame.evaluate(node.right);
      const right = frame.perhaps(() => frame.evaluate(node.right));
      const rights = instances.valuesOf(right);
      if (lefts && rights) return instances.known(lefts.map((value, at) => (decides(value) ? value : rights[at])));
      return code(`(${text(left)} ${node.operator} ${text(right)})`, { boolean: isBoolean(left) && isBoolean(right) });
    }

    case "ConditionalExpression": {
      const test = frame.condition(frame.evaluate(node.test));
      if (test.kind === "constant") return frame.evaluate(test.value ? node.consequent : node.alternate);
      const branches = frame.perhaps(() => [node.consequent, node.alternate].map(frame.evaluate));
      const [tests, yes, no] = [test, ...branches].map((value) => instances.valuesOf(value));
      if (tests && yes && no) return instances.known(tests.map((holds, at) => (holds ? yes : no)[at]));
      return code(`(${text(test)} ? ${branches.map(text).join(" : ")})`, {
        boolean: branches.every(isBoolean),
        numeric: branches.every(isNumber),
      });
    }

    case "AssignmentExpression":
    case "UpdateExpression":
      frame.effects.assigns = true;
      checkAssignable(frame, node.type === "UpdateExpression" ? node.argument : node.left);
      return code(
        `(${/^(?:&&|\|\||\?\?)=$/.test(node.operator) ? frame.perhaps(() => frame.copy(node)) : frame.copy(node)})`,
      );

    case "ChainExpression": {
      const chain = frame.perhaps(() => frame.evaluate(node.expression));
      return chain.kind === "code" && !chain.variable ? code(`(${chain.text})`) : chain;
    }

    default:
      frame.effects.mayThrow ||=
        !["ArrayExpression", "TemplateLiteral", "ThisExpression"].includes(node.type) && !isFunction(node);
      return code(node.type === "Super" ? "super" : `(${frame.copy(node)})`);
  }
}

/** Only members can be at fault, and reading one of those has no effect. */
function checkAssignable(frame: Frame, target: AnyNode): void {
  let base = target;
  while (base.type === "MemberExpression") base = base.object;
  const root = base !== target && base.type === "Identifier" ? frame.evaluate(base) : undefined;
  const objects = root && frame.instances.valuesOf(root);
  if (objects) frame.effects.writes.push({ objects, refuse: (problem) => frame.reflection.refuse(target, problem) });
  if (target.type !== "MemberExpression" || target.computed) return;
  const owner = target.object;
  const isComputed = (value: Value): value is Code => value.kind === "code" && !value.values;
  if (!isPath(owner) || isComputed(frame.evaluate(owner))) return;
  const value = frame.evaluate(target);
  if (!isComputed(value) || (frame.evaluate(owner).kind === "virtual" && value.variable !== "state")) {
    throw new Unsupported("this is read-only: a handler changes m.state, and schedules with holdIn or passivate");
  }
}

function isBoolean(value: Value): boolean {
  return value.kind === "code" ? value.boolean === true : value.kind === "constant" && typeof value.value === "boolean";
}

function isNumber(value: Value): boolean {
  return value.kind === "code" ? value.numeric === true : value.kind === "constant" && typeof value.value === "number";
}

function identifier(frame: Frame, node: Identifier): Value {
  const { reflection } = frame;
  const variable = reflection.variableOf(node);
  if (variable) return frame.valueOf(variable);
  const reference = reflection.freeReference(node);
  if (reference?.isWrite()) {
    throw new Unsupported(
      `this changes "${node.name}", which is declared outside the function; keep it in m.state, or in an object of its own: const kept = { ${node.name} }`,
    );
  }
  const captured = reference && frame.captured(node.name);
  if (captured) return captured;
  if (reference && Object.hasOwn(GLOBAL_CONSTANTS, node.name)) return constant(GLOBAL_CONSTANTS[node.name]);
  if (reference && DEFERRING.test(node.name)) {
    frame.effects.deferral ??= frame.reflection.refuse(
      node,
      `a handler cannot use ${node.name}; wait with holdIn, or with an activity`,
    );
  }
  return code(frame.mark(node) + node.name);
}

function member(frame: Frame, node: MemberExpression): Value {
  let object = frame.evaluate(node.object);
  const key = node.computed ? frame.evaluate(node.property) : constant((node.property as Identifier).name);
  const { instances } = frame;
  const keys = instances.valuesOf(key);
  const names = keys?.every(isPrimitive) ? keys.map(String) : undefined;
  const name = key.kind === "constant" ? names?.[0] : undefined;
  if (node.property.type === "PrivateIdentifier") throw new Unsupported("Espruino has no #private members");
  if (object.kind === "virtual") {
    if (names) return memberOf(object, instances.agreed(names));
    if (!object.materialise)
      throw new Unsupported(`the member of ${object.name} must be known when the model is compiled`);
    object = object.materialise();
  }
  const objects = instances.valuesOf(object);
  if (names && objects?.every((value, at) => isFixedMember(value, names[at]!)))
    return instances.known(objects.map((value, at) => value[names[at]!]));
  if (object.kind === "constant" && node.optional && (object.value ?? undefined) === undefined) {
    // Left as code, because the rest of the chain must be skipped too.
    object = code("(void 0)");
  }
  frame.effects.mayThrow ||= objects
    ? objects.some((value) => mayThrowOnRead(value, name))
    : object.kind === "code" && !object.list && !isHarmless(frame, node.object);
  const base =
    object.kind === "constant" && typeof object.value === "number" ? `(${frame.text(object)})` : frame.text(object);
  const access = node.computed || name === undefined ? `[${frame.text(key)}]` : property("", name);
  return code(frame.mark(node) + base + (node.optional ? `?.${access.replace(/^\./, "")}` : access));
}

/** A call that is a whole statement may turn into several. */
export function call(frame: Frame, node: CallExpression, isStatement = false): Value {
  const callee = frame.evaluate(node.callee);
  const calleeText = frame.reflection.source.slice(node.callee.start, node.callee.end);
  const evaluateArguments = (): Value[] =>
    node.arguments.map((argument) =>
      argument.type === "SpreadElement"
        ? code(frame.rewrite(argument))
        : calleeText === "Array.from"
          ? asList(frame.evaluate(argument))
          : frame.evaluate(argument),
    );
  const args = node.optional && callee.kind === "code" ? frame.perhaps(evaluateArguments) : evaluateArguments();
  const spreads = node.arguments.some(({ type }) => type === "SpreadElement");
  if (callee.kind === "virtual") {
    if (!callee.call || spreads) throw new Unsupported(`${callee.name} cannot be called like this`);
    return callee.call(args, frame);
  }
  const known = spreads ? undefined : callKnown(frame, callee, args, isStatement);
  if (known) return known;
  frame.effects.mayThrow ||= !isHarmless(frame, node.callee);
  return code(
    `${frame.mark(node)}${frame.text(callee)}${node.optional ? "?." : ""}(${args.map(frame.text).join(", ")})`,
    { numeric: isHarmless(frame, node.callee) && GIVES_NUMBER.test(calleeText) },
  );
}

function isHarmless({ reflection }: Frame, node: AnyNode): boolean {
  const base = node.type === "MemberExpression" ? node.object : node;
  return (
    base.type === "Identifier" &&
    HARMLESS.test(base.name) &&
    !reflection.variableOf(base) &&
    !reflection.captured(base.name)
  );
}

function objectLiteral(frame: Frame, node: ObjectExpression): Value {
  const fields = new Map<string, Value>();
  const named = node.properties.filter(isNamedField).filter(({ method, kind }) => !method && kind === "init");
  if (named.length < node.properties.length) return code(`(${frame.copy(node)})`);
  const texts = named.map(({ key: { name }, value }) => {
    fields.set(name, frame.evaluate(value));
    return `${propertyKey(name)}: ${frame.text(fields.get(name)!)}`;
  });
  return code(`(${frame.mark(node)}{ ${texts.join(", ")} })`, { fields });
}
