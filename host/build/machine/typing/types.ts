// What the compiler knows of a value. A type only ever grows, as more values are found to reach a place.
import type { Node } from "estree";
import type { AnyFunction } from "../../language/tree.ts";
import type { Width } from "../ir.ts";
import type { Known, StaticObject } from "./statics.ts";

export const INT_MIN = -(2 ** 31);
export const INT_MAX = 2 ** 31 - 1;

/** The part of a type that is not a list of known values. */
export type Body =
  | { readonly kind: "integer"; readonly min: number; readonly max: number }
  | { readonly kind: "double"; readonly only?: number }
  /** With `isSplit`, it stands for the list of its fields between commas. */
  | { readonly kind: "text"; readonly isSplit?: boolean }
  /** An object or array that is made as the program runs. It never changes, and so is copied freely. */
  | {
      readonly kind: "record";
      readonly isTuple: boolean;
      readonly fields: ReadonlyMap<string, Type>;
      /** Its objects differ in their keys, so those cannot be listed. A field that one lacks is undefined. */
      readonly isUneven?: boolean;
    }
  /** One that exists from the start, and is reached by its address. */
  | { readonly kind: "object"; readonly shape: Shape; readonly only?: StaticObject | undefined }
  /** A function that may use its maker's variables, and so is written out wherever it is called. */
  | { readonly kind: "closure"; readonly node: AnyFunction; readonly frame: object }
  /** What was last thrown, which script keeps. */
  | { readonly kind: "thrown" }
  /** What script has just returned. It must be converted or dropped at once. */
  | { readonly kind: "foreign" }
  /** What that has become if it was not. Nothing can be done with it. */
  | { readonly kind: "dropped" };

export interface Type {
  /** Each of these is a small number when the program runs. */
  readonly knowns: readonly Known[];
  readonly body?: Body | undefined;
}

/** The type of a variable, a field, a parameter or a result. */
export interface Cell {
  /** Whoever reads it is lowered again if it grows. */
  read(): Type;
  /** For those whose own conclusions do not depend on it. */
  peek(): Type;
  /** Makes it hold these values too, and gives what it then holds. */
  admit(type: Type): Type;
}

/**
 * - written: a member changes. grows: an array's length does. cleared: an array is replaced by an empty one.
 * - named: a variable or a second field holds one. copied: one is treated as a value that never changes.
 * - passed: one is handed to script. holdsUndefined: an array is given undefined, which is not a hole.
 */
export type Use = "written" | "grows" | "cleared" | "named" | "copied" | "passed" | "holdsUndefined" | "visited";

/** Objects or arrays that can meet in one place. They share the types of their members, and so their layout. */
export interface Shape {
  readonly id: number;
  readonly members: readonly StaticObject[];
  /** "Object", "Array", or the name of a typed array. */
  readonly maker: string;
  readonly isTyped: boolean;
  /** The fields that the program uses. */
  readonly cells: ReadonlyMap<string, Cell>;
  readonly length: Type;
  /** The components that have used this very object, each with a place where it did. */
  readonly owners: Map<string, Node>;
  has(use: Use): boolean;
  note(use: Use): void;
  cell(key: string): Cell;
  merge(other: Shape): void;
  /** The keys that every member has, in order. */
  keys(): string[];
  /** The type of a member's copy. */
  copy(): RecordBody;
}

/** Code that machine code cannot be made of. Its component is then left as script. */
export class Untypable extends Error {
  node: Node | undefined;
}

export const NEVER: Type = { knowns: [] };
export const BOOLEAN: Type = { knowns: [false, true] };
export const NUMBER = typeOf({ kind: "double" });
export const INT32 = integers(INT_MIN, INT_MAX);
export const DROPPED = typeOf({ kind: "dropped" });
export const TEXT = typeOf({ kind: "text" });

export function typeOf(body: Body): Type {
  return { knowns: [], body };
}

export function knownType(known: Known): Type {
  return { knowns: [known] };
}

