import type * as ES from "estree";
import { foldUnary } from "../../language/tree.ts";
import { isNullish, typeOf, Untypable } from "../typing/types.ts";
import type { Junction } from "./builder.ts";
import { callExpression } from "./calls.ts";
import { append, toBoolean, toNumber, typeName } from "./coercions.ts";
import { branch, byNothing, byTruth, isComparison, refine } from "./conditions.ts";
import { narrow, when } from "./kinds.ts";
import type { Lowering } from "./lowering.ts";
import { readMember } from "./members.ts";
import { addressIn, fieldSlot, load, variableSlot } from "./memory.ts";
import { binary, BIT_OPERATORS, isNothingAt, negate, quotient } from "./operators.ts";
import { constant, FALSE, listedFieldsOf, primitiveOf, record, TRUE, tuple, UNDEFINED, type Value } from "./values.ts";
import { bind, keyIn, listOf, readVariable, referenceTo, type Reference } from "./variables.ts";

export function lowerExpression(code: Lowering, node: ES.Node): Value {
  switch (node.type) {
    case "Literal":
      if ("regex" in node || "bigint" in node) break;
      return constant(node.value);
    case "Identifier":
      return readVariable(code, node.name);
    case "TemplateLiteral":
      return node.quasis.reduce((text, { value }, index) => {
        const before = append(code, text, constant(value.cooked));
        return index < node.expressions.length
          ? append(code, before, code.expression(node.expressions[index]!))
          : before;
      }, constant(""));
    case "ArrayExpression":
      return tuple(listOf(code, node.elements));
    case "ObjectExpression":
      return record(
        false,
        node.properties.flatMap((field) => fieldsIn(code, field)),
      );
    case "ArrowFunctionExpression":
    case "FunctionExpression":
      return { type: typeOf({ kind: "closure", node, frame: code.frame }), parts: [] };
    case "MemberExpression":
      return readMember(code, unlessNothing(code, node, code.expression(node.object)), keyIn(code, node));
    case "ChainExpression":
      return chain(code, node);
    case "CallExpression":
      return callExpression(code, node, (value, part) => unlessNothing(code, part, value));
    case "SequenceExpression":
      return node.expressions.map(code.expression).at(-1)!;
    case "ConditionalExpression":
      return branch(
        code,
        node.test,
        () => code.expression(node.consequent),
        () => code.expression(node.alternate),
      );
    case "LogicalExpression":
      return logical(code, node.operator, node.left, code.expression(node.left), () => code.expression(node.right));
    case "UnaryExpression":
      return unary(code, node);
    case "BinaryExpression": {
      if (isComparison(node.operator))
        return branch(
          code,
          node,
          () => TRUE,
          () => FALSE,
        );
      const operand = BIT_OPERATORS.includes(node.operator) ? (side: ES.Node) => lowBits(code, side) : code.expression;
      return binary(code, node.operator, operand(node.left), operand(node.right), wraps(code));
    }
    case "UpdateExpression": {
      const target = referenceTo(code, node.argument);
      const before = toNumber(code, target.get());
      const after = binary(code, node.operator.charAt(0), before, constant(1), wraps(code, node.argument));
      target.set(after);
      return node.prefix ? after : before;
    }
    case "AssignmentExpression":
      return assignment(code, node);
    default:
  }
  throw new Untypable(
    node.type === "NewExpression" ? "it makes an object or array as the program runs" : `it uses ${describe(node)}`,
  );
}

