// The code that makes a captured object again on the board, with its prototypes and every member, enumerable or not.
import type { Expression, Statement } from "estree";
import {
  arrayOf,
  asStatements,
  expression,
  identifier,
  literal,
  memberOf,
  objectOf,
  sequenceOf,
} from "../../language/tree.ts";
import { reflect, type AnyFunction } from "../reflect/reflection.ts";
import { Unsupported } from "./values.ts";

export interface Links {
  /** An expression for a value of the host. */
  link(value: unknown): Expression;
}

type Member = [key: string, field: PropertyDescriptor];

const OF_EVERY_FUNCTION = ["length", "name", "prototype", "arguments", "caller"];

export function objectNode(object: object, links: Links): Expression {
  const members = ownMembers(object);
  const shown = members.filter(([, field]) => field.enumerable);
  const getter = shown.find(([, field]) => !("value" in field));
  if (getter) throw new Unsupported(`this uses an object with the accessor "${getter[0]}"; use a function instead`);
  let prototype = prototypeNode(object, links);
  const hidden = members.filter(([, field]) => !field.enumerable);
  // Espruino lists every member of an object, so those that must not be listed go on a prototype of their own.
  if (hidden.length > 0)
    prototype = withMembers(prototype ? expression`Object.create(${prototype})` : objectOf([]), hidden, links);
  const plain = objectOf(shown.map(([key, field]) => [key, links.link(field.value)]));
  return prototype ? expression`Object.assign(Object.create(${prototype}), ${plain})` : plain;
}

export function arrayNode(array: unknown[], links: Links): Expression {
  if (Object.getPrototypeOf(array) !== Array.prototype && reflect(array.constructor as AnyFunction))
    throw new Unsupported("a board cannot extend Array; keep one in a field instead");
  const isIndex = (key: string): boolean => String(Number(key) >>> 0) === key;
  const others = ownMembers(array).filter(([key]) => key !== "length" && !isIndex(key));
  const isBlank = array.length > 0 && !Object.keys(array).some(isIndex);
  const items = (): Expression =>
    arrayOf(Array.from(array, (item, index) => (index in array ? links.link(item) : null)));
  return withMembers(isBlank ? expression`new Array(${array.length})` : items(), others, links);
}

/** Statements that give the function called `name` what its own text does not, such as a signal's `nextChange`. */
export function membersOf(fn: AnyFunction, name: Expression, links: Links): Statement[] {
  const source = fn.toString();
  const isClass = reflect(fn)!.syntax.node.type === "ClassExpression";
  const isWritten = (part: unknown): boolean => typeof part === "function" && source.includes(part.toString());
  const added = (owner: object, skipped: readonly string[]): Member[] =>
    ownMembers(owner, isClass).filter(
      ([key, field]) =>
        !skipped.includes(key) && !(isClass && !field.enumerable && Object.values(field).some(isWritten)),
    );
  const define = (target: Expression, members: Member[]): Expression[] =>
    members.map((member) => definition(target, member, links));

  const made = define(name, added(fn, OF_EVERY_FUNCTION));
  const parent = Object.getPrototypeOf(fn) as AnyFunction;
  if (parent !== Function.prototype && reflect(parent))
    made.push(expression`Object.setPrototypeOf(${name}, ${links.link(parent)})`);

  const prototype = fn.prototype as object | undefined;
  if (!prototype) return asStatements(made);
  const target = expression`${name}.prototype`;
  if (makerOf(prototype) !== fn) return asStatements([...made, expression`${target} = ${links.link(prototype)}`]);
  if (!isClass && Object.getPrototypeOf(prototype) !== Object.prototype)
    made.push(expression`${target}.__proto__ = ${prototypeNode(prototype, links) ?? objectOf([])}`);
  return asStatements([...made, ...define(target, added(prototype, ["constructor"]))]);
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
function prototypeNode(object: object, links: Links): Expression | undefined {
  const prototype = Object.getPrototypeOf(object) as object | null;
  if (prototype === null || prototype === Object.prototype) return undefined;
  const maker = makerOf(prototype);
  if (!maker) return links.link(prototype);
  if (reflect(maker)) return expression`${links.link(maker)}.prototype`;
  throw new Unsupported(`a ${maker.name} cannot be carried to the board; use an array or a plain object`);
}

function withMembers(object: Expression, members: Member[], links: Links): Expression {
  if (members.length === 0) return object;
  const made = identifier("$made");
  return expression`((${made}) => ${sequenceOf([...members.map((member) => definition(made, member, links)), made])})(${object})`;
}

function definition(target: Expression, [key, field]: Member, links: Links): Expression {
  if ("value" in field) return expression`${memberOf(target, key)} = ${links.link(field.value)}`;
  const accessors = ["get", "set"].filter((kind) => Reflect.get(field, kind));
  const described = objectOf(accessors.map((kind) => [kind, links.link(Reflect.get(field, kind))]));
  return expression`Object.defineProperty(${target}, ${literal(key)}, ${described})`;
}