/** Any number, if the range is too wide for a word. */
export function integers(min: number, max: number): Type {
  return typeOf(
    min >= INT_MIN && max <= INT_MAX ? { kind: "integer", min: min + 0, max: max + 0 } : { kind: "double" },
  );
}

export function numberType(value: number): Type {
  return Object.is(value, value | 0) ? integers(value, value) : typeOf({ kind: "double", only: value });
}

export const isNever = ({ knowns, body }: Type): boolean => knowns.length === 0 && !body;

export const isNullish = (known: Known): boolean => known === undefined || known === null;

export const isNumeric = (body: Body | undefined): boolean => body?.kind === "integer" || body?.kind === "double";

export function isBoolean({ knowns, body }: Type): boolean {
  return !body && knowns.every((known) => typeof known === "boolean");
}

/** The range of a type that holds nothing but integers. */
export function rangeOf({ knowns, body }: Type): { readonly min: number; readonly max: number } | undefined {
  return knowns.length === 0 && body?.kind === "integer" ? body : undefined;
}

/** The one value of a type, if it has only one and that is a number or a known value. */
export function constantOf({ knowns, body }: Type): { readonly value: Known | number } | undefined {
  if (!body) return knowns.length === 1 ? { value: knowns[0] } : undefined;
  if (knowns.length > 0) return undefined;
  if (body.kind === "integer") return body.min === body.max ? { value: body.min } : undefined;
  return body.kind === "double" && body.only !== undefined ? { value: body.only } : undefined;
}

/** The words and doubles that hold a value of this type. What is known beforehand needs none. */
export function widthsOf(type: Type): Width[] {
  const { knowns, body } = type;
  if (isNever(type) || constantOf(type)) return [];
  switch (body?.kind) {
    case "double":
      return ["double"];
    case "record":
      return [...(knowns.length > 0 ? ["word" as const] : []), ...[...body.fields.values()].flatMap(widthsOf)];
    case "object":
      return body.only && knowns.length === 0 ? [] : ["word"];
    case "closure":
    case "thrown":
    case "dropped":
      return [];
    default:
      return ["word"];
  }
}

/** The least type that holds both. It is `first` itself if that already does. */
export function join(first: Type, second: Type): Type {
  if ([first, second].some(({ body }) => body?.kind === "foreign" || body?.kind === "dropped")) return DROPPED;
  if (first === second) return first;
  const body = first.body && second.body ? joinBodies(first.body, second.body) : (first.body ?? second.body);
  const added = second.knowns.filter((known) => !first.knowns.includes(known) && !isText(known, body));
  if (added.length === 0 && body === first.body) return first;
  return withKnowns(body, [...first.knowns.filter((known) => !isText(known, body)), ...added]);
}

const isText = (known: Known, body: Body | undefined): boolean => body?.kind === "text" && typeof known === "string";

/** An integer has one spare word, for undefined, and an address or a text has one for any value that is false. */
function withKnowns(body: Body | undefined, knowns: readonly Known[]): Type {
  if (!body || knowns.length === 0 || body.kind === "double") return { knowns, body };
  if (body.kind === "integer") {
    const fits = knowns.length === 1 && knowns[0] === undefined && body.min > INT_MIN;
    return { knowns, body: fits ? body : { kind: "double" } };
  }
  const fits =
    body.kind === "record"
      ? !knowns.includes(true)
      : (body.kind === "object" || body.kind === "text") && knowns.length === 1 && !knowns[0];
  if (fits) return { knowns, body };
  throw new Untypable(`one place holds both ${NAMES[body.kind]} and another kind of value`);
}

export const NAMES: Readonly<Record<Body["kind"], string>> = {
  integer: "a number",
  double: "a number",
  text: "text",
  record: "an object or array",
  object: "an object or array",
  closure: "a function",
  thrown: "an error",
  foreign: "a value from script",
  dropped: "a value from script",
};

