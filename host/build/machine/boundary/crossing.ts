// Values on their way between machine code and the interpreter's variables.
import type * as ES from "estree";
import { dottedCallee, keyOf, parseExpression, type AnyFunction } from "../../language/tree.ts";
import { directiveOf, IN_PIECES } from "../directives.ts";
import { word } from "../ir.ts";
import { HANDLE } from "../layout.ts";
import { asWord } from "../lowering/coercions.ts";
import { byKind, dispatch, idOf, isAmong, narrow, when } from "../lowering/kinds.ts";
import type { Lowering } from "../lowering/lowering.ts";
import { wordOf } from "../lowering/memory.ts";
import { constant, held, record, UNDEFINED, type Value } from "../lowering/values.ts";
import type { Known } from "../typing/statics.ts";
import {
  BOOLEAN,
  INT32,
  isBoolean,
  join,
  knownType,
  NAMES,
  NUMBER,
  TEXT,
  typeOf,
  Untypable,
  type Type,
} from "../typing/types.ts";

export const foreign = ({ parts }: Value): Value => ({ type: typeOf({ kind: "foreign" }), parts });

const sampleTypes = new Map<string, Type[]>();

/** The types of a list of samples, as hints and directives write them. */
export function sampleType(samples: string | ES.Node): Type[] {
  if (typeof samples !== "string")
    return (samples.type === "SequenceExpression" ? samples.expressions : [samples]).map(typeOfSample);
  if (!sampleTypes.has(samples)) sampleTypes.set(samples, sampleType(parseExpression(samples)));
  return sampleTypes.get(samples)!;
}

/** What a "native" function says of its parameters. */
export function declaredTypes(node: AnyFunction): Type[] {
  const samples = directiveOf(node, "native");
  return samples === IN_PIECES ? [TEXT] : samples ? sampleType(samples) : [];
}

function typeOfSample(node: ES.Node): Type {
  const recordOf = (isTuple: boolean, fields: (readonly [string, ES.Node])[]): Type =>
    typeOf({ kind: "record", isTuple, fields: new Map(fields.map(([key, sample]) => [key, typeOfSample(sample)])) });
  switch (node.type) {
    case "LogicalExpression":
      return join(typeOfSample(node.left), typeOfSample(node.right));
    case "BinaryExpression":
      return node.operator === "|" ? INT32 : NUMBER;
    case "Literal":
      return knownType(node.value as string);
    case "ArrayExpression":
      return recordOf(
        true,
        node.elements.map((item, index) => [String(index), item!]),
      );
    case "ObjectExpression":
      return recordOf(
        false,
        (node.properties as ES.Property[]).map((field) => [keyOf(field)!, field.value]),
      );
    case "CallExpression":
      return { Number: NUMBER, Boolean: BOOLEAN, String: TEXT }[dottedCallee(node)] ?? typeOfSample(node.arguments[0]!);
    default:
      return knownType(undefined);
  }
}

/** Reads a variable of the interpreter, which has been promised to be of this type. */
export function fromScript(code: Lowering, value: Value, type: Type): Value {
  const { knowns, body } = type;
  const variable = asWord(value);
  if (knowns.includes(undefined)) {
    const present = { knowns: knowns.filter((known) => known !== undefined), body };
    if (!body && present.knowns.length === 0) return UNDEFINED;
    return code.choose(
      "===",
      value.parts[0]!,
      word(0),
      () => UNDEFINED,
      () => fromScript(code, value, present),
    );
  }
  if (isBoolean(type)) return code.library("booleanFrom", variable);
  if (!body) {
    for (const name of knowns) code.unit.layout.spell(name as string);
    return held(type, wordOf(code, code.library("idOfName", code.library("textFrom", variable))));
  }
  if (body.kind === "integer") return held(type, wordOf(code, code.library("integerFrom", variable)));
  if (body.kind !== "record") return code.library(body.kind === "text" ? "textFrom" : "numberFrom", variable);
  // Reading a member unlocks the one read before, which this record may be.
  const owner = code.library("retain", variable);
  const field = (key: string): Value =>
    code.library("memberFrom", owner, toScript(code, constant(body.isTuple ? Number(key) : key)));
  const fields = [...body.fields].map(([key, each]) => [key, fromScript(code, field(key), each)] as const);
  code.library("unlock", owner);
  return record(body.isTuple, fields);
}

/** Makes a variable of the interpreter, which whoever is given it must unlock. */
export function toScript(code: Lowering, value: Value): Value {
  const { boundary, layout } = code.unit;
  const ofBody = (present: Value): Value => {
    const body = present.type.body!;
    if (body.kind === "integer" || body.kind === "double")
      return code.library(body.kind === "integer" ? "newInteger" : "newNumber", present);
    if (body.kind === "foreign" && code.isInLibrary) return code.library("retain", asWord(present));
    if (body.kind === "text" && !body.isSplit) return code.library("newText", present);
    if (body.kind !== "object" || (!body.only && body.shape.maker !== "Object"))
      throw new Untypable(`it hands ${NAMES[body.kind]} to script`);
    body.shape.note("passed");
    const place = body.only
      ? constant(boundary.handleOf(body.only))
      : held(INT32, code.load("word", wordOf(code, present), layout.offsetOf(body.shape, HANDLE)));
    return code.library("takeHandle", place);
  };
  const ofOne = (known: Known): Value => {
    if (known === undefined) return constant(0);
    return typeof known === "object"
      ? code.library("takeHandle", constant(boundary.handleOf(known)))
      : toScript(code, constant(known));
  };
  const ofKnowns = (knowns: Value): Value => {
    if (isBoolean(knowns.type) && knowns.type.knowns.length > 0)
      return code.library("newBoolean", code.convert(knowns, BOOLEAN));
    const part = (areNames: boolean): Value =>
      narrow(code, knowns, { knowns: knowns.type.knowns.filter((known) => (typeof known === "string") === areNames) });
    const isName = isAmong(code, knowns, (known) => typeof known === "string");
    return when(
      code,
      isName,
      () => code.library("newName", idOf(code, part(true))),
      () => dispatch(code, part(false), ofOne),
    );
  };
  return byKind(code, value, ofBody, ofKnowns);
}
