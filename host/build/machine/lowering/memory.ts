// Reads and writes of top-level variables, fields and items.
import { double, word, type Element, type Operand } from "../ir.ts";
import { HEADER, holdsTexts, sizeOf } from "../layout.ts";
import { ITEM } from "../typing/shape.ts";
import type { Cell, Shape } from "../typing/types.ts";
import { constantOf, INT32, isNever, NUMBER, TEXT, Untypable, widthsOf, type Type } from "../typing/types.ts";
import { DEAD_END } from "./builder.ts";
import type { Lowering } from "./lowering.ts";
import { constant, held, type Value } from "./values.ts";

/** A place in memory. */
export interface Slot {
  readonly cell: Cell;
  readonly base: Operand;
  readonly offset: number;
  readonly elementsOf: (type: Type) => readonly Element[];
  /** It holds text of at most so many characters. */
  readonly longest?: number | undefined;
  /** Its text is elsewhere, and it holds the address. */
  readonly isOnRequest?: boolean;
  /** The typed array that it is in. What it is given has been made a number of that kind. */
  readonly maker?: string | undefined;
}

const TYPED_ELEMENTS: Readonly<Record<string, Element>> = {
  Int8Array: "int8",
  Uint8Array: "uint8",
  Int16Array: "int16",
  Uint16Array: "uint16",
  Float64Array: "double",
};

export const shapeOf = ({ type: { body } }: Value): Shape => (body as Extract<typeof body, { kind: "object" }>).shape;

/** The word of an integer, or the address of an object. */
export function wordOf(code: Lowering, { type, parts: [first] }: Value): Operand {
  if (first) return first;
  return type.body?.kind === "object"
    ? code.unit.layout.addressOf(type.body.only!)
    : word(constantOf(type)!.value as number);
}

export function doubleOf(code: Lowering, value: Value): Operand {
  const known = constantOf(value.type);
  return known ? double(known.value as number) : code.convert(value, NUMBER).parts[0]!;
}

export function variableSlot(code: Lowering, name: string): Slot {
  const { statics, module, layout } = code.unit;
  const cell = code.unit.cellOf(name);
  const reservation = statics.reservation(module.variables.get(name)!.init);
  const longest = reservation?.kind.startsWith("text") ? reservation.sizes[0] : undefined;
  const isOnRequest = reservation?.kind === "text on request";
  return {
    cell,
    base: layout.variable(name, cell.peek(), statics.initial(name), isOnRequest ? 0 : longest),
    offset: 0,
    elementsOf: widthsOf,
    longest,
    isOnRequest,
  };
}

export function fieldSlot(code: Lowering, object: Value, key: string): Slot {
  const { layout } = code.unit;
  const shape = shapeOf(object);
  const cell = shape.cell(key);
  return {
    cell,
    base: wordOf(code, object),
    offset: layout.offsetOf(shape, key),
    elementsOf: (type) => layout.elementsOf(type),
  };
}

/** The index is an integer, and is in range. */
export function loadItem(code: Lowering, array: Value, index: Value): Value {
  if (!holdsTexts(shapeOf(array))) return load(code, itemSlot(code, array, index));
  return { ...code.library("textIn", held(INT32, wordOf(code, array)), index), isBorrowed: true };
}

export function storeItem(code: Lowering, array: Value, index: Value, value: Value): void {
  if (!holdsTexts(shapeOf(array))) store(code, itemSlot(code, array, index), value);
  else code.library("setTextIn", held(INT32, wordOf(code, array)), index, code.convert(value, TEXT));
}

export function itemSlot(code: Lowering, array: Value, index: Value): Slot {
  const { layout } = code.unit;
  const shape = shapeOf(array);
  const { maker, isTyped } = shape;
  const offset = code.binary("*", wordOf(code, index), word(layout.strideOf(shape)));
  return {
    cell: shape.cell(ITEM),
    base: code.binary("+", itemsOf(code, array), offset),
    offset: 0,
    elementsOf: (type) => (isTyped ? [TYPED_ELEMENTS[maker] ?? "word"] : layout.elementsOf(type)),
    maker: isTyped ? maker : undefined,
  };
}

export function itemsOf(code: Lowering, array: Value): Operand {
  const address = wordOf(code, array);
  return code.unit.layout.hasHeader(shapeOf(array)) ? code.load("word", address, HEADER.items) : address;
}

export function lengthOf(code: Lowering, array: Value): Value {
  const shape = shapeOf(array);
  const { body } = array.type;
  if (body?.kind === "object" && body.only && !shape.has("grows")) return constant(body.only.length);
  if (!code.unit.layout.hasHeader(shape)) return { type: shape.length, parts: [] };
  if (holdsTexts(shape))
    return held(shape.length, wordOf(code, code.library("countTexts", held(INT32, wordOf(code, array)))));
  return held(shape.length, code.load("word", wordOf(code, array), HEADER.length));
}

export function load(code: Lowering, slot: Slot): Value {
  const { cell, base, maker } = slot;
  if (slot.longest !== undefined) return { ...code.library("storedText", addressIn(code, slot)), isBorrowed: true };
  const type = cell.read();
  if (isNever(type)) throw DEAD_END;
  let { offset } = slot;
  const parts: Operand[] = slot.elementsOf(type).map((element) => {
    offset += sizeOf([element]);
    return code.load(element, base, offset - sizeOf([element]));
  });
  if (maker === "Float32Array") return held(type, code.unary("fromFloat32", parts[0]!));
  return maker === "Uint32Array" ? held(type, code.unary("fromUint32", parts[0]!)) : { type, parts };
}

export function store(code: Lowering, slot: Slot, value: Value): void {
  const { cell, base, maker, longest } = slot;
  if (longest !== undefined) {
    if (slot.isOnRequest) code.library("requestRoom", held(INT32, base), constant(longest));
    code.library("storeText", addressIn(code, slot), code.convert(value, TEXT), constant(longest));
    return;
  }
  if (maker) {
    const [element] = slot.elementsOf(cell.peek());
    const stored = maker.startsWith("Float") ? doubleOf(code, value) : wordOf(code, value);
    code.store(element!, base, slot.offset, maker === "Float32Array" ? code.unary("toFloat32", stored) : stored);
    return;
  }
  checkStorable(value.type);
  const type = cell.admit(value.type);
  const { parts } = code.convert(value, type);
  let { offset } = slot;
  for (const [index, element] of slot.elementsOf(type).entries()) {
    code.store(element, base, offset, parts[index]!);
    offset += sizeOf([element]);
  }
}

export function addressIn(code: Lowering, { base, offset, isOnRequest }: Slot): Value {
  const address = held(INT32, code.binary("+", base, word(offset)));
  return isOnRequest ? code.library("requestedText", address) : address;
}

const UNSTORABLE: Readonly<Record<string, string | undefined>> = {
  text: "it keeps text that is made as the program runs",
  closure: "it keeps a function that is made as the program runs",
  thrown: "it keeps an error",
  dropped: "it keeps a value that script has made",
  foreign: "it keeps a value that script has made",
};

function checkStorable({ body }: Type): void {
  if (body?.kind === "record") body.fields.forEach(checkStorable);
  if (body?.kind === "object" && body.shape.maker === "Array") body.shape.note("named");
  const problem = body && UNSTORABLE[body.kind];
  if (problem) throw new Untypable(problem);
}