function joinBodies(first: Body, second: Body): Body {
  if (first.kind === "integer" && second.kind === "integer") {
    if (second.min >= first.min && second.max <= first.max) return first;
    return { kind: "integer", min: Math.min(first.min, second.min), max: Math.max(first.max, second.max) };
  }
  if (isNumeric(first) && isNumeric(second)) {
    const only = (body: Body): number | undefined => (body.kind === "double" ? body.only : undefined);
    const holds = first.kind === "double" && (first.only === undefined || Object.is(first.only, only(second)));
    return holds ? first : { kind: "double" };
  }
  if (first.kind === "object" && second.kind === "object") {
    first.shape.merge(second.shape);
    return first.only === undefined || first.only === second.only ? first : { kind: "object", shape: first.shape };
  }
  if (first.kind === "object" && second.kind === "record") return joinBodies(first.shape.copy(), second);
  if (first.kind === "record" && second.kind === "object") return joinBodies(first, second.shape.copy());
  if (first.kind === "record" && second.kind === "record") return joinRecords(first, second);
  if (first.kind !== second.kind)
    throw new Untypable(`one place holds both ${NAMES[first.kind]} and ${NAMES[second.kind]}`);
  if (first.kind === "closure" && first.node !== (second as typeof first).node)
    throw new Untypable("one place holds several functions that are made as the program runs");
  return first;
}

export type RecordBody = Extract<Body, { kind: "record" }>;

function joinRecords(first: RecordBody, second: RecordBody): RecordBody {
  const isUneven =
    first.isUneven || second.isUneven || String([...first.fields.keys()]) !== String([...second.fields.keys()]);
  if (first.isTuple !== second.isTuple || (first.isTuple && isUneven))
    throw new Untypable("one place holds new arrays of different lengths, or both an array and an object");
  const keys = [...new Set([...first.fields.keys(), ...second.fields.keys()])];
  const typeIn = ({ fields }: RecordBody, key: string): Type => fields.get(key) ?? knownType(undefined);
  const fields = new Map(keys.map((key) => [key, join(typeIn(first, key), typeIn(second, key))]));
  const isSame = isUneven === Boolean(first.isUneven) && keys.every((key) => fields.get(key) === first.fields.get(key));
  return isSame ? first : { ...first, fields, isUneven };
}

/** Each leaves room for the next step of a count, a product with a small factor, or a sum. */
const FLOORS = [0, -1, -(2 ** 30), INT_MIN, -Infinity];
const CEILINGS = [2 ** 16, 2 ** 30, INT_MAX, Infinity];

/** As `join`, but a range that grows takes a leap, so that a counter's type settles in a few rounds. */
export function widen(before: Type, added: Type): Type {
  const joined = join(before, added);
  const [old, body] = [before.body, joined.body];
  if (joined === before || !old) return joined;
  if (old.kind === "integer" && body?.kind === "integer") {
    const min = body.min < old.min ? FLOORS.find((floor) => floor <= body.min)! : old.min;
    const max = body.max > old.max ? CEILINGS.find((ceiling) => ceiling >= body.max)! : old.max;
    return withKnowns(integers(min, max).body, joined.knowns);
  }
  if (old.kind !== "record" || body?.kind !== "record") return joined;
  const fields = new Map([...body.fields].map(([key, type]) => [key, widen(old.fields.get(key) ?? type, type)]));
  return { ...joined, body: { ...body, fields } };
}

/** Calls whose arguments agree in this share one copy of their function. */
export function signatureOf({ knowns, body }: Type): string {
  if (!body) return knowns.length === 1 && typeof knowns[0] === "object" ? `known ${knowns[0]?.id}` : "known";
  if (body.kind === "object") return `object ${body.shape.id}`;
  if (body.kind !== "record") return isNumeric(body) ? "number" : body.kind;
  return `${body.isTuple ? "list" : ""}{${[...body.fields].map(([key, type]) => `${key}:${signatureOf(type)}`).join()}}`;
}
