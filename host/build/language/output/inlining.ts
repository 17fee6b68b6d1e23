// A function takes five or more blocks of RAM for as long as it exists, even with its text in flash. One of the
// package's that is called from one place is moved there if it is rare, and then exists only while it runs. Its text
// is skipped each time that the call is, so any other is moved only if it is short and nothing is left of the call.
import type * as ES from "estree";
import {
  block,
  contains,
  declaration,
  expression,
  identifier,
  isCall,
  isDiscarded,
  isFunction,
  isSimple,
  isUndefined,
  ownerOf,
  rewrite,
  runs,
  sequenceOf,
  statementsOf,
  walk,
  weigh,
  type AnyFunction,
  type Path,
} from "../tree.ts";
import { Census, isInLoop, isInOwnFile, isPackages } from "./census.ts";
import type { Rarity } from "./rare.ts";

const HEAVIEST_FREQUENT = 40;

export function inlineFunctions(program: ES.Program, census: Census, rarity: Rarity, kept: readonly string[]): void {
  const moved = new Map<ES.Node, AnyFunction>();
  for (const { node, calls } of census.functions(kept)) {
    if (calls.length !== 1 || usesCall(node)) continue;
    const call = calls[0]!.node as ES.CallExpression;
    // A closure would keep the variables of its new surroundings, and search them.
    const isWanted = rarity.has(node)
      ? rarity.declared.has(node) || !makesClosure(node)
      : weigh([node.body]) <= HEAVIEST_FREQUENT &&
        expressionsOf(node) &&
        replaceable(node, call, census).size === node.params.length;
    if (isWanted) moved.set(call.callee, node);
  }
  const gone = new Set<ES.Node | null | undefined>(moved.values());
  rewrite(program, (node, { key }) => {
    if (node.type === "FunctionDeclaration" && gone.has(node)) return [];
    if (node.type !== "VariableDeclaration") return moved.get(node);
    node.declarations = node.declarations.filter(({ init }) => !gone.has(init));
    return node.declarations.length > 0 ? undefined : key === "init" ? expression`0` : block();
  });
  for (const node of moved.values())
    if (node.type === "FunctionDeclaration") Object.assign(node, { type: "FunctionExpression", id: null });

  rewrite(program, (node, path) => {
    if (node.type === "ExpressionStatement") return asBlock(node.expression, path);
    return isCalledInPlace(node) ? asExpression(node, path, census) : undefined;
  });
}

type CallInPlace = ES.SimpleCallExpression & { callee: AnyFunction };

function isCalledInPlace(node: ES.Node): node is CallInPlace {
  if (node.type !== "CallExpression" || !isFunction(node.callee)) return false;
  return isPackages(node.callee) && !usesCall(node.callee) && !("id" in node.callee && node.callee.id);
}

/** Whether `this` or `arguments` is anywhere in a function. */
export function usesCall(root: AnyFunction): boolean {
  let found = false;
  walk(root, (node) => !(found ||= node.type === "ThisExpression" || (node as ES.Identifier).name === "arguments"));
  return found;
}

/** Whether it has a function that may outlast it. */
function makesClosure(root: ES.Node): boolean {
  let found = false;
  walk(root, (node, { key }) => !(found ||= node !== root && isFunction(node) && key !== "callee"));
  return found;
}

function hasEffect(node: ES.Node): boolean {
  // A user's object may have getters.
  if (node.type === "MemberExpression") return !isInOwnFile(node);
  return isCall(node) || /^(Assignment|Update)/.test(node.type) || (node as ES.UnaryExpression).operator === "delete";
}

/** The parameters whose arguments can be read in their place. */
function replaceable(callee: AnyFunction, call: ES.CallExpression, census: Census): Map<string, ES.Node> {
  const inner = new Census(callee);
  const isQuiet = ![callee.body, ...call.arguments].some((part) => runs(part, hasEffect));
  const isLater = (use: Path): boolean => {
    const owner = ownerOf(use);
    return owner.node !== callee && (owner.key !== "callee" || isLater(owner));
  };
  const found = new Map<string, ES.Node>();
  if (call.arguments.length > callee.params.length) return found;
  (callee.params as ES.Identifier[]).forEach(({ name }, index) => {
    const given = call.arguments[index] ?? identifier("undefined");
    const uses = inner.uses.of(name);
    if (!inner.isFixed(name)) return;
    if (uses.length === 0 ? !runs(given, hasEffect) : fits(given, uses)) found.set(name, given);
  });
  return found;

  function fits(given: ES.Node, uses: readonly Path[]): boolean {
    if (isUndefined(given)) return true;
    if (given.type === "Literal") return !("regex" in given) && (uses.length === 1 || typeof given.value !== "string");
    if (uses.some(isLater)) return false;
    if (given.type === "Identifier") return isQuiet || census.isFixed(given.name);
    return isQuiet && given.type === "MemberExpression" && uses.length === 1 && !isInLoop(uses[0]!);
  }
}

/** What a function evaluates and what it then returns, if it is no more than that. */
function expressionsOf({ body }: AnyFunction): { steps: ES.Expression[]; result?: ES.Expression | null } | undefined {
  if (body.type !== "BlockStatement") return { steps: [], result: body };
  const last = body.body.at(-1);
  const result = last?.type === "ReturnStatement" ? (last.argument ?? null) : undefined;
  const steps = result === undefined ? body.body : body.body.slice(0, -1);
  if (!steps.every((step) => step.type === "ExpressionStatement")) return undefined;
  return { steps: steps.map((step) => step.expression), result: result ?? null };
}

function asExpression(call: CallInPlace, path: Path, census: Census): ES.Expression | undefined {
  const { callee } = call;
  const values = replaceable(callee, call, census);
  const isLeft = (_: unknown, index: number): boolean => !values.has((callee.params[index] as ES.Identifier).name);
  if (values.size > 0) {
    call.arguments = call.arguments.filter(isLeft);
    callee.params = callee.params.filter(isLeft);
    rewrite(callee, (node) => {
      if (node.type === "Property") node.shorthand = false;
      const value = node.type === "Identifier" ? values.get(node.name) : undefined;
      return value && (isSimple(value) ? { ...value, loc: node.loc } : value);
    });
  }
  const parts = callee.params.length + call.arguments.length === 0 && expressionsOf(callee);
  if (!parts || path.parent!.node.type === "ExpressionStatement" || path.key === "callee") return undefined;
  const { steps, result } = parts;
  if (result) return sequenceOf([...steps, result]);
  if (steps.length === 0) return identifier("undefined");
  return isDiscarded(path) ? sequenceOf(steps) : expression`void ${sequenceOf(steps)}`;
}

/** The statements of a function that is called for its effects. Its variables become the caller's. */
function asBlock(call: ES.Expression, path: Path): ES.Statement | undefined {
  if (!isCalledInPlace(call) || call.arguments.length !== call.callee.params.length) return undefined;
  const { callee } = call;
  if (callee.body.type !== "BlockStatement" || contains(callee, ({ type }) => type === "ReturnStatement"))
    return undefined;
  const owner = ownerOf(path);
  const hasVariables = callee.params.length > 0 || contains(callee, ({ type }) => type.endsWith("Declaration"));
  // They would last as long as the program does, or as a closure, or from one round of a loop to the next.
  if (hasVariables && (!owner.parent || makesClosure(owner.node) || isInLoop(path))) return undefined;
  const given = callee.params.map((param, index) => declaration("var", param, call.arguments[index] as ES.Expression));
  return block(...given, ...statementsOf(callee));
}
