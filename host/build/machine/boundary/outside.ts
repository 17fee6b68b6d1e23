// Calls from machine code into script. Espruino's own functions are called as they are. Machine code cannot catch,
// so a frequent function is given a `catch` of its own, and everything else becomes a statement of the one function
// `outside`, which has one.
import type * as ES from "estree";
import { lookUp } from "../../language/built-ins.ts";
import { isOwn } from "../../language/modules.ts";
import {
  arrayOf,
  block,
  copyOf,
  declaration,
  expression,
  identifier,
  isFunction,
  objectOf,
  rewrite,
  statement,
  walk,
  type Path,
} from "../../language/tree.ts";
import { directiveOf, UNCAUGHT } from "../directives.ts";
import { DEAD_END } from "../lowering/builder.ts";
import { isAmong } from "../lowering/kinds.ts";
import type { Lowering } from "../lowering/lowering.ts";
import { constant, listedFieldsOf, UNDEFINED, type Value } from "../lowering/values.ts";
import type { ScriptValue, StaticFunction } from "../typing/statics.ts";
import { constantOf, INT_MAX, integers, NUMBER, typeOf, Untypable, type Type } from "../typing/types.ts";
import { ADDED, argumentName, expressionOf } from "./boundary.ts";
import { foreign, fromScript, toScript } from "./crossing.ts";

/** Built-ins that the firmware calls in every step, with arguments that the build has checked. */
const DIRECT = /^(?:getTime|setTimeout|clearTimeout|analogRead|analogWrite|digitalRead|digitalWrite|E\.kickWatchdog)$/;

/** Built-ins that are called only for their effect, or whose result is always a number. */
const CALLABLE = /^(?:console\.\w+|print|Math\.random|E\.hwRand|pinMode|digitalPulse|peek\d+|poke\d+|globalThis\..*)$/;

const RESULTS: Readonly<Record<string, Type>> = {
  getTime: NUMBER,
  analogRead: NUMBER,
  digitalRead: integers(0, 1),
  setTimeout: integers(0, INT_MAX),
  "Math.random": NUMBER,
};

/** Each takes RAM for good, as a parameter of `outside`. */
const MOST_ARGUMENTS = 20;
/** Its handle. */
const OUTSIDE = 0;

export function callScript(code: Lowering, callee: ScriptValue | StaticFunction, args: readonly Value[]): Value {
  const { boundary, statics } = code.unit;
  const name = callee.kind === "script" && callee.isBuiltIn ? callee.path.join(".") : "";
  // The transport's stream is no built-in, but it may be one of Espruino's ports.
  const isWrite = callee.kind === "script" && !callee.isBuiltIn && callee.path.at(-1) === "write";
  const isUncaught = callee.kind === "function" && directiveOf(callee.node, "script") === UNCAUGHT;
  if (name && !DIRECT.test(name) && !CALLABLE.test(name)) throw new Untypable(`it calls ${name}`);
  let result: Value;
  if (isOwn(code.node) && (DIRECT.test(name) || isWrite || isUncaught)) {
    for (const value of args) code.library("pass", toScript(code, value));
    const owner = isWrite ? boundary.handleOf(statics.scriptValue(callee.path.slice(0, -1), false)) : 0;
    result = code.library("callHandle", constant(boundary.handleOf(callee)), constant(args.length), constant(owner));
  } else if (callee.kind === "function" && isFrequent(callee, args)) {
    result = callDirectly(code, callee, args);
  } else {
    const passed: Value[] = [];
    const given = args.map((value) => rebuilt(code, value, passed));
    result = runSite(code, statement`return ${expressionOf(callee)}(${given})`, passed);
  }
  const type = lookUp(RESULTS, name);
  return type ? fromScript(code, result, type) : foreign(result);
}

function isFrequent({ node }: StaticFunction, args: readonly Value[]): boolean {
  const isRare = directiveOf(node, "rare") !== undefined || args.some(({ type }) => type.body?.kind === "thrown");
  return !isRare && directiveOf(node, "script") !== undefined && node.params.every(({ type }) => type === "Identifier");
}

