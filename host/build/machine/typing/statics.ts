// What a program's top-level variables hold once it has loaded, as far as that follows from their declarations.
import type * as ES from "estree";
import { CONSTANTS, lookUp } from "../../language/built-ins.ts";
import { dottedName, foldBinary, foldUnary, isFunction, keyOf, type AnyFunction } from "../../language/tree.ts";
import { directiveOf } from "../directives.ts";
import type { Module } from "../module.ts";

export interface StaticFunction {
  readonly kind: "function";
  readonly id: number;
  readonly node: AnyFunction;
  /** The variable that holds it, if one does. */
  name: string | undefined;
}

/** Something that only script can make, such as a built-in or an instance of a class. */
export interface ScriptValue {
  readonly kind: "script";
  readonly id: number;
  /** A variable, and perhaps some members of it. */
  readonly path: readonly string[];
  readonly isBuiltIn: boolean;
}

/** A value that machine code holds as a small number. */
export type Known = undefined | null | boolean | string | StaticFunction | ScriptValue;

export interface StaticObject {
  readonly kind: "object";
  readonly id: number;
  readonly node: ES.Expression;
  /** "Object", "Array", or the name of a typed array. */
  readonly maker: string;
  /** A typed array's items are in its buffer instead. */
  readonly members: Map<string, Static>;
  readonly length: number;
  readonly view?: ArrayBufferView;
  /** The items for which an array has room from the start, and the most characters in one that is text. */
  readonly room?: { readonly items: number; readonly longest: number | undefined };
  name?: string;
  isFrozen?: boolean;
}

export type Static = Known | number | StaticObject;

export const isStaticObject = (value: Static): value is StaticObject =>
  typeof value === "object" && value?.kind === "object";

const TYPED_ARRAY = /^(?:(?:Int|Uint)(?:8|16|32)|Float(?:32|64))Array$/;
const GLOBAL_CONSTANTS: Readonly<Record<string, number>> = { NaN, Infinity, ...CONSTANTS };
const UNKNOWN = new Error("only script can work this out");

type TypedArrayMaker = new (...given: unknown[]) => ArrayBufferView & { length: number };

export class Statics {
  private readonly variables = new Map<string, Static>();
  private readonly scriptValues = new Map<string, ScriptValue>();
  private readonly functions = new Map<AnyFunction, StaticFunction>();
  private count = 0;

  constructor(private readonly module: Module) {}

  /** A top-level variable's first value, or a global's. */
  initial(name: string): Static {
    if (this.variables.has(name)) return this.variables.get(name);
    const declared = this.module.variables.get(name);
    if (!declared) return name === "undefined" ? undefined : this.member(undefined, name);
    // An initial value that mentions its own variable finds it here.
    this.variables.set(name, this.scriptValue([name], false));
    const { init } = declared;
    const value = init ? this.attempt(init, this.variables.get(name)) : undefined;
    if (typeof value === "object" && value && value.kind !== "script") value.name ??= name;
    this.variables.set(name, value);
    return value;
  }

  /** Whether making a variable's first value does nothing but make it. */
  isData(name: string): boolean {
    const value = this.initial(name);
    return typeof value !== "object" || value?.kind !== "script" || value.path[0] !== name;
  }

  /** A member of something that script holds, or with no owner a global. */
  member(owner: ScriptValue | undefined, key: string): Static {
    const path = [...(owner?.path ?? []), key];
    const isBuiltIn = owner?.isBuiltIn ?? true;
    const [first, second] = path;
    const ofMath =
      first === "Math" || first === "Number" ? (Reflect.get(globalThis[first], second ?? "") as unknown) : undefined;
    const constant = lookUp(GLOBAL_CONSTANTS, path.join(".")) ?? (typeof ofMath === "number" ? ofMath : undefined);
    return isBuiltIn && constant !== undefined ? constant : this.scriptValue(path, isBuiltIn);
  }

  scriptValue(path: readonly string[], isBuiltIn: boolean): ScriptValue {
    const key = JSON.stringify(path);
    if (!this.scriptValues.has(key)) this.scriptValues.set(key, { kind: "script", id: this.count++, path, isBuiltIn });
    return this.scriptValues.get(key)!;
  }

  functionOf(node: AnyFunction): StaticFunction {
    if (!this.functions.has(node))
      this.functions.set(node, { kind: "function", id: this.count++, node, name: undefined });
    return this.functions.get(node)!;
  }

  /** What a call to a function of runtime/reserve.ts says of the variable that it initialises. */
  reservation(node: ES.Node | undefined): { readonly kind: string; readonly sizes: readonly number[] } | undefined {
    if (node?.type !== "CallExpression" || node.callee.type !== "Identifier") return undefined;
    const callee = this.module.variables.get(node.callee.name)?.init;
    const kind = callee && isFunction(callee) ? directiveOf(callee, "reserves") : undefined;
    return kind ? { kind, sizes: node.arguments.map((argument) => this.evaluate(argument) as number) } : undefined;
  }

