// Variables, and the patterns that give them values.
import type * as ES from "estree";
import { keyOf } from "../../language/tree.ts";
import { INT32, isNullish, Untypable } from "../typing/types.ts";
import { kept, toInt32 } from "./coercions.ts";
import { isAmong, narrow, when } from "./kinds.ts";
import type { Lowering } from "./lowering.ts";
import { readMember, writeMember } from "./members.ts";
import { load, store, variableSlot } from "./memory.ts";
import { constant, fieldsOf, tuple, UNDEFINED, type Value } from "./values.ts";

export function readVariable(code: Lowering, name: string): Value {
  const local = code.frame.find(name);
  if (local) {
    const value = code.locals.get(local) ?? new Untypable(`it uses "${name}" where that may have no value`);
    if (value instanceof Untypable) throw value;
    return value;
  }
  const { module, statics } = code.unit;
  return module.variables.get(name)?.isWritten
    ? load(code, variableSlot(code, name))
    : code.static(statics.initial(name));
}

export function setLocal(code: Lowering, name: string, value: Value): void {
  const { body } = value.type;
  if (body?.kind === "object" && body.shape.maker === "Array" && !code.isInLibrary) body.shape.note("named");
  const local = code.frame.find(name)!;
  code.assigned.add(local);
  // A new object, so that a test of one variable shows nothing of another that has the same value.
  const { type, parts, isBorrowed = false } = kept(code, value);
  code.locals.set(local, { type, parts, isBorrowed });
}

export function writeVariable(code: Lowering, name: string, value: Value): void {
  const { module, statics } = code.unit;
  if (code.frame.find(name)) {
    setLocal(code, name, value);
    return;
  }
  if (!module.variables.has(name)) throw new Untypable(`it changes "${name}"`);
  const isInteger = statics.reservation(module.variables.get(name)!.init)?.kind === "integer";
  const { knowns } = value.type;
  store(
    code,
    variableSlot(code, name),
    isInteger && knowns.length === 0 ? code.convert(toInt32(code, value), INT32) : value,
  );
}

/** What an assignment changes, with its object and its key already evaluated. */
export interface Reference {
  readonly get: () => Value;
  readonly set: (value: Value) => void;
}

export function referenceTo(code: Lowering, node: ES.Node): Reference {
  if (node.type === "Identifier")
    return { get: () => readVariable(code, node.name), set: (value) => writeVariable(code, node.name, value) };
  if (node.type !== "MemberExpression")
    throw new Untypable("it assigns to something that is not a variable or a member");
  const [owner, key] = [code.expression(node.object), keyIn(code, node)];
  return {
    get: () => code.at(node, () => readMember(code, owner, key)),
    set: (value) => code.at(node, () => writeMember(code, owner, key, value)),
  };
}

export function keyIn(code: Lowering, node: ES.MemberExpression | ES.Property): Value {
  if (!node.computed) return constant(keyOf(node));
  return code.expression(node.type === "Property" ? node.key : node.property);
}

/** Gives a value to a pattern. With `declares`, its names are new variables of the present function. */
export function bind(code: Lowering, pattern: ES.Pattern, value: Value, declares: boolean): void {
  switch (pattern.type) {
    case "Identifier":
      if (declares) code.frame.declare(pattern.name);
      {
        writeVariable(code, pattern.name, value);
        return;
      }
    case "AssignmentPattern": {
      const given = { ...value.type, knowns: value.type.knowns.filter((known) => known !== undefined) };
      const isMissing = isAmong(code, value, (known) => known === undefined);
      const chosen = when(
        code,
        isMissing,
        () => code.expression(pattern.right),
        () => narrow(code, value, given),
      );
      bind(code, pattern.left, chosen, declares);
      return;
    }
    case "ObjectPattern":
      for (const field of pattern.properties) {
        if (field.type === "RestElement") throw new Untypable("it gathers the rest of an object");
        bind(code, field.value, readMember(code, value, keyIn(code, field)), declares);
      }
      return;
    case "ArrayPattern":
      if (!isArray(value) || value.type.knowns.some((known) => !isNullish(known)))
        throw new Untypable("it takes apart what is not an array");
      for (const [index, item] of pattern.elements.entries())
        if (item) bind(code, item, readMember(code, value, constant(index)), declares);
      return;
    case "RestElement":
      throw new Untypable("it gathers the rest of an array");
    default:
      referenceTo(code, pattern).set(value);
  }
}

export function bindParameters(code: Lowering, parameters: readonly ES.Pattern[], args: readonly Value[]): void {
  for (const [index, parameter] of parameters.entries()) {
    if (parameter.type === "RestElement") bind(code, parameter.argument, tuple(args.slice(index)), true);
    else bind(code, parameter, args[index] ?? UNDEFINED, true);
  }
}

export function isArray({ type: { body } }: Value): boolean {
  return body?.kind === "record" ? body.isTuple : body?.kind === "object" && body.shape.maker !== "Object";
}

/** The values of arguments or of an array's items, with whatever is spread among them. */
export function listOf(code: Lowering, nodes: readonly (ES.Node | null)[]): Value[] {
  return nodes.flatMap((node) => {
    if (node && node.type !== "SpreadElement") return code.expression(node);
    const spread = node && code.expression(node.argument);
    if (spread?.type.body?.kind !== "record" || !isArray(spread) || spread.type.knowns.length > 0)
      throw new Untypable("it makes an array as the program runs");
    return [...fieldsOf(spread).values()];
  });
}
