import type * as ES from "estree";
import { refuse } from "../build-error.ts";
import { reuseTarget } from "../lowering/expressions.ts";
import { isUsers } from "../modules.ts";
import { helper } from "../names.ts";
import { binary, dottedName, expression, isCall, keyOf, literal, walk, type Path } from "../tree.ts";
import { operationOf } from "./flow.ts";
import type { Edit, Facts, Guard } from "./guard.ts";
import { BITWISE, type Kinds } from "./kinds.ts";
import { mayChangeTarget } from "../effects.ts";
import { isInMessage } from "./refusals.ts";

type Combine = (left: ES.Expression, right: ES.Expression) => ES.Expression;
type Wrap = (operand: ES.Expression) => ES.Expression;

const unchanged: Wrap = (operand) => operand;

export function guardOperators(program: ES.Program, facts: Facts): Guard {
  const { names, kinds } = facts;
  const signed = findSignedZeros(program, kinds);

  return (node, path) => {
    if (node.type === "UnaryExpression" && isUsers(node)) return guardUnary(node, kinds, signed.has(node));
    if (node.type === "UpdateExpression" || node.type === "AssignmentExpression") {
      const target = node.type === "UpdateExpression" ? node.argument : node.left;
      if (target.type === "MemberExpression" && keyOf(target) === "length")
        return guardLength(node, target, path, facts);
    }
    const operation = operationOf(node);
    if (!operation) return undefined;
    const combine = isUsers(node) ? guardOperation(operation, path, kinds, signed.has(node)) : undefined;
    if (node.type === "BinaryExpression") return combine && (() => combine(node.left as ES.Expression, node.right));

    // Espruino reads the target of `+=` last. For a variable, that is mended after minifying, which would undo it.
    const assignment = node as ES.AssignmentExpression;
    if (!combine && (assignment.left.type === "Identifier" || !mayChangeTarget(assignment))) return undefined;
    return () => {
      const [target, current] = reuseTarget(assignment.left, names, path);
      const value = combine?.(current, assignment.right) ?? binary(current, operation.operator, assignment.right);
      return expression`${target} = ${value}`;
    };
  };
}

function guardUnary(node: ES.UnaryExpression, kinds: Kinds, isSigned: boolean): Edit | undefined {
  const { operator, argument } = node;
  if (operator === "-" && isSigned) return () => expression`${node.argument} / -1`;
  if (operator === "+" && kinds.mayBeText(argument)) return () => expression`${helper("toNumber")}(${node.argument})`;
  const wrap = operator === "~" ? within64Bits(argument, kinds) : unchanged;
  return wrap === unchanged ? undefined : () => expression`~${wrap(node.argument)}`;
}

function guardOperation(
  operation: NonNullable<ReturnType<typeof operationOf>>,
  path: Path,
  kinds: Kinds,
  isSigned: boolean,
): Combine | undefined {
  const { left, operator, right } = operation;
  const wrapping = (first: Wrap, second: Wrap): Combine | undefined =>
    first === unchanged && second === unchanged ? undefined : (a, b) => binary(first(a), operator, second(b));

  if (BITWISE.has(operator)) {
    const shifts = operator.length > 1;
    return wrapping(within64Bits(left, kinds), shifts ? shiftCount(right, kinds) : within64Bits(right, kinds));
  }
  // A quotient is always a float, and floats keep the sign of zero.
  if (isSigned) return wrapping((operand) => expression`${operand} / 1`, unchanged);
  if (operator === "+" && !isInMessage(path)) {
    const asText = (side: ES.Node): Wrap =>
      kinds.printsExactly(side) ? unchanged : (operand) => expression`${helper("textOf")}(${operand})`;
    if (kinds.isText(left) || kinds.isText(right)) return wrapping(asText(left), asText(right));
    const isRisky = (text: ES.Node, other: ES.Node): boolean => kinds.mayBeText(text) && !kinds.printsExactly(other);
    return isRisky(left, right) || isRisky(right, left)
      ? (a, b) => expression`${helper("add")}(${a}, ${b})`
      : undefined;
  }
  if (operator === "in") return (key, object) => expression`${helper("has")}(${key}, ${object})`;
  if (!/^[=!]=/.test(operator)) return undefined;
  if (kinds.mayBeTypedArray(left) && kinds.mayBeTypedArray(right)) {
    refuse(path.node, "a board compares typed arrays by their contents; compare an index or a flag instead");
  }
  // Loosely, Espruino takes the text "null" for null.
  if (operator.length > 2 || !(isNullish(left) || isNullish(right))) return undefined;
  return (a, b) => binary(expression`${isNullish(left) ? b : a} ?? null`, `${operator}=`, expression`null`);
}

