import type * as ES from "estree";
import { hintOf, type Hint } from "../../language/hints.ts";
import type { AnyFunction } from "../../language/tree.ts";
import { fromScript, sampleType } from "../boundary/crossing.ts";
import { callScript } from "../boundary/outside.ts";
import { directiveOf, staysScript, UNCAUGHT } from "../directives.ts";
import type { Known, StaticFunction } from "../typing/statics.ts";
import { constantOf, isNullish, isNumeric, TEXT, Untypable, type Type } from "../typing/types.ts";
import { callBuiltIn, callMethod } from "./built-ins.ts";
import type { Frame } from "./frame.ts";
import { callIntrinsic } from "./intrinsics.ts";
import { dispatch, narrow } from "./kinds.ts";
import { isLibrary, type LibraryName, type Lowering } from "./lowering.ts";
import { readMember, withOwner } from "./members.ts";
import { primitiveOf, type Value } from "./values.ts";
import { keyIn, listOf } from "./variables.ts";

/** @param present Ends an optional chain if the value before this part of it is null or undefined. */
export function callExpression(
  code: Lowering,
  node: ES.SimpleCallExpression,
  present: (value: Value, part: { optional: boolean }) => Value,
): Value {
  const { callee } = node;
  const isDiscarded = code.discarded === node;
  const call = (value: Value): Value => code.call(present(value, node), listOf(code, node.arguments));
  if (callee.type !== "MemberExpression") return call(code.expression(callee));
  const [whole, key] = [present(code.expression(callee.object), callee), keyIn(code, callee)];
  const name = primitiveOf(key)?.value;
  if (typeof name !== "string") return call(readMember(code, whole, key));
  // One call serves for all of several names, unless each result is known beforehand.
  const isSpelt = code.isTrusted && areNames(whole.type) && node.arguments.some(({ type }) => type !== "Literal");
  return withOwner(code, isSpelt ? code.convert(whole, TEXT) : whole, name, (owner) => {
    const { body, knowns } = owner.type;
    const [known] = knowns;
    if (typeof known === "object" && known?.kind === "script")
      return call(code.static(code.unit.statics.member(known, name)));
    const hasFields =
      body?.kind === "record" ? !body.isTuple : body?.kind === "object" && body.shape.maker === "Object";
    return hasFields
      ? call(readMember(code, owner, key))
      : callMethod(code, owner, name, listOf(code, node.arguments), isDiscarded);
  });
}

const areNames = ({ body, knowns }: Type): boolean =>
  !body && knowns.length > 1 && knowns.every((known) => typeof known === "string");

export function callValue(code: Lowering, callee: Value, args: readonly Value[]): Value {
  const { body, knowns } = callee.type;
  if (body?.kind === "closure") return inline(code, body.node, args, body.frame as Frame);
  if (body) throw new Untypable("it calls what is not a function");
  const callable =
    code.isTrusted && knowns.length > 1
      ? narrow(code, callee, { knowns: knowns.filter((known) => !isNullish(known)) })
      : callee;
  return dispatch(code, callable, (known) => callKnown(code, known, args));
}

function callKnown(code: Lowering, known: Known, args: readonly Value[]): Value {
  if (typeof known !== "object" || !known) return code.library("refuseCall");
  if (known.kind === "script")
    return (
      (known.isBuiltIn ? callBuiltIn(code, known.path.join("."), args) : undefined) ?? callScript(code, known, args)
    );
  const { node } = known;
  const intrinsic = isLibrary(node) ? callIntrinsic(code, known, args) : undefined;
  if (intrinsic) return intrinsic;
  // Only script can look at what was thrown.
  if (staysScript(node) || args.some(({ type }) => type.body?.kind === "thrown")) {
    const [result, sample] = [callScript(code, known, args), directiveOf(node, "script")];
    return sample && sample !== UNCAUGHT ? fromScript(code, result, sampleType(sample)[0]!) : result;
  }
  const replacement = directiveOf(node, "builtin");
  if (replacement) return code.library(replacement as LibraryName, ...args);
  const hinted = args[0] && applyHint(code, known, args[0]);
  if (hinted) return hinted;
  const folds = node.body.type !== "BlockStatement" && args.every(({ type }) => constantOf(type));
  // A refusal is written out, so that its error has the line of what was refused.
  const refuses =
    isLibrary(node) &&
    !code.isInLibrary &&
    node.body.type === "BlockStatement" &&
    node.body.body[0]?.type === "ThrowStatement";
  return folds || refuses || args.some(({ type }) => holdsClosure(type))
    ? inline(code, node, args, undefined)
    : code.unit.callRoutine(code, known, args);
}

function holdsClosure({ body }: Type): boolean {
  return body?.kind === "closure" || (body?.kind === "record" && [...body.fields.values()].some(holdsClosure));
}

const hints = new WeakMap<AnyFunction, Hint | undefined>();

/** A hint's value, unless it has to check or convert its argument. */
function applyHint(code: Lowering, { node }: StaticFunction, value: Value): Value | undefined {
  if (!hints.has(node)) hints.set(node, node.type === "FunctionDeclaration" ? hintOf(node) : undefined);
  const hint = hints.get(node);
  if (!hint) return undefined;
  const [sample] = sampleType(hint.sample) as [Type];
  const { knowns, body } = value.type;
  const isPromise = hint.result.type === "Identifier";
  if (body?.kind === "foreign" && isPromise) return fromScript(code, value, sample);
  const allowed = knowns.filter(
    (known) => sample.knowns.includes(known) || (typeof known === "string" && sample.body?.kind === "text"),
  );
  if (isPromise) return narrow(code, value, { knowns: allowed, body: sample.body && body });
  const fits = !body || (isNumeric(body) && sample.body?.kind === "double");
  return fits && allowed.length === knowns.length ? value : inline(code, node, [value], undefined);
}

/** Writes a function out in its caller. */
function inline(code: Lowering, node: AnyFunction, args: readonly Value[], outer: Frame | undefined): Value {
  if (code.inlining.includes(node) && !isLibrary(node)) throw new Untypable("it calls itself");
  const { frame } = code;
  code.frame = Object.assign(frame.frameFor(code.node, node), { outer });
  code.inlining.push(node);
  try {
    return code.body(node, args);
  } finally {
    code.frame = frame;
    code.inlining.pop();
  }
}