export const describe = ({ type }: ES.Node): string =>
  `a${/^[AEIOU]/.test(type) ? "n" : ""}${type.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`)}`;

/** Whether sums are of words: in the library's work on addresses, and for a variable that is declared an integer. */
function wraps(code: Lowering, target?: ES.Node): boolean {
  const { module, statics } = code.unit;
  const declared = target?.type === "Identifier" ? module.variables.get(target.name) : undefined;
  return code.isOnMemory || statics.reservation(declared?.init)?.kind === "integer";
}

/** An operand of which only the low 32 bits matter. */
function lowBits(code: Lowering, node: ES.Node): Value {
  if (node.type !== "BinaryExpression" || !["+", "-", "/"].includes(node.operator)) return code.expression(node);
  const [left, right] = [code.expression(node.left), code.expression(node.right)];
  return code.at(node, () =>
    node.operator === "/" ? quotient(code, left, right) : binary(code, node.operator, left, right, true),
  );
}

function fieldsIn(code: Lowering, field: ES.Property | ES.SpreadElement): (readonly [string, Value])[] {
  if (field.type === "Property") {
    const key = primitiveOf(keyIn(code, field));
    if (!key || field.kind !== "init" || key.value === "__proto__")
      throw new Untypable("it computes the name of a member");
    return [[String(key.value), code.expression(field.value)]];
  }
  const source = code.expression(field.argument);
  const { knowns, body } = source.type;
  if (knowns.length === 0 && body?.kind === "record") return [...listedFieldsOf(source)];
  if (knowns.length > 0 || body?.kind !== "object" || body.shape.maker !== "Object")
    throw new Untypable("it spreads what is not an object");
  return body.shape.keys().map((key) => [key, load(code, fieldSlot(code, source, key))]);
}

function chain(code: Lowering, node: ES.ChainExpression): Value {
  const [outer, end]: [Junction | undefined, Junction] = [code.chainEnd, []];
  code.chainEnd = end;
  code.followTo(end, () => code.expression(node.expression));
  code.chainEnd = outer;
  return code.meet(end);
}

/** After `?.`, null and undefined end the chain. */
function unlessNothing(code: Lowering, { optional }: { optional: boolean }, value: Value): Value {
  if (!optional) return value;
  return when(
    code,
    isNothingAt(code, value),
    () => code.arrive(code.chainEnd!),
    () => narrow(code, value, byNothing(value.type, false)),
  );
}

function logical(code: Lowering, operator: string, node: ES.Node, left: Value, right: () => Value): Value {
  const [sieve, test] = operator === "??" ? [byNothing, isNothingAt(code, left)] : [byTruth, toBoolean(code, left)];
  const onOutcome = (outcome: boolean) => (): Value => {
    refine(code, node, left, (type) => sieve(type, outcome));
    return outcome === (operator === "||") ? narrow(code, left, sieve(left.type, outcome)) : right();
  };
  if (left.type.body?.kind !== "foreign") return when(code, test, onOutcome(true), onOutcome(false));
  // What script gave is gone once it has been tested, so it can stand only for its truth.
  if (!code.isTrusted) throw new Untypable("it keeps a value that script has made");
  return operator === "||" ? when(code, test, () => TRUE, right) : when(code, test, right, () => FALSE);
}

function unary(code: Lowering, node: ES.UnaryExpression): Value {
  const { operator, argument } = node;
  if (operator === "delete") throw new Untypable("it deletes a member");
  if (operator === "!")
    return branch(
      code,
      argument,
      () => FALSE,
      () => TRUE,
    );
  const operand = code.expression(argument);
  const known = primitiveOf(operand);
  if (known) return constant(foldUnary(operator, known.value)!.value);
  if (operator === "-") return negate(code, operand, wraps(code));
  if (operator === "~") return binary(code, "^", operand, constant(-1));
  return operator === "+" ? toNumber(code, operand) : operator === "typeof" ? typeName(code, operand) : UNDEFINED;
}

function assignment(code: Lowering, { operator, left, right }: ES.AssignmentExpression): Value {
  if (left.type.endsWith("Pattern")) {
    const value = code.expression(right);
    bind(code, left, value, false);
    return value;
  }
  const target = referenceTo(code, left);
  const assign = (value: Value): Value => (target.set(value), value);
  const inner = operator.slice(0, -1);
  if (!inner) return cleared(code, target, left, right) ?? assign(code.expression(right));
  if (["&&", "||", "??"].includes(inner))
    return logical(code, inner, left, target.get(), () => assign(code.expression(right)));
  const slot = left.type === "Identifier" && !code.frame.find(left.name) ? variableSlot(code, left.name) : undefined;
  if (inner === "+" && slot?.longest !== undefined) {
    const added = code.convert(append(code, constant(""), code.expression(right)), target.get().type);
    return code.library("extendText", addressIn(code, slot), added, constant(slot.longest));
  }
  return assign(binary(code, inner, target.get(), code.expression(right), wraps(code, left)));
}

/** `list = []` empties the array that is there, which is the same as long as nothing else holds that. */
function cleared(code: Lowering, target: Reference, left: ES.Node, right: ES.Node): Value | undefined {
  const isLocal = left.type === "Identifier" && code.frame.find(left.name);
  if (right.type !== "ArrayExpression" || right.elements.length > 0 || isLocal) return undefined;
  const list = target.get();
  const { body, knowns } = list.type;
  if (body?.kind !== "object" || body.shape.maker !== "Array" || knowns.some(isNullish)) return undefined;
  body.shape.note("cleared");
  code.library("clear", list);
  return list;
}
