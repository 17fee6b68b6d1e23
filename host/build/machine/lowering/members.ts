// Members of objects, records, arrays and text.
import type * as ES from "estree";
import { isGenerated } from "../../language/linking/origins.ts";
import { INSTANCE } from "../../program/specialise/values.ts";
import { word } from "../ir.ts";
import { constantOf, isNullish, isNumeric, NAMES, rangeOf, TEXT, Untypable } from "../typing/types.ts";
import { toInt32, toNumber, toOperand } from "./coercions.ts";
import { holdsTexts } from "../layout.ts";
import { byKind, dispatch, withoutKnowns } from "./kinds.ts";
import type { Lowering } from "./lowering.ts";
import { fieldSlot, lengthOf, load, loadItem, shapeOf, store, storeItem, wordOf } from "./memory.ts";
import { constant, fieldsOf, primitiveOf, UNDEFINED, type Value } from "./values.ts";

/** Goes on with a value that has members, or throws as JavaScript does at null and undefined. */
export function withOwner(code: Lowering, owner: Value, key: string, use: (owner: Value) => Value): Value {
  const { knowns, body } = owner.type;
  if (body?.kind === "object" && code.owner !== undefined) body.shape.owners.set(code.owner, code.site);
  if (body && code.isTrusted) return use(withoutKnowns(code, owner));
  const ofKnown = (value: Value): Value =>
    dispatch(code, value, (known) =>
      isNullish(known) ? code.library("refuseMember", constant(known), constant(key)) : use(constant(known)),
    );
  return knowns.length === 0 ? use(owner) : byKind(code, owner, use, ofKnown);
}

export function readMember(code: Lowering, owner: Value, key: Value): Value {
  const name = primitiveOf(key);
  if (!name && !key.type.body) return dispatch(code, key, (known) => readMember(code, owner, constant(known)));
  return withOwner(code, owner, name ? String(name.value) : "an item", (present) =>
    name && (typeof name.value !== "number" || !hasItems(present))
      ? field(code, present, String(name.value))
      : item(code, present, key),
  );
}

function hasItems({ type: { body } }: Value): boolean {
  return body?.kind === "text" || (body?.kind === "object" && body.shape.maker !== "Object");
}

function field(code: Lowering, owner: Value, key: string): Value {
  const { body, knowns } = owner.type;
  const [known] = knowns;
  if (typeof known === "object" && known?.kind === "script" && known.isBuiltIn)
    return code.static(code.unit.statics.member(known, key));
  if (typeof known === "string" && /^(?:length|\d+)$/.test(key)) return constant(known[key as "length"]);
  if (body?.kind === "text" && key === "length" && !body.isSplit) return code.library("textLength", owner);
  if (body?.kind === "record") {
    const fields = fieldsOf(owner);
    if (body.isTuple && key === "length") return constant(fields.size);
    if (fields.has(key) || !(key in (body.isTuple ? [] : {}))) return fields.get(key) ?? UNDEFINED;
  }
  if (body?.kind === "object") {
    const isObject = body.shape.maker === "Object";
    if (!isObject && key === "length") return lengthOf(code, owner);
    if (!isObject && /^(?:0|[1-9]\d*)$/.test(key)) return item(code, owner, constant(Number(key)));
    if (isObject && (!(key in {}) || body.shape.keys().includes(key))) return load(code, fieldSlot(code, owner, key));
  }
  if (isNumeric(body) && !(key in Number.prototype)) return UNDEFINED;
  throw new Untypable(`it reads "${key}" of ${body ? NAMES[body.kind] : "a value that is not plain data"}`);
}

