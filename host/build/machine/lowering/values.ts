import type { Operand } from "../ir.ts";
import type { Known } from "../typing/statics.ts";
import { constantOf, knownType, numberType, Untypable, widthsOf, type RecordBody, type Type } from "../typing/types.ts";

/** The result of an expression. Its operands never change while it is in use. */
export interface Value {
  readonly type: Type;
  /** One for each of the type's widths. */
  readonly parts: readonly Operand[];
  /** The same value, before a test showed it to be of a narrower type. */
  readonly origin?: Value;
  /** It is text that still lies in a variable, and so must be copied if it is to outlast a change to that. */
  readonly isBorrowed?: boolean;
}

export function constant(value: Known | number): Value {
  return { type: typeof value === "number" ? numberType(value) : knownType(value), parts: [] };
}

export const UNDEFINED = constant(undefined);
export const TRUE = constant(true);
export const FALSE = constant(false);

/** A value that is held in one operand, unless its type already tells it. */
export function held(type: Type, operand: Operand): Value {
  return { type, parts: constantOf(type) ? [] : [operand] };
}

export function record(isTuple: boolean, fields: Iterable<readonly [string, Value]>): Value {
  const values = new Map(fields);
  const types = new Map([...values].map(([key, { type }]) => [key, type]));
  return {
    type: { knowns: [], body: { kind: "record", isTuple, fields: types } },
    parts: [...values.values()].flatMap(({ parts }) => parts),
  };
}

export const tuple = (items: readonly Value[]): Value =>
  record(
    true,
    items.map((item, index) => [String(index), item]),
  );

export function fieldsOf({ type, parts }: Value): Map<string, Value> {
  // One that may be absent begins with a word that says so.
  let next = type.knowns.length > 0 ? 1 : 0;
  const fields = [...(type.body as RecordBody).fields].map(([key, field]): [string, Value] => [
    key,
    { type: field, parts: parts.slice(next, (next += widthsOf(field).length)) },
  ]);
  return new Map(fields);
}

/** As `fieldsOf`, for a use that shows which keys there are. */
export function listedFieldsOf(value: Value): Map<string, Value> {
  if ((value.type.body as RecordBody).isUneven) throw new Untypable("it lists the keys of objects that differ in them");
  return fieldsOf(value);
}

/** The value if it is a number, a text, a boolean, null or undefined that is known beforehand. */
export function primitiveOf({ type }: Value): { readonly value: Exclude<Known, object> | number } | undefined {
  const found = constantOf(type);
  return typeof found?.value === "object" && found.value ? undefined : (found as ReturnType<typeof primitiveOf>);
}
