// Where the program's values lie in memory, and what is there as it starts.
import { align } from "../../../runtime/protocol/layout.ts";
import { addressOf, double, word, type Address, type Data, type Element, type Operand } from "./ir.ts";
import { ITEM } from "./typing/shape.ts";
import { isStaticObject, type Known, type Static, type StaticObject } from "./typing/statics.ts";
import { constantOf, INT_MIN, rangeOf, Untypable, widthsOf, type Shape, type Type } from "./typing/types.ts";

/** The high half of a NaN whose low half is the number of a known value. */
export const BOXED = -1;
export const ABSENT_INTEGER = INT_MIN;
/** It has no characters, as board/machine/text.ts packs them. */
export const ABSENT_TEXT = -4096;
/** The first word of a record that is there. Otherwise that is the number of the known value in its place. */
export const PRESENT = 1;

/** An array whose length is not the same for all of its shape begins with these. */
export const HEADER = { length: 0, items: 4, room: 8, size: 12 } as const;
/** Items for which an array that grows has room from the start, unless it has reserved some. */
const USUAL_ROOM = 4;

/** The field in which an object keeps the place of its twin in script. */
export const HANDLE = "[handle]";

const SIZES: Readonly<Record<Element, number>> = { int8: 1, uint8: 1, int16: 2, uint16: 2, word: 4, double: 8 };
/** A load reaches only so many bytes by a constant offset. */
const NEAR_BYTES = 32;

export const sizeOf = (elements: readonly Element[]): number => elements.reduce((sum, each) => sum + SIZES[each], 0);

/** Such a list is kept as board/machine/memory/lists.ts says. */
export const holdsTexts = ({ members }: Shape): boolean => members[0]!.room?.longest !== undefined;

export class Layout {
  /** The names that the library can spell, each after its length, in the order of their numbers. */
  readonly names: Data = { name: "names", size: 0, isConstant: true };
  readonly variables = new Map<string, Data>();
  readonly objects = new Map<StaticObject, Data>();
  readonly buffers = new Map<ArrayBufferLike, Data>();
  /** Who the data that is first reached now counts for. */
  owner: string | undefined;
  private readonly ids = new Map<Known, number>([false, true, undefined, null, ""].map((known, id) => [known, id]));
  private readonly spelt = new Set<string>();
  private readonly offsets = new Map<number, Map<string, number>>();
  private readonly unfilled: (() => void)[] = [];

  constructor(
    private readonly shapeOf: (object: StaticObject) => Shape,
    private readonly handleOf: (object: StaticObject) => number,
  ) {}

  idOf(known: Known): number {
    if (!this.ids.has(known)) this.ids.set(known, this.ids.size);
    return this.ids.get(known)!;
  }

  spell(name: string): number {
    if (!/^[^\0\u0100-\uffff]{0,255}$/.test(name)) throw new Untypable("a name is too long, or is not Latin-1");
    this.spelt.add(name);
    return this.idOf(name);
  }

  /** How a field or an item of this type is stored. Text lies in its place instead. */
  elementsOf(type: Type): Element[] {
    const widths = widthsOf(type);
    const range = rangeOf(type);
    const isByte = type.body
      ? range && range.min >= 0 && range.max < 256
      : type.knowns.every((known) => this.idOf(known) < 256);
    return widths.length === 1 && isByte ? ["uint8"] : widths;
  }

  /** The bytes from one item of an array to the next. Texts have no such number, and give 0. */
  strideOf(shape: Shape): number {
    const [{ view }] = shape.members as [StaticObject];
    if (view) return (view as Float64Array).BYTES_PER_ELEMENT;
    return holdsTexts(shape) ? 0 : sizeOf(this.elementsOf(shape.cell(ITEM).read()));
  }

  hasHeader(shape: Shape): boolean {
    return !constantOf(shape.length);
  }

  offsetOf(shape: Shape, key: string): number {
    return this.offsetsOf(shape).get(key) ?? 0;
  }

  /** @param longest The most characters that it holds, if it holds text. */
  variable(name: string, type: Type, initial: Static, longest: number | undefined): Address {
    let data = this.variables.get(name);
    if (!data) {
      const widths = widthsOf(type);
      data = { name, size: longest === undefined ? sizeOf(widths) : textSize(longest), owner: this.owner };
      this.variables.set(name, data);
      if (longest === undefined) this.fillLater(data, (made) => this.put(made, 0, widths, this.partsOf(initial, type)));
    }
    return addressOf(data);
  }

  addressOf(object: StaticObject): Address {
    const shape = this.shapeOf(object);
    if (object.view && !this.hasHeader(shape)) return this.itemsOf(object);
    let data = this.objects.get(object);
    if (!data) {
      this.objects.set(object, (data = { name: object.name ?? object.maker, size: 0, owner: this.owner }));
      this.fillLater(data, (made) =>
        object.maker === "Object" ? this.fillObject(made, object, shape) : this.fillArray(made, object, shape),
      );
    }
    return addressOf(data);
  }

