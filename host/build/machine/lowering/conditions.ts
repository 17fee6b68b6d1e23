// Tests, and what each outcome shows of the local variables that were tested.
import type * as ES from "estree";
import { word } from "../ir.ts";
import type { Known } from "../typing/statics.ts";
import { constantOf, integers, isNullish, isNumeric, NEVER, rangeOf, Untypable, type Type } from "../typing/types.ts";
import { branchOn, type Junction } from "./builder.ts";
import { toBoolean, toOperand } from "./coercions.ts";
import { narrow } from "./kinds.ts";
import type { Lowering } from "./lowering.ts";
import { binary, isFiniteNumber } from "./operators.ts";
import type { Value } from "./values.ts";

/** What a type can still be, given an outcome. */
type Sieve = (type: Type, outcome: boolean) => Type;

const MIRRORED: Readonly<Record<string, string | undefined>> = { "<": ">", "<=": ">=", ">": "<", ">=": "<=" };
const NEGATED: Readonly<Record<string, string>> = { "<": ">=", "<=": ">", ">": "<=", ">=": "<" };

export const isComparison = (operator: string): boolean => /^(?:[<>]=?|[!=]==?)$/.test(operator);

/** Takes one of two paths by a test, and goes on from where they meet. */
export function branch(code: Lowering, test: ES.Node, onYes: () => Value, onNo: () => Value): Value {
  const [yes, no, after]: [Junction, Junction, Junction] = [[], [], []];
  decide(code, test, yes, no);
  for (const [start, path] of [
    [yes, onYes],
    [no, onNo],
  ] as const) {
    if (start.length === 0) continue;
    code.followTo(after, () => {
      code.meet(start);
      return path();
    });
  }
  return code.meet(after);
}

/** Ends the present path at one junction or the other. */
export function decide(code: Lowering, node: ES.Node, yes: Junction, no: Junction): void {
  code.follow(() => {
    if (node.type === "UnaryExpression" && node.operator === "!") decide(code, node.argument, no, yes);
    else if (node.type === "LogicalExpression" && node.operator !== "??") {
      const onward: Junction = [];
      decide(code, node.left, ...(node.operator === "&&" ? ([onward, no] as const) : ([yes, onward] as const)));
      code.meet(onward);
      decide(code, node.right, yes, no);
    } else {
      const [outcome, sieves] = code.at(node, () => test(code, node));
      const leave = (isYes: boolean) => (): void => {
        for (const [tested, value, sieve] of sieves) refine(code, tested, value, (type) => sieve(type, isYes));
        code.reach(isYes ? yes : no);
      };
      const known = constantOf(outcome.type);
      if (known) leave(Boolean(known.value))();
      else code.fork(branchOn("!==", outcome.parts[0]!, word(0)), [leave(true), leave(false)]);
    }
  });
}

function test(code: Lowering, node: ES.Node): [outcome: Value, [tested: ES.Node, value: Value, Sieve][]] {
  if (node.type !== "BinaryExpression" || !isComparison(node.operator)) {
    const value = code.expression(node);
    return [toBoolean(code, value), [[node, value, byTruth]]];
  }
  const { operator, left, right } = node;
  const isEquality = !(operator in MIRRORED);
  const isNegated = operator.startsWith("!");
  const isZero = (side: ES.Node): boolean => side.type === "Literal" && side.value === 0;
  // `x * 0 === 0` is how script asks whether a number is finite.
  if (isEquality && isZero(right) && left.type === "BinaryExpression" && left.operator === "*" && isZero(left.right)) {
    const isFinite = isFiniteNumber(code, toOperand(code, code.expression(left.left)));
    return [binary(code, isNegated ? "!==" : "===", isFinite, code.static(true)), []];
  }
  const [a, b] = [code.expression(left), code.expression(right)];
  const outcome = binary(code, operator, a, b);
  if (!isEquality)
    return [
      outcome,
      [
        [left, a, byOrder(operator, b.type)],
        [right, b, byOrder(MIRRORED[operator]!, a.type)],
      ],
    ];
  const known = constantOf(b.type);
  if (!known) return [outcome, []];
  const signed =
    (sieve: Sieve): Sieve =>
    (type, isYes) =>
      sieve(type, isYes !== isNegated);
  if (left.type === "UnaryExpression" && left.operator === "typeof" && left.argument.type === "Identifier")
    return [outcome, [[left.argument, code.expression(left.argument), signed(byTypeName(known.value))]]];
  const isLoose = operator.length === 2;
  return [
    outcome,
    isLoose && typeof known.value === "number"
      ? []
      : [[left, a, signed(isLoose ? byNothing : byEquality(known.value))]],
  ];
}

/** Narrows a local variable, unless the test itself has changed it. */
export function refine(code: Lowering, node: ES.Node, value: Value, sieve: (type: Type) => Type): void {
  const local = node.type === "Identifier" ? code.frame.find(node.name) : undefined;
  if (!local || code.locals.get(local) !== value || value instanceof Untypable) return;
  code.locals.set(local, narrow(code, value, sieve(value.type)));
}

const keep = ({ knowns, body }: Type, passes: (known: Known) => boolean, keepsBody: boolean): Type => ({
  knowns: knowns.filter(passes),
  body: keepsBody ? body : undefined,
});

export const byTruth: Sieve = (type, isTruthy) => {
  const { body } = type;
  const mayBeFalse = isNumeric(body) || body?.kind === "text" || body?.kind === "foreign";
  const sieved = keep(type, (known) => Boolean(known) === isTruthy, isTruthy || mayBeFalse);
  const startsAtZero = isTruthy && body?.kind === "integer" && body.min === 0 && body.max > 0;
  return startsAtZero ? { ...sieved, body: { ...body, min: 1 } } : sieved;
};

export const byNothing: Sieve = (type, isNothing) => keep(type, (known) => isNullish(known) === isNothing, !isNothing);

function byEquality(value: Known | number): Sieve {
  return (type, isEqual) => {
    const mayBeBody = typeof value === "number" || type.body?.kind === "text";
    return keep(type, (known) => (known === value) === isEqual, !isEqual || mayBeBody);
  };
}

function byTypeName(name: unknown): Sieve {
  return (type, isNamed) => {
    const { body } = type;
    const ofBody = isNumeric(body)
      ? "number"
      : body?.kind === "text"
        ? "string"
        : body?.kind === "closure"
          ? "function"
          : "object";
    const nameOf = (known: Known): string => (typeof known === "object" && known ? "function" : typeof known);
    return keep(type, (known) => (nameOf(known) === name) === isNamed, (ofBody === name) === isNamed);
  };
}

function byOrder(operator: string, other: Type): Sieve {
  return (type, holds) => {
    const [own, bound] = [rangeOf(type), rangeOf(other)];
    if (!own || !bound) return type;
    const order = holds ? operator : NEGATED[operator]!;
    const gap = order.length === 1 ? 1 : 0;
    const min = order.startsWith(">") ? Math.max(own.min, bound.min + gap) : own.min;
    const max = order.startsWith("<") ? Math.min(own.max, bound.max - gap) : own.max;
    return min <= max ? integers(min, max) : NEVER;
  };
}