  private attempt(node: ES.Node, otherwise: Static): Static {
    try {
      return this.evaluate(node);
    } catch (error) {
      if (error !== UNKNOWN) throw error;
      return otherwise;
    }
  }

  private evaluate(node: ES.Node): Static {
    if (isFunction(node)) return this.functionOf(node);
    switch (node.type) {
      case "Literal":
        if ("regex" in node || "bigint" in node) throw UNKNOWN;
        return node.value;
      case "Identifier":
        if (this.module.variables.get(node.name)?.isWritten) throw UNKNOWN;
        return this.initial(node.name);
      case "UnaryExpression":
        return this.folded(foldUnary(node.operator, this.primitive(node.argument)));
      case "BinaryExpression":
        return this.folded(foldBinary(node.operator, this.primitive(node.left), this.primitive(node.right)));
      case "ConditionalExpression":
        return this.evaluate(this.primitive(node.test) ? node.consequent : node.alternate);
      case "MemberExpression":
        return this.memberRead(node);
      case "ObjectExpression":
        return this.object(
          node,
          "Object",
          node.properties.map((field) => this.field(field)),
        );
      case "ArrayExpression": {
        const items = node.elements.flatMap((item, index) =>
          item ? [[String(index), this.evaluate(item)] as const] : [],
        );
        return this.object(node, "Array", items, node.elements.length);
      }
      case "NewExpression":
        return this.construction(node);
      case "CallExpression":
        return this.call(node);
      default:
        throw UNKNOWN;
    }
  }

  private primitive(node: ES.Node): Exclude<Static, object> {
    const value = this.evaluate(node);
    if (typeof value === "object" && value) throw UNKNOWN;
    return value;
  }

  private folded(result: { value: Static } | undefined): Static {
    if (!result) throw UNKNOWN;
    return result.value;
  }

  private memberRead(node: ES.MemberExpression): Static {
    const [owner, key] = [this.evaluate(node.object), keyOf(node)];
    if (key === undefined || typeof owner !== "object" || !owner) throw UNKNOWN;
    if (owner.kind === "script" && owner.isBuiltIn) return this.member(owner, key);
    if (owner.kind !== "object" || !owner.members.has(key)) throw UNKNOWN;
    return owner.members.get(key);
  }

  private field(field: ES.Property | ES.SpreadElement): readonly [string, Static] {
    const key = field.type === "Property" && field.kind === "init" ? keyOf(field) : undefined;
    if (key === undefined || key === "__proto__") throw UNKNOWN;
    return [key, this.evaluate((field as ES.Property).value)];
  }

  private object(
    node: ES.Expression,
    maker: string,
    members: Iterable<readonly [string, Static]>,
    length = 0,
  ): StaticObject {
    return { kind: "object", id: this.count++, node, maker, members: new Map(members), length };
  }

  private construction(node: ES.NewExpression): StaticObject {
    const maker = dottedName(node.callee) ?? "";
    const [first, ...others] = node.arguments;
    if (maker === "Array" && first && others.length === 0 && typeof this.primitive(first) === "number")
      return this.object(node, maker, [], this.primitive(first) as number);
    if (!TYPED_ARRAY.test(maker) || !first) throw UNKNOWN;
    const Maker = Reflect.get(globalThis, maker) as TypedArrayMaker;
    const view = new Maker(this.contents(first), ...others.map((argument) => this.primitive(argument)));
    return { ...this.object(node, maker, [], view.length), view };
  }

  /** What a typed array is made from: a length, a list or another's buffer. */
  private contents(node: ES.Node): unknown {
    const isBuffer = node.type === "MemberExpression" && keyOf(node) === "buffer";
    const source = this.evaluate(isBuffer ? node.object : node);
    if (typeof source === "number") return source;
    if (!isStaticObject(source) || isBuffer !== (source.view !== undefined)) throw UNKNOWN;
    return source.view?.buffer ?? [...source.members.values()];
  }

  private call(node: ES.CallExpression): Static {
    const [first] = node.arguments;
    const reservation = this.reservation(node);
    if (reservation?.kind === "integer") return reservation.sizes[0];
    if (reservation?.kind.startsWith("text")) return "";
    if (reservation) {
      const [items, longest] = reservation.sizes;
      return { ...this.object(node, "Array", []), room: { items: items!, longest } };
    }
    if (first && dottedName(node.callee) === "Object.freeze") {
      const value = this.evaluate(first);
      if (isStaticObject(value)) value.isFrozen = true;
      return value;
    }
    const { callee } = node;
    const isFill =
      callee.type === "MemberExpression" && keyOf(callee) === "fill" && callee.object.type === "NewExpression";
    if (!isFill || !first || node.arguments.length > 1) throw UNKNOWN;
    const [list, item] = [this.construction(callee.object as ES.NewExpression), this.evaluate(first)];
    if (list.view) (list.view as Float64Array).fill(item as number);
    else for (let index = 0; index < list.length; index++) list.members.set(String(index), item);
    return { ...list, node };
  }
}