  /** The operands of a value that is known beforehand. */
  partsOf(value: Static, type: Type): Operand[] {
    const { body, knowns } = type;
    const widths = widthsOf(type);
    if (widths.length === 0) return [];
    if (typeof value === "number") return [body?.kind === "double" ? double(value) : word(value)];
    if (isStaticObject(value)) {
      if (body?.kind !== "record") return [this.addressOf(value)];
      const fields = [...body.fields].flatMap(([key, field]) => this.partsOf(value.members.get(key), field));
      return knowns.length > 0 ? [word(PRESENT), ...fields] : fields;
    }
    if (body?.kind === "double") return [{ kind: "double", width: "double", low: this.idOf(value), high: BOXED }];
    if (body && body.kind !== "record") return [word(body.kind === "integer" ? ABSENT_INTEGER : 0)];
    return [word(this.idOf(value)), ...widths.slice(1).map((width) => (width === "word" ? word(0) : double(0)))];
  }

  /** Gives all data its first values, once the types have settled. */
  finish(): void {
    // Filling one object can bring in others.
    for (const fill of this.unfilled) fill();
    const last = Math.max(0, ...[...this.spelt].map((name) => this.idOf(name)));
    const names = [...this.ids.keys()]
      .slice(0, last + 1)
      .map((known) => (this.spelt.has(known as string) ? (known as string) : ""));
    this.names.initial = Buffer.from(names.map((name) => String.fromCharCode(name.length) + name).join(""), "latin1");
    this.names.size = this.names.initial.length;
  }

  private fillLater(data: Data, fill: (data: Data) => void): void {
    this.unfilled.push(() => {
      this.owner = data.owner;
      fill(data);
    });
  }

  private itemsOf({ view, name, maker }: StaticObject): Address {
    const { buffer, byteOffset } = view!;
    if (!this.buffers.has(buffer))
      this.buffers.set(buffer, {
        name: name ?? maker,
        size: buffer.byteLength,
        initial: new Uint8Array(buffer),
        owner: this.owner,
      });
    return addressOf(this.buffers.get(buffer)!, byteOffset);
  }

  /** Bytes come first, where a short load reaches them. The whole size is under the key "". */
  private offsetsOf(shape: Shape): Map<string, number> {
    let offsets = this.offsets.get(shape.id);
    if (offsets) return offsets;
    this.offsets.set(shape.id, (offsets = new Map<string, number>()));
    const sizes = [...shape.cells].map(([key, cell]) => [key, sizeOf(this.elementsOf(cell.peek()))] as const);
    if (shape.has("passed") && shape.members.length > 1) sizes.push([HANDLE, SIZES.word]);
    const bytes = sizes.filter(([, size]) => size === 1).slice(0, NEAR_BYTES);
    let end = 0;
    for (const [key, size] of new Set([...bytes, ...sizes])) {
      offsets.set(key, size > 1 ? (end = align(end, SIZES.word)) : end);
      end += size;
    }
    return offsets.set("", end);
  }

  private fillObject(data: Data, object: StaticObject, shape: Shape): void {
    const offsets = this.offsetsOf(shape);
    // Two objects must not have one address.
    data.size = Math.max(offsets.get("")!, 1);
    for (const [key, cell] of shape.cells) {
      const type = cell.peek();
      this.put(data, offsets.get(key)!, this.elementsOf(type), this.partsOf(object.members.get(key), type));
    }
    if (offsets.has(HANDLE)) this.put(data, offsets.get(HANDLE)!, ["word"], [word(this.handleOf(object))]);
  }

  private fillArray(data: Data, array: StaticObject, shape: Shape): void {
    const { length, view, members } = array;
    const start = this.hasHeader(shape) ? HEADER.size : 0;
    const longest = array.room?.longest;
    const stride = longest === undefined ? this.strideOf(shape) : SIZES.word;
    const units = longest === undefined ? 1 : 1 + align(longest, SIZES.word) / SIZES.word;
    const room = shape.has("grows") ? Math.max(length, array.room?.items ?? USUAL_ROOM) * units : length;
    data.size = Math.max(start + (view ? 0 : room * stride), 1);
    const items = view ? this.itemsOf(array) : addressOf(data, start);
    if (start) this.put(data, 0, ["word", "word", "word"], [word(length), items, word(room)]);
    if (view || length === 0) return;
    const type = shape.cell(ITEM).peek();
    const elements = this.elementsOf(type);
    for (let index = 0; index < length; index++)
      this.put(data, start + index * stride, elements, this.partsOf(members.get(String(index)), type));
  }

  private put(data: Data, at: number, elements: readonly Element[], parts: readonly Operand[]): void {
    const bytes = new DataView((data.initial ??= new Uint8Array(data.size)).buffer);
    for (const [index, part] of parts.entries()) {
      if (part.kind === "address") (data.pointers ??= []).push({ at, to: part });
      else if (part.kind === "word") bytes[elements[index] === "uint8" ? "setUint8" : "setInt32"](at, part.value, true);
      else if (part.kind === "double") {
        bytes.setInt32(at, part.low, true);
        bytes.setInt32(at + SIZES.word, part.high, true);
      }
      at += SIZES[elements[index]!];
    }
  }
}

/** Its length, its characters, and room for the zero that ends it in C. */
function textSize(longest: number): number {
  return SIZES.word + align(longest + 1, SIZES.word);
}