function item(code: Lowering, owner: Value, key: Value): Value {
  const { body } = owner.type;
  if (!isNumeric(key.type.body)) throw new Untypable("it computes the name of a member");
  if (body?.kind === "text") return code.library(body.isSplit ? "fieldAt" : "characterAt", owner, toInt32(code, key));
  if (body?.kind === "record" && body.isTuple) {
    const index = wordOf(code, wholeIndex(code, key));
    const from = ([first, ...others]: Value[], place: number): Value =>
      first
        ? code.choose(
            "===",
            index,
            word(place),
            () => first,
            () => from(others, place + 1),
          )
        : UNDEFINED;
    return from([...fieldsOf(owner).values()], 0);
  }
  if (!hasItems(owner)) throw new Untypable("it computes the name of a member");
  if (isInRange(code, owner, key)) return loadItem(code, owner, toInt32(code, key));
  return code.library("itemAt", owner, itemIndex(code, key));
}

/** The package's own code reads past the end only of a plain array that grows, or that has yet to be seen to. */
function isInRange(code: Lowering, array: Value, index: Value): boolean {
  const shape = shapeOf(array);
  if (code.isInLibrary || findsInstance(code.node)) return true;
  if (code.isTrusted && (shape.isTyped || rangeOf(shape.length)!.min > 0)) return true;
  const range = rangeOf(index.type);
  return range !== undefined && range.min >= 0 && range.max < rangeOf(shape.length)!.min;
}

/** Whether it is how a component's code finds its instance's record. */
function findsInstance(node: ES.Node): boolean {
  const index = node.type === "MemberExpression" && isGenerated(node) ? node.property : undefined;
  return index?.type === "Identifier" && index.name.startsWith(INSTANCE.name);
}

/** The package's own code gives an array only whole indexes. */
function itemIndex(code: Lowering, key: Value): Value {
  return code.isTrusted && key.type.knowns.length === 0 ? toInt32(code, key) : wholeIndex(code, key);
}

/** The index as an integer, which is negative if it names no item. */
function wholeIndex(code: Lowering, key: Value): Value {
  if (rangeOf(key.type)) return key;
  if (key.type.knowns.some((known) => typeof known === "string"))
    throw new Untypable("it computes the name of a member");
  return code.library(
    "wholeIndex",
    byKind(
      code,
      key,
      (number) => number,
      () => constant(-1),
    ),
  );
}

export function writeMember(code: Lowering, owner: Value, key: Value, value: Value): void {
  const name = primitiveOf(key);
  const write = (present: Value): Value => {
    const { body } = present.type;
    if (body?.kind !== "object") throw new Untypable("it changes an object or array that is made as the program runs");
    body.shape.note("written");
    if (body.shape.maker === "Object") {
      if (!name || name.value === "__proto__") throw new Untypable("it computes the name of a member");
      store(code, fieldSlot(code, present, String(name.value)), value);
    } else if (name?.value === "length" && !body.shape.isTyped && constantOf(value.type)?.value === 0) {
      code.library("clear", present);
    } else if (isNumeric(key.type.body)) writeItem(code, present, key, value);
    else throw new Untypable("it sets a member of an array");
    return UNDEFINED;
  };
  if (name || key.type.body) withOwner(code, owner, name ? String(name.value) : "an item", write);
  else dispatch(code, key, (known) => (writeMember(code, owner, constant(known), value), UNDEFINED));
}

function writeItem(code: Lowering, array: Value, key: Value, value: Value): void {
  const shape = shapeOf(array);
  const stored = !shape.isTyped
    ? value
    : shape.maker.startsWith("Float")
      ? toNumber(code, value)
      : toInt32(code, toOperand(code, value));
  if (!code.isInLibrary && value.type.knowns.includes(undefined) && !shape.isTyped) shape.note("holdsUndefined");
  // An array that starts empty can only be filled by growing.
  const mustGrow = !code.isInLibrary && !shape.isTyped && rangeOf(shape.length)!.min === 0;
  if (!mustGrow && isInRange(code, array, key)) storeItem(code, array, toInt32(code, key), stored);
  else if (code.isTrusted && holdsTexts(shape))
    code.library("putText", array, itemIndex(code, key), code.convert(stored, TEXT));
  else
    code.library(
      shape.isTyped ? "setTypedItem" : code.isTrusted ? "putItem" : "setItem",
      array,
      itemIndex(code, key),
      stored,
    );
}