/** Calls a copy of the function, which begins by putting together whatever had to cross in parts. */
function callDirectly(code: Lowering, callee: StaticFunction, args: readonly Value[]): Value {
  const { params, body, loc } = copyOf(callee.node);
  const passed: Value[] = [];
  const names = new Map<number, ES.Pattern>();
  const opening = params.flatMap((parameter, place) => {
    const value = args[place] ?? UNDEFINED;
    const { body: given } = value.type;
    if (given?.kind === "record" || (given?.kind === "text" && given.isSplit))
      return declaration("let", parameter, rebuilt(code, value, passed));
    names.set(passed.push(value) - 1, parameter);
    return [];
  });
  const work = (body as ES.BlockStatement).body.filter((item) => !("directive" in item));
  const handle = code.unit.boundary.catcherOf(code.unit.statics, {
    type: "FunctionExpression",
    params: passed.map((_, index) => names.get(index) ?? identifier(argumentName(index))),
    body: block(...opening, ...work),
    loc,
  });
  code.sites.add(-handle);
  return callCatching(code, handle, passed);
}

function callCatching(code: Lowering, handle: number, args: readonly Value[]): Value {
  if (args.length > MOST_ARGUMENTS + 1) throw new Untypable(`it hands more than ${MOST_ARGUMENTS} values to script`);
  for (const value of args) code.library("pass", toScript(code, value));
  return code.library("callCatching", constant(handle), constant(args.length));
}

/** Script makes and throws the error, so that it has its message, its class and its line as it would there. */
export function throwFromScript(code: Lowering, node: ES.ThrowStatement): never {
  const { argument } = node;
  const local = argument.type === "Identifier" ? code.expression(argument) : undefined;
  if (local?.type.body?.kind === "thrown") code.library("rethrow");
  const copy = copyOf(node);
  const passed: Value[] = [];
  const replacements = new Map<ES.Node, ES.Node>();
  walk(copy, (inner, path) => {
    if (inner.type === "ThisExpression" || /^(?:Assignment|Update)Expression$/.test(inner.type))
      throw new Untypable("it changes a value as it throws");
    if (!isMachineValue(code, inner, path)) return true;
    replacements.set(inner, rebuilt(code, code.expression(inner), passed));
    return false;
  });
  rewrite(copy, (inner) => replacements.get(inner));
  if (code.isInLibrary) walk(copy, (inner) => void (inner.loc = code.site.loc));
  runSite(code, copy, passed);
  throw DEAD_END;
}

/** Whether it is a variable that machine code holds, or a member of one, and not the method of a call. */
function isMachineValue(code: Lowering, node: ES.Node, { key }: Path): boolean {
  if (node.type === "MemberExpression" && key === "callee") return false;
  let root = node;
  while (root.type === "MemberExpression") root = root.object;
  if (root.type !== "Identifier") return false;
  const { module, statics } = code.unit;
  const declared = module.variables.get(root.name);
  return declared
    ? statics.isData(root.name) && !(declared.init && isFunction(declared.init))
    : code.frame.find(root.name) !== undefined;
}

function runSite(code: Lowering, site: ES.Statement, passed: readonly Value[]): Value {
  site.loc ??= code.site.loc;
  const number = code.unit.boundary.siteOf(site, passed.length);
  code.sites.add(number);
  return callCatching(code, OUTSIDE, [constant(number), ...passed]);
}

/** The expression by which script gets a value, from what is added to `passed`. */
function rebuilt(code: Lowering, value: Value, passed: Value[]): ES.Expression {
  const { body, knowns } = value.type;
  const argument = (scalar: Value): ES.Expression => identifier(argumentName(passed.push(scalar) - 1));
  const known = constantOf(value.type);
  if (known) return expressionOf(known.value);
  if (body?.kind === "thrown") return identifier(ADDED.caught);
  if (body?.kind === "text" && body.isSplit)
    return expression`${argument({ ...value, type: typeOf({ kind: "text" }) })}.split(",")`;
  if (body?.kind === "object" && body.only && knowns.length === 0) {
    body.shape.note("passed");
    return expressionOf(body.only);
  }
  if (body?.kind !== "record") return argument(value);
  const fields = [...listedFieldsOf(value)].map(([key, field]) => [key, rebuilt(code, field, passed)] as const);
  const made = body.isTuple ? arrayOf(fields.map(([, field]) => field)) : objectOf(fields);
  if (knowns.length === 0) return made;
  if (knowns.length > 1) throw new Untypable("it hands script a value that is of several kinds");
  return expression`${argument(isAmong(code, value, () => true))} ? ${expressionOf(knowns[0])} : ${made}`;
}
