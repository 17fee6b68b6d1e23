// JavaScript's conversions to a boolean, a number and text.
import { isGenerated } from "../../language/modules.ts";
import { double, word } from "../ir.ts";
import type { Known } from "../typing/statics.ts";
import { constantOf, DROPPED, INT32, integers, isBoolean, isNumeric, NAMES, NUMBER, rangeOf } from "../typing/types.ts";
import { TEXT, Untypable } from "../typing/types.ts";
import { byKind, dispatch, idOf, isAmong, narrow, when } from "./kinds.ts";
import type { Lowering } from "./lowering.ts";
import { doubleOf } from "./memory.ts";
import { constant, FALSE, held, primitiveOf, TRUE, type Value } from "./values.ts";

/** Nothing is known of what script holds, so it can only be called or passed on. */
export function refuseScriptValues({ type }: Value): void {
  if (type.body?.kind === "dropped") throw new Untypable("it keeps a value that script has made");
  const found = type.knowns.find((known) => typeof known === "object" && known?.kind === "script");
  if (found)
    throw new Untypable(found.isBuiltIn ? `it uses ${found.path.join(".")}` : "it uses a value that is not plain data");
}

export function toBoolean(code: Lowering, value: Value): Value {
  if (isBoolean(value.type)) return value;
  refuseScriptValues(value);
  const known = constantOf(value.type);
  if (known) return constant(Boolean(known.value));
  const ofBody = (present: Value): Value => {
    const { body } = present.type;
    const [first] = present.parts;
    if (constantOf(present.type)) return toBoolean(code, present);
    if (body?.kind === "integer") return body.min > 0 || body.max < 0 ? TRUE : code.compare("!==", first!, word(0));
    if (body?.kind === "double") return code.compare(">", code.unary("abs", first!), double(0));
    if (body?.kind === "text" && !body.isSplit) return toBoolean(code, code.library("textLength", present));
    if (body?.kind === "foreign") return code.library("booleanFrom", asWord(present));
    if (body?.kind === "thrown") throw new Untypable("it looks at an error");
    return TRUE;
  };
  return byKind(code, value, ofBody, (known) => isAmong(code, known, Boolean));
}

export function not(code: Lowering, test: Value): Value {
  return when(
    code,
    test,
    () => FALSE,
    () => TRUE,
  );
}

/** The word that holds a text or a value from script, for the library. */
export const asWord = ({ parts }: Value): Value => ({ type: INT32, parts });

export function toNumber(code: Lowering, value: Value): Value {
  const { type } = value;
  if (type.knowns.length === 0 && isNumeric(type.body)) return value;
  const known = primitiveOf(value);
  if (known) return constant(Number(known.value));
  if (isBoolean(type)) return held(integers(0, 1), value.parts[0]!);
  if (type.body?.kind === "text") return code.library("numberOfText", value);
  refuseScriptValues(value);
  const ofBody = (present: Value): Value => {
    const { kind } = present.type.body!;
    if (kind === "foreign") return code.library("numberFrom", asWord(present));
    if (!isNumeric(present.type.body)) throw new Untypable(`it takes ${NAMES[kind]} for a number`);
    return present;
  };
  const numberOf = (each: Known): Value => constant(typeof each === "object" && each ? NaN : Number(each));
  return byKind(code, value, ofBody, (knowns) => dispatch(code, knowns, numberOf));
}

/** As `toNumber`, for an operation that makes the same of every NaN. A double holds undefined as one. */
export function toOperand(code: Lowering, value: Value): Value {
  const { knowns, body } = value.type;
  const isNaNOrNumber = body?.kind === "double" && knowns.length === 1 && knowns[0] === undefined;
  return isNaNOrNumber ? held(NUMBER, value.parts[0]!) : toNumber(code, value);
}

export function toInt32(code: Lowering, value: Value): Value {
  if (rangeOf(value.type)) return value;
  if (value.type.body?.kind === "integer" && !constantOf(value.type))
    return byKind(
      code,
      value,
      (integer) => integer,
      () => constant(0),
    );
  const number = toOperand(code, value);
  const known = constantOf(number.type);
  if (known) return constant((known.value as number) | 0);
  return rangeOf(number.type) ? number : held(INT32, code.unary("toInt32", doubleOf(code, number)));
}

