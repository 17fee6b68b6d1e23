// Tells apart the kinds of value that one type holds, and moves values from one type to another.
import { double, word, type Operand } from "../ir.ts";
import { ABSENT_INTEGER, ABSENT_TEXT, BOXED, PRESENT } from "../layout.ts";
import type { Known } from "../typing/statics.ts";
import { constantOf, integers, isNever, widthsOf, type RecordBody, type Type } from "../typing/types.ts";
import { DEAD_END } from "./builder.ts";
import type { Lowering } from "./lowering.ts";
import { fieldSlot, itemSlot, load } from "./memory.ts";
import { constant, FALSE, fieldsOf, held, record, TRUE, UNDEFINED, type Value } from "./values.ts";

/** Takes one path if the value is one of its type's known values, and the other if it is not. */
export function byKind(
  code: Lowering,
  value: Value,
  onBody: (value: Value) => Value,
  onKnown: (value: Value) => Value,
): Value {
  const { knowns, body } = value.type;
  if (!body) return onKnown(value);
  if (knowns.length === 0) return onBody(value);
  const first = value.parts[0]!;
  const asBody = (): Value => onBody(narrow(code, value, { knowns: [], body }));
  const asKnown = (): Value => onKnown(narrow(code, value, { knowns }));
  if (body.kind === "record") return code.choose("===", first, word(PRESENT), asBody, asKnown);
  if (body.kind === "double") return code.choose("===", code.unary("high", first), word(BOXED), asKnown, asBody);
  const absent = body.kind === "integer" ? ABSENT_INTEGER : body.kind === "text" ? ABSENT_TEXT : 0;
  return code.choose("===", first, word(absent), asKnown, asBody);
}

/** The same value, which has been found to be of a narrower type. */
export function narrow(code: Lowering, value: Value, type: Type): Value {
  if (isNever(type)) throw DEAD_END;
  return { ...code.convert(value, type), origin: value };
}

/** Takes a path of its own for each of the known values, which must be all that the type holds. */
export function dispatch(code: Lowering, value: Value, onEach: (known: Known) => Value): Value {
  const { knowns } = value.type;
  if (knowns.length === 1) return onEach(knowns[0]);
  const ids = knowns.map((known) => code.unit.layout.idOf(known));
  return code.split(
    (starts) => ({ kind: "switch", on: value.parts[0]!, cases: new Map(ids.map((id, index) => [id, starts[index]!])) }),
    knowns.map((known) => () => onEach(known)),
  );
}

/** Whether the value is one of the known values that pass a test. */
export function isAmong(code: Lowering, value: Value, passes: (known: Known) => boolean): Value {
  const among = ({ type: { knowns }, parts: [id] }: Value): Value => {
    const [inside, outside] = [knowns.filter(passes), knowns.filter((known) => !passes(known))];
    const [tested, found, missed] = inside.length <= outside.length ? [inside, TRUE, FALSE] : [outside, FALSE, TRUE];
    const from = (index: number): Value =>
      index === tested.length
        ? missed
        : code.choose(
            "===",
            id!,
            word(code.unit.layout.idOf(tested[index])),
            () => found,
            () => from(index + 1),
          );
    return from(0);
  };
  return value.type.knowns.some(passes) ? byKind(code, value, () => FALSE, among) : FALSE;
}

/** Takes one of two paths by a boolean. */
export function when(code: Lowering, test: Value, onYes: () => Value, onNo: () => Value): Value {
  const known = constantOf(test.type);
  if (known) return known.value ? onYes() : onNo();
  return code.choose("!==", test.parts[0]!, word(0), onYes, onNo);
}

export function convert(code: Lowering, value: Value, type: Type): Value {
  const parts = widthsOf(type).length === 0 ? [] : partsAs(code, value, type);
  return { type, parts, isBorrowed: value.isBorrowed === true };
}

function partsAs(code: Lowering, value: Value, type: Type): readonly Operand[] {
  const { layout } = code.unit;
  const [from, to] = [value.type.body, type.body];
  const [first] = value.parts;
  const each = (onBody: (value: Value) => Value): readonly Operand[] =>
    byKind(
      code,
      value,
      (body) => code.convert(onBody(body), type),
      (known) => code.convert(known, type),
    ).parts;

  if (to?.kind === "text" && !from) return textOfKnown(code, value, type).parts;
  const known = constantOf(value.type);
  if (known) return layout.partsOf(known.value, type);
  if (!from) {
    if (to?.kind === "double") return [code.pair(first!, word(BOXED))];
    return [
      first!,
      ...widthsOf(type)
        .slice(1)
        .map((width) => (width === "word" ? word(0) : double(0))),
    ];
  }
  if (!to) return [from.kind === "double" ? code.unary("low", first!) : first!];
  if (from.kind === "integer" && to.kind === "double")
    return value.type.knowns.length > 0 ? each((integer) => integer) : [code.unary("fromInt32", first!)];
  if (from.kind === "double" && to.kind === "integer") return [code.unary("toInt32", first!)];
  if (from.kind === "object" && to.kind === "record") return each((object) => copyOf(code, object));
  if (from.kind === "object") return [first ?? layout.addressOf(from.only!)];
  if (from.kind !== "record") return value.parts;
  const fields = fieldsOf(value);
  const tag = value.type.knowns.length > 0 ? first! : word(PRESENT);
  const inner = [...(to as RecordBody).fields].flatMap(
    ([key, field]) => code.convert(fields.get(key) ?? UNDEFINED, field).parts,
  );
  return type.knowns.length > 0 ? [tag, ...inner] : inner;
}

function textOfKnown(code: Lowering, value: Value, type: Type): Value {
  const names = value.type.knowns.filter((known) => typeof known === "string");
  const spelt = (): Value => {
    const name = narrow(code, value, { knowns: names });
    const isEmpty = constantOf(name.type)?.value === "";
    return held(type, isEmpty ? word(0) : code.library("textOfName", idOf(code, name)).parts[0]!);
  };
  const isName = isAmong(code, value, (known) => typeof known === "string");
  return when(code, isName, spelt, () => held(type, word(ABSENT_TEXT)));
}

/** The number by which the library can spell a name. */
export function idOf(code: Lowering, { type, parts }: Value): Value {
  const ids = type.knowns.map((name) => code.unit.layout.spell(name as string));
  return held(integers(Math.min(...ids), Math.max(...ids)), parts[0]!);
}

/** An object that exists from the start, as a record. */
export function copyOf(code: Lowering, object: Value): Value {
  const { body } = object.type;
  if (body?.kind !== "object") return object;
  const { isTuple, fields } = body.shape.copy();
  const slotOf = (key: string): ReturnType<typeof fieldSlot> =>
    isTuple ? itemSlot(code, object, constant(Number(key))) : fieldSlot(code, object, key);
  return record(
    isTuple,
    [...fields.keys()].map((key) => [key, load(code, slotOf(key))]),
  );
}

/** The value, where it is known to be none of its type's known values. */
export function withoutKnowns(code: Lowering, value: Value): Value {
  return value.type.knowns.length > 0 ? narrow(code, value, { knowns: [], body: value.type.body }) : value;
}
