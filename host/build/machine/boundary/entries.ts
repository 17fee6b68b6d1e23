// The routines by which script calls machine code.
import type * as ES from "estree";
import type { AnyFunction } from "../../language/tree.ts";
import type { Compilation, Copy } from "../compilation.ts";
import { directiveOf, IN_PIECES } from "../directives.ts";
import type { Lowering } from "../lowering/lowering.ts";
import { constant, fieldsOf, UNDEFINED, type Value } from "../lowering/values.ts";
import { INT32, NUMBER, typeOf, type Type } from "../typing/types.ts";
import { declaredTypes, foreign, fromScript, toScript } from "./crossing.ts";

/** More than these come in one array. */
export const MOST_PARAMETERS = 3;

export function entryFor(unit: Compilation, name: string, node: AnyFunction): Copy {
  const callee = (code: Lowering): Value => code.static(unit.statics.initial(name));
  if (directiveOf(node, "native") === IN_PIECES)
    return unit.entry(name, node, 1, (code, [text]) => code.library("eachPiece", text!, callee(code)));
  const samples = declaredTypes(node);
  const types = node.params.map((_, index): Type => samples[index] ?? NUMBER);
  const isPacked = types.length > MOST_PARAMETERS;
  const packed = typeOf({
    kind: "record",
    isTuple: true,
    fields: new Map(types.map((type, index) => [String(index), type])),
  });
  return unit.entry(name, node, isPacked ? 1 : types.length, (code, variables) => {
    code.library("enter");
    const args = isPacked
      ? [...fieldsOf(fromScript(code, foreign(variables[0]!), packed)).values()]
      : types.map((type, index) => fromScript(code, foreign(variables[index]!), type));
    const result = code.call(callee(code), args);
    const variable = toScript(code, result);
    // C is given a word even if that is always the same.
    return code.convert(variable, INT32);
  });
}

export function setupEntry(unit: Compilation, node: ES.Node): Copy {
  return unit.entry("setup", node, 2, (code, args) => code.library("setUp", ...args));
}

/** The first site throws again, and this time nothing catches. */
export function uncaughtRoutine(unit: Compilation, node: ES.Node): Copy {
  return unit.entry("uncaught", node, 0, (code) => {
    code.library("callHandle", constant(0), constant(0), constant(0));
    return UNDEFINED;
  });
}
