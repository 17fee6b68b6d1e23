// The code that makes a captured object again on the board, with its prototypes and every member, enumerable or not.
import { reflect, type AnyFunction } from "../reflect/reflection.ts";
import { literal, property, propertyKey } from "../source-text.ts";
import { Unsupported } from "./values.ts";

export interface Links {
  /** An expression for a value of the host. */
  link(value: unknown): string;
}

type Member = [key: string, field: PropertyDescriptor];

const OF_EVERY_FUNCTION = ["length", "name", "prototype", "arguments", "caller"];

export function objectText(object: object, links: Links): string {
  const members = ownMembers(object);
  const shown = members.filter(([, field]) => field.enumerable);
  const getter = shown.find(([, field]) => !("value" in field));
  if (getter) throw new Unsupported(`this uses an object with the accessor "${getter[0]}"; use a function instead`);
  let prototype = prototypeText(object, links);
  const hidden = members.filter(([, field]) => !field.enumerable);
  // Espruino lists every member of an object, so those that must not be listed go on a prototype of their own.
  if (hidden.length > 0) prototype = withMembers(prototype ? `Object.create(${prototype})` : "{}", hidden, links);
  const plain = `{ ${shown.map(([key, field]) => `${propertyKey(key)}: ${links.link(field.value)}`).join(", ")} }`;
  return prototype ? `Object.assign(Object.create(${prototype}), ${plain})` : plain;
}

export function arrayText(array: unknown[], links: Links): string {
  if (Object.getPrototypeOf(array) !== Array.prototype && reflect(array.constructor as AnyFunction))
    throw new Unsupported("a board cannot extend Array; keep one in a field instead");
  const isIndex = (key: string): boolean => String(Number(key) >>> 0) === key;
  const others = ownMembers(array).filter(([key]) => key !== "length" && !isIndex(key));
  const isBlank = array.length > 0 && !Object.keys(array).some(isIndex);
  const items = (): string[] => Array.from(array, (item, index) => (index in array ? `${links.link(item)},` : ","));
  return withMembers(isBlank ? `new Array(${array.length})` : `[${items().join(" ")}]`, others, links);
}

/** Statements that give the function called `name` what its own text does not, such as a signal's `nextChange`. */
export function membersOf(fn: AnyFunction, name: string, links: Links): (() => string)[] {
  const source = fn.toString();
  const isClass = reflect(fn)!.node.type === "ClassExpression";
  const isWritten = (part: unknown): boolean => typeof part === "function" && source.includes(part.toString());
  const added = (owner: object, skipped: readonly string[]): Member[] =>
    ownMembers(owner, isClass).filter(
      ([key, field]) =>
        !skipped.includes(key) && !(isClass && !field.enumerable && Object.values(field).some(isWritten)),
    );
  const define = (target: string, members: Member[]): (() => string)[] =>
    members.map((member) => () => `${definition(target, member, links)};`);

  const statements = define(name, added(fn, OF_EVERY_FUNCTION));
  const parent = Object.getPrototypeOf(fn) as AnyFunction;
  if (parent !== Function.prototype && reflect(parent))
    statements.push(() => `Object.setPrototypeOf(${name}, ${links.link(parent)});`);

  const prototype = fn.prototype as object | undefined;
  if (!prototype) return statements;
  const target = `${name}.prototype`;
  if (makerOf(prototype) !== fn) return [...statements, () => `${target} = ${links.link(prototype)};`];
  if (!isClass && Object.getPrototypeOf(prototype) !== Object.prototype)
    statements.push(() => `${target}.__proto__ = ${prototypeText(prototype, links) ?? "{}"};`);
  return [...statements, ...define(target, added(prototype, ["constructor"]))];
}

/** A class's own text shows its symbols, and is refused for them there. */
function ownMembers(object: object, isClass = false): Member[] {
  if (!isClass && (Object.hasOwn(object, Symbol.iterator) || Object.hasOwn(object, Symbol.toPrimitive)))
    throw new Unsupported("this uses an object with a method that is named by a symbol, and a board has no Symbol");
  return Object.entries(Object.getOwnPropertyDescriptors(object));
}

/** The function whose instances have this prototype, if the prototype names it. */
function makerOf(prototype: object): AnyFunction | undefined {
  const maker = Object.getOwnPropertyDescriptor(prototype, "constructor")?.value as AnyFunction | undefined;
  return maker?.prototype === prototype ? maker : undefined;
}

/** Gives nothing for a plain object. */
function prototypeText(object: object, links: Links): string | undefined {
  const prototype = Object.getPrototypeOf(object) as object | null;
  if (prototype === null || prototype === Object.prototype) return undefined;
  const maker = makerOf(prototype);
  if (!maker) return links.link(prototype);
  if (reflect(maker)) return `${links.link(maker)}.prototype`;
  throw new Unsupported(`a ${maker.name} cannot be carried to the board; use an array or a plain object`);
}

function withMembers(object: string, members: Member[], links: Links): string {
  if (members.length === 0) return object;
  return `(($made) => (${members.map((member) => definition("$made", member, links)).join(", ")}, $made))(${object})`;
}

function definition(target: string, [key, field]: Member, links: Links): string {
  if ("value" in field) return `${property(target, key)} = ${links.link(field.value)}`;
  const accessors = (["get", "set"] as const).flatMap((kind) =>
    field[kind] ? [`${kind}: ${links.link(Reflect.get(field, kind))}`] : [],
  );
  return `Object.defineProperty(${target}, ${literal(key)}, { ${accessors.join(", ")} })`;
}
