import type * as ES from "estree";
import { isLoop, varsIn, type AnyFunction } from "../../language/tree.ts";
import { throwFromScript } from "../boundary/outside.ts";
import { typeOf, Untypable } from "../typing/types.ts";
import { DEAD_END, type Junction } from "./builder.ts";
import { kept } from "./coercions.ts";
import { branch } from "./conditions.ts";
import { describe } from "./expressions.ts";
import { when } from "./kinds.ts";
import { countedLoop, loopOver } from "./loops.ts";
import type { Lowering } from "./lowering.ts";
import { binary } from "./operators.ts";
import { UNDEFINED, type Value } from "./values.ts";
import { bind, bindParameters, setLocal } from "./variables.ts";

export function lowerStatement(code: Lowering, node: ES.Node, labels: readonly string[] = []): void {
  const perform = (statement: ES.Node | null | undefined) => (): Value => {
    if (statement) code.statement(statement);
    return UNDEFINED;
  };
  switch (node.type) {
    case "EmptyStatement":
    case "FunctionDeclaration":
      return;
    case "BlockStatement": {
      block(code, node.body);
      return;
    }
    case "ExpressionStatement":
      if (!("directive" in node)) discard(code, node.expression);
      return;
    case "VariableDeclaration":
      for (const { id, init } of node.declarations)
        if (init || node.kind !== "var") bind(code, id, init ? code.expression(init) : UNDEFINED, true);
      return;
    case "IfStatement":
      return void branch(code, node.test, perform(node.consequent), perform(node.alternate));
    case "ForStatement":
    case "WhileStatement":
    case "DoWhileStatement": {
      countedLoop(code, node, labels);
      return;
    }
    case "ForOfStatement":
    case "ForInStatement": {
      loopOver(code, node, labels);
      return;
    }
    case "SwitchStatement": {
      breakable(code, { labels }, (exit) => select(code, node, exit));
      return;
    }
    case "LabeledStatement": {
      const all = [...labels, node.label.name];
      if (isLoop(node.body) || node.body.type === "LabeledStatement") {
        code.at(node.body, () => lowerStatement(code, node.body, all));
        return;
      }
      breakable(code, { labels: all, isLabelOnly: true }, perform(node.body));
      return;
    }
    case "BreakStatement":
    case "ContinueStatement": {
      const way = node.type === "BreakStatement" ? "exit" : "next";
      const { label } = node;
      return code.arrive(
        code.jumps.findLast((jumps) => jumps[way] && (label ? jumps.labels.includes(label.name) : !jumps.isLabelOnly))![
          way
        ]!,
      );
    }
    case "ReturnStatement":
      return code.arrive(code.returns, node.argument ? kept(code, code.expression(node.argument)) : UNDEFINED);
    case "ThrowStatement":
      return throwFromScript(code, node);
    case "TryStatement": {
      attempt(code, node);
      return;
    }
    default:
      throw new Untypable(`it uses ${describe(node)}`);
  }
}

/** Evaluates for the effects alone, so that the paths through it need no common type. */
function discard(code: Lowering, node: ES.Expression): void {
  const path = (side?: ES.Expression) => (): Value => {
    if (side) discard(code, side);
    return UNDEFINED;
  };
  if (node.type === "SequenceExpression") for (const each of node.expressions) discard(code, each);
  else if (node.type === "ConditionalExpression") branch(code, node.test, path(node.consequent), path(node.alternate));
  else if (node.type === "LogicalExpression" && node.operator === "&&")
    branch(code, node.left, path(node.right), path());
  else if (node.type === "LogicalExpression" && node.operator === "||")
    branch(code, node.left, path(), path(node.right));
  else {
    code.discarded = node;
    code.expression(node);
  }
}

function block(code: Lowering, statements: readonly ES.Node[]): void {
  for (const node of statements) {
    if (node.type !== "FunctionDeclaration") continue;
    code.frame.declare(node.id.name);
    setLocal(code, node.id.name, { type: typeOf({ kind: "closure", node, frame: code.frame }), parts: [] });
  }
  statements.forEach(code.statement);
}

function breakable(
  code: Lowering,
  jumps: { labels: readonly string[]; isLabelOnly?: boolean },
  lower: (exit: Junction) => unknown,
): void {
  const exit: Junction = [];
  code.jumps.push({ ...jumps, exit });
  code.followTo(exit, () => {
    lower(exit);
  });
  code.jumps.pop();
  code.meet(exit);
}

function select(code: Lowering, { discriminant, cases }: ES.SwitchStatement, exit: Junction): never {
  const value = code.expression(discriminant);
  const starts = cases.map((): Junction => []);
  code.followTo(starts[cases.findIndex(({ test }) => !test)] ?? exit, () => {
    for (const [index, { test }] of cases.entries())
      if (test)
        when(
          code,
          binary(code, "===", value, code.expression(test)),
          () => code.arrive(starts[index]!),
          () => UNDEFINED,
        );
  });
  for (const [index, { consequent }] of cases.entries()) {
    code.followTo(starts[index + 1] ?? exit, () => {
      code.meet(starts[index]!);
      block(code, consequent);
    });
  }
  throw DEAD_END;
}

function attempt(code: Lowering, { block: tried, handler, finalizer }: ES.TryStatement): void {
  if (finalizer) throw new Untypable("it uses finally");
  const { handler: outer, assigned, mayThrow } = code;
  const locals = new Map(code.locals);
  const [catching, after]: [typeof outer, Junction] = [code.newBlock(), []];
  Object.assign(code, { handler: catching, assigned: new Set(), mayThrow: false });
  code.resume(code);
  code.followTo(after, () => {
    code.statement(tried);
  });
  const { assigned: changed, mayThrow: isCaught } = code;
  for (const local of changed) {
    assigned.add(local);
    if (locals.has(local)) locals.set(local, new Untypable(`it uses "${local.name}" after a try that changes it`));
  }
  Object.assign(code, { handler: outer, assigned, mayThrow, block: catching, locals });
  code.follow(() => {
    if (!isCaught) return;
    if (handler!.param) bind(code, handler!.param, { type: typeOf({ kind: "thrown" }), parts: [] }, true);
    code.statement(handler!.body);
    code.arrive(after);
  });
  code.meet(after);
}

export function lowerBody(code: Lowering, node: AnyFunction, args: readonly Value[]): Value {
  if (node.async || node.generator) throw new Untypable("it is async or a generator");
  const { returns, jumps } = code;
  const own: Junction = [];
  Object.assign(code, { returns: own, jumps: [] });
  code.followTo(own, () => {
    for (const name of varsOf(node)) code.locals.set(code.frame.declare(name), UNDEFINED);
    bindParameters(code, node.params, args);
    if (node.body.type !== "BlockStatement") code.arrive(own, kept(code, code.expression(node.body)));
    code.statement(node.body);
  });
  Object.assign(code, { returns, jumps });
  for (const { locals } of own) for (const local of code.frame.locals.values()) locals.delete(local);
  return code.meet(own);
}

const hoisted = new WeakMap<AnyFunction, string[]>();

function varsOf(owner: AnyFunction): string[] {
  if (!hoisted.has(owner)) hoisted.set(owner, varsIn(owner.body));
  return hoisted.get(owner)!;
}
