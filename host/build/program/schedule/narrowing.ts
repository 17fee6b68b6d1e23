import { failure, failures } from "../../../../runtime/model/activity.ts";
import { f64, u16, type Shape } from "../../../../runtime/model/port-types.ts";
import { checkScalar, narrow, narrowItems, narrowMember, narrowText } from "../../../../runtime/model/values.ts";
import { GENERATED, literal, property, propertyKey } from "../source-text.ts";
import type { Linker } from "../specialise/linker.ts";
import { code, constant, isPrimitive, Effects, type Value } from "../specialise/values.ts";

const FLOAT_CELL = new Float32Array(1);

const NUMBER = "Number()";
const BOOLEAN = "Boolean()";

/** Stands for the values of a type, in a hint. Machine code has to be told an array's length, by every item. */
export function sampleOf(type: Shape, listsItems = false): string {
  switch (type.kind) {
    case "bool":
      return BOOLEAN;
    case "integer":
      return type.min < 0 ? "0 | 0" : "0 >>> 0";
    case "float":
      return NUMBER;
    case "enum":
      return type.members.map(literal).join(" || ");
    case "text":
      return "String()";
    case "array":
      return `Object.freeze([${new Array<string>(listsItems ? type.length : 1).fill(sampleOf(type.item, listsItems)).join(", ")}])`;
    case "record": {
      const fields = Object.entries(type.fields).map(
        ([name, field]) => `${propertyKey(name)}: ${sampleOf(field, listsItems)}`,
      );
      return `Object.freeze({ ${fields.join(", ")} })`;
    }
  }
}

/** What a variable for messages starts with. It is never read, and only must not seem to be of another type. */
export function blankOf(type: Shape): unknown {
  if (type.kind === "enum") return type.members[0];
  return { bool: false, integer: 0, float: 0, text: "", array: null, record: null }[type.kind];
}

/** Tells the bundler that an expression is of this type already. It costs nothing on the board. */
export function typed(type: Shape, expression: string, linker: Linker): string {
  return linker.hint(sampleOf(type, linker.isForMachine), "value", expression);
}

export const typedNumber = (expression: string, linker: Linker): string => typed(f64, expression, linker);
export const typedIndex = (expression: string, linker: Linker): string => typed(u16, expression, linker);

/** The same as `narrowed`, but a number in a variable is checked apart, so that it can be sent with no copy. */
export function narrowedInPlace(type: Shape, value: Value, linker: Linker, effects: Effects): [check: string, Value] {
  const result = narrowed(type, value, linker, effects);
  if (type.kind !== "float" || type.bits < 64 || value.kind !== "code") return ["", result];
  if (!value.variable || value.variable === "local") return ["", result];
  return [linker.textOf(result), code(linker.hint(NUMBER, "+value", value.text), { variable: value.variable })];
}

/** Does on the board what `narrow` does on the host. */
export function narrowed(type: Shape, value: Value, linker: Linker, effects: Effects): Value {
  if (value.kind === "constant" && isPrimitive(value.value) && canNarrow(type, value.value)) {
    return constant(narrow(type, value.value));
  }
  const text = linker.textOf(value);
  const call = (helper: unknown, ...args: string[]): Value => {
    effects.mayThrow = true;
    const name = typeof helper === "string" ? helper : linker.link(helper);
    return code(typed(type, `${name}(${[text, ...args].join(", ")})`, linker));
  };
  /** The bundler drops the check where it can tell that it would pass, and the blame with it. */
  const checked = (sample: string, check: unknown, ...args: string[]): string => {
    effects.mayThrow ||= effects.blame === undefined;
    const checking = `${linker.link(check)}(${["value", ...args].join(", ")})`;
    return linker.hint(sample, effects.blame ? `(${effects.blame}, ${checking})` : checking, text);
  };
  const { boolean, numeric } = value.kind === "code" ? value : code(text);
  const scalar = (): string => (boolean || numeric ? text : checked(`${NUMBER} || ${BOOLEAN}`, checkScalar));
  switch (type.kind) {
    case "bool":
      return boolean ? value : code(linker.hint(BOOLEAN, "!!value", scalar()), { boolean: true });
    case "integer":
      return code(
        `(${GENERATED}E.clip(${scalar()}, ${literal(type.min)}, ${type.max}) ${type.max > 2 ** 31 ? ">>>" : "|"} 0)`,
      );
    case "float": {
      if (type.bits === 64) return numeric ? value : code(linker.hint(NUMBER, "+value", scalar()));
      const cell = `${linker.link(FLOAT_CELL)}[0]`;
      return code(`(${GENERATED}${cell} = ${scalar()}, ${GENERATED}${typed(type, cell, linker)})`);
    }
    case "enum": {
      // Every device sends failures, and seldom, so their list is made when it is needed and takes no RAM.
      const members = type === failure ? `${linker.link(failures)}()` : linker.link(type.members);
      return code(checked(sampleOf(type), narrowMember, members));
    }
    case "text":
      return call(narrowText, String(type.length));
    case "array":
      return call(narrowItems, String(type.length), narrower(type.item, linker));
    case "record": {
      const names = Object.keys(type.fields);
      const given = value.kind === "code" ? value.fields : undefined;
      if (!given || String([...given.keys()]) !== String(names)) return call(narrower(type, linker));
      const fields = names.map(
        (name) =>
          `${propertyKey(name)}: ${linker.textOf(narrowed(type.fields[name]!, given.get(name)!, linker, effects))}`,
      );
      return code(`${GENERATED}Object.freeze({ ${fields.join(", ")} })`);
    }
  }
}

/** A function that narrows its argument. */
function narrower(type: Shape, linker: Linker): string {
  const names = type.kind === "record" ? Object.keys(type.fields) : [];
  const fields = new Map(names.map((name) => [name, code(property("value", name))]));
  const result = narrowed(type, code("value", { fields }), linker, new Effects());
  return linker.hoist("narrow", "value", `return ${linker.textOf(result)};`);
}

/** A wrong value is a fault when it is sent, if it ever is. */
function canNarrow(type: Shape, value: unknown): boolean {
  try {
    return isPrimitive(narrow(type, value));
  } catch {
    return false;
  }
}