function isNullish(node: ES.Node): boolean {
  if (node.type === "UnaryExpression") return node.operator === "void" && node.argument.type === "Literal";
  return node.type === "Literal" ? node.value === null : dottedName(node) === "undefined";
}

/** Espruino takes the low bits of a float by way of a 64-bit integer, which overflows. */
function within64Bits(operand: ES.Node, kinds: Kinds): Wrap {
  return kinds.magnitude(operand) < 2 ** 63 ? unchanged : (value) => expression`${value} % ${literal(2 ** 32)}`;
}

/** JavaScript shifts by the count's low five bits, and a Cortex-M by its low eight. */
function shiftCount(count: ES.Node, kinds: Kinds): Wrap {
  const mask = operationOf(count)?.operator === "&";
  if ((mask || count.type === "Literal") && kinds.magnitude(count) < 32) return unchanged;
  const wrap = within64Bits(count, kinds);
  return (value) => expression`${wrap(value)} & 31`;
}

/** An array's length is read-only on Espruino. */
function guardLength(
  node: ES.UpdateExpression | ES.AssignmentExpression,
  target: ES.MemberExpression,
  path: Path,
  { names }: Facts,
): Edit {
  return () => {
    const resize = (list: ES.Node, length: ES.Node): ES.Expression =>
      expression`${helper("resize")}(${list}, ${length})`;
    if (node.operator === "=") return resize(target.object, node.right);
    const [list, same] = names.reuse(target.object as ES.Expression, path);
    const current = expression`${same}.length`;
    if (node.type === "AssignmentExpression")
      return resize(list, binary(current, node.operator.slice(0, -1), node.right));
    const step = literal(1);
    const resized = resize(list, binary(current, node.operator.charAt(0), step));
    return node.prefix ? resized : binary(resized, node.operator === "++" ? "-" : "+", step);
  };
}

/**
 * Espruino's integers have no -0. The sign of a zero shows only in a divisor and in a few functions, so
 * this finds the negations, products and remainders that lead to one, and leaves all others at full speed.
 */
function findSignedZeros(program: ES.Program, kinds: Kinds): Set<ES.Node> {
  const observed = new Set<ES.Node>();
  const observe = (...values: ES.Node[]): void => {
    for (const value of values) for (const origin of kinds.origins(value)) observed.add(origin);
  };
  walk(program, (node) => {
    if (!isUsers(node)) return;
    const operation = operationOf(node);
    if (operation?.operator === "/") observe(operation.right);
    if (isCall(node) && /^(Math\.atan2|Object\.is)$/.test(dottedName(node.callee) ?? "")) observe(...node.arguments);
  });

  const signed = new Set<ES.Node>();
  const isPositive = (node: ES.Node): boolean =>
    kinds.all(node, (origin) => origin.type === "Literal" && Number(origin.value) > 0);
  for (const origin of observed) {
    const { left, operator, right } = operationOf(origin) ?? {};
    if (origin.type === "UnaryExpression" && origin.operator === "-") {
      if (!isPositive(origin.argument)) signed.add(origin);
      observe(origin.argument);
    } else if (isCall(origin) && dottedName(origin.callee)?.startsWith("Math.")) observe(...origin.arguments);
    else if (!left || !right || !operator || !"+-*/%".includes(operator)) continue;
    else if (operator === "+" || operator === "-") {
      if (!isPositive(left) && !isPositive(right)) observe(left, right);
    } else {
      const isSquare = left.type === "Identifier" && dottedName(right) === left.name;
      if (operator === "%" || (operator === "*" && !isSquare && !isPositive(left) && !isPositive(right)))
        signed.add(origin);
      if (!isSquare) observe(left, right);
    }
  }
  return signed;
}