export const isTextual = ({ type }: Value): boolean =>
  type.body?.kind === "text" || type.knowns.some((known) => typeof known === "string");

/** The word for undefined reads as an empty text, which is how `join` shows it. Our own code adds it to no other. */
export const isOptionalText = ({ type }: Value): boolean =>
  type.body?.kind === "text" && type.knowns.length === 1 && type.knowns[0] === undefined;

/** The text with a value added to its end. Of numbers it writes only whole ones, so it is not for users' code. */
export function append(code: Lowering, text: Value, value: Value): Value {
  const [before, known] = [primitiveOf(text), primitiveOf(value)];
  if (before && known) return constant(`${before.value as string}${known.value as string}`);
  // An outlet in a handler joins a payload to its channel.
  const isOutlet = isGenerated(code.node) && [text, value].some(({ type }) => type.body?.kind === "text");
  if (!code.isTrusted && !isOutlet && !(before?.value === "" && isGenerated(code.node) && isTextual(value)))
    throw new Untypable("it makes text as the program runs");
  if (known?.value === "") return text;
  if (before?.value === "" && value.type.body?.kind === "text" && value.type.knowns.length === 0) return value;
  const start = code.convert(text, TEXT);
  if (code.isTrusted && isOptionalText(value)) return code.library("appendText", start, { ...value, type: TEXT });
  const ofBody = (present: Value): Value => {
    const { kind } = present.type.body!;
    if (kind === "integer" || kind === "double") return code.library("appendNumber", start, present);
    if (kind !== "text" && kind !== "foreign") throw new Untypable(`it writes ${NAMES[kind]} as text`);
    return code.library("appendText", start, kind === "text" ? present : code.library("textFrom", asWord(present)));
  };
  const ofKnown = (knowns: Value): Value => {
    const character = primitiveOf(knowns)?.value;
    if (typeof character === "string" && character.length === 1)
      return code.library("appendCharacter", start, constant(character.charCodeAt(0)));
    return code.library("appendName", start, idOf(code, asNames(code, knowns)));
  };
  return known ? ofKnown(constant(String(known.value))) : byKind(code, value, ofBody, ofKnown);
}

/** Known values as the names that `String` gives them. */
function asNames(code: Lowering, value: Value): Value {
  refuseScriptValues(value);
  if (value.type.knowns.every((known) => typeof known === "string")) return value;
  return dispatch(code, value, (known) => {
    if (typeof known === "object" && known) throw new Untypable("it writes a function as text");
    return constant(String(known));
  });
}

export function typeName(code: Lowering, value: Value): Value {
  refuseScriptValues(value);
  const nameOf = (known: Known): string => (typeof known === "object" && known ? "function" : typeof known);
  const ofBody = ({ type: { body } }: Value): Value => {
    if (body!.kind === "foreign" || body!.kind === "thrown") throw new Untypable(`it looks at ${NAMES[body!.kind]}`);
    const names: Partial<Record<string, string>> = {
      integer: "number",
      double: "number",
      text: "string",
      closure: "function",
    };
    return constant(names[body!.kind] ?? "object");
  };
  const ofKnowns = (knowns: Value): Value => {
    const [name, ...others] = new Set(knowns.type.knowns.map(nameOf));
    if (others.length === 0) return constant(name);
    const rest = { knowns: knowns.type.knowns.filter((known) => nameOf(known) !== name) };
    const isNamed = isAmong(code, knowns, (known) => nameOf(known) === name);
    return when(
      code,
      isNamed,
      () => constant(name),
      () => ofKnowns(narrow(code, knowns, rest)),
    );
  };
  return byKind(code, value, ofBody, ofKnowns);
}

/** A copy of borrowed text, which is about to be kept. The library takes care of its own. */
export function kept(code: Lowering, value: Value): Value {
  const { body } = value.type;
  if (body?.kind === "foreign") return { type: DROPPED, parts: [] };
  if (!value.isBorrowed || code.isOnMemory || body?.kind !== "text") return value;
  return byKind(
    code,
    value,
    (text) => ({ ...code.library("copyText", text), type: text.type }),
    (known) => known,
  );
}
