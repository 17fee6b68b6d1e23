import type * as ES from "estree";
import { integers, join, rangeOf, Untypable, widen, type Type } from "../typing/types.ts";
import { descendsFrom, fresh, unlessUntypable, type Arrival, type Junction } from "./builder.ts";
import { decide } from "./conditions.ts";
import type { Local } from "./frame.ts";
import { narrow, when } from "./kinds.ts";
import type { Lowering } from "./lowering.ts";
import { withOwner } from "./members.ts";
import { lengthOf, loadItem, shapeOf } from "./memory.ts";
import { binary } from "./operators.ts";
import { markText, releaseText } from "./scratch.ts";
import { constant, fieldsOf, listedFieldsOf, UNDEFINED, type Value } from "./values.ts";
import { bind, isArray } from "./variables.ts";

type Counted = ES.ForStatement | ES.WhileStatement | ES.DoWhileStatement;

export function countedLoop(code: Lowering, node: Counted, labels: readonly string[]): void {
  if (node.type === "ForStatement" && node.init)
    (node.init.type === "VariableDeclaration" ? code.statement : code.expression)(node.init);
  repeat(code, node, (exit) => {
    const test = (): void => {
      const onward: Junction = [];
      if (!node.test) return;
      decide(code, node.test, onward, exit);
      code.meet(onward);
    };
    if (node.type !== "DoWhileStatement") test();
    turn(code, node.body, labels, exit);
    if (node.type === "DoWhileStatement") test();
    if (node.type === "ForStatement" && node.update) code.expression(node.update);
  });
}

export function loopOver(code: Lowering, node: ES.ForOfStatement | ES.ForInStatement, labels: readonly string[]): void {
  const { left, body } = node;
  const take = (item: Value, exit: Junction): void => {
    const declares = left.type === "VariableDeclaration";
    bind(code, declares ? left.declarations[0]!.id : left, item, declares);
    turn(code, body, labels, exit);
  };
  const unroll = (items: readonly Value[]): void => {
    const exit: Junction = [];
    code.followTo(exit, () => {
      for (const item of items) take(item, exit);
    });
    code.meet(exit);
  };
  withOwner(code, code.expression(node.right), "an item", (whole) => {
    const kind = whole.type.body?.kind;
    if ((kind !== "record" && kind !== "object") || isArray(whole) !== (node.type === "ForOfStatement"))
      throw new Untypable("it loops over what is not an array, or over an array's keys");
    // The package's own code takes a missing field for one that is undefined.
    const listed = code.isTrusted ? fieldsOf : listedFieldsOf;
    if (node.type === "ForInStatement")
      unroll((kind === "record" ? [...listed(whole).keys()] : shapeOf(whole).keys()).map(constant));
    else if (kind === "record") unroll([...fieldsOf(whole).values()]);
    else eachItem(code, node, whole, take);
    return UNDEFINED;
  });
}

function eachItem(code: Lowering, node: ES.Node, array: Value, take: (item: Value, exit: Junction) => void): void {
  const counter = code.frame.declare(`index ${String(node.range)}`);
  code.locals.set(counter, constant(0));
  repeat(code, node, (exit) => {
    const [index, length] = [code.locals.get(counter) as Value, lengthOf(code, array)];
    when(
      code,
      binary(code, "<", index, length),
      () => UNDEFINED,
      () => code.arrive(exit),
    );
    const within = narrow(code, index, integers(0, Math.min(rangeOf(index.type)!.max, rangeOf(length.type)!.max - 1)));
    code.locals.set(counter, binary(code, "+", within, constant(1)));
    take(loadItem(code, array, within), exit);
  });
  code.locals.delete(counter);
}

function turn(code: Lowering, body: ES.Statement, labels: readonly string[], exit: Junction): void {
  const next: Junction = [];
  code.jumps.push({ labels, exit, next });
  code.followTo(next, () => {
    code.statement(body);
  });
  code.jumps.pop();
  code.meet(next);
}

/** Lowers a loop again and again, until its variables hold no more at the end of a round than they did at its top. */
function repeat(code: Lowering, node: ES.Node, round: (exit: Junction) => void): void {
  const changing = code.frame.loops.get(node) ?? new Map<Local, Type | Untypable>();
  code.frame.loops.set(node, changing);
  const { block, locals, makesText } = code;
  for (;;) {
    const [exit, end]: [Junction, Junction] = [[], []];
    const takeBack = code.checkpoint();
    code.resume({ block, locals });
    const carried = enter(code, changing);
    const top = code.newBlock();
    code.block.exit = { kind: "jump", to: top };
    code.block = top;
    const atTop = new Map(code.locals);
    const mark = markText(code);
    code.makesText = false;
    code.followTo(end, () => {
      round(exit);
    });
    if (end[0] && revise(changing, atTop, end[0])) {
      takeBack();
      continue;
    }
    code.follow(() => {
      code.meet(end);
      if (code.makesText && ![...carried.values()].some(({ type }) => type.body?.kind === "text"))
        releaseText(code, mark);
      code.assignAll([...carried].map(([local, to]) => [to, code.locals.get(local) as Value]));
      code.leave({ kind: "jump", to: top });
    });
    code.makesText ||= makesText;
    code.meet(exit);
    return;
  }
}

/** Gives each variable that the loop changes a place of its own. */
function enter(code: Lowering, changing: Map<Local, Type | Untypable>): Map<Local, Value> {
  const carried = new Map<Local, Value>();
  for (const [local, seen] of changing) {
    const first = code.locals.get(local);
    if (!first || first instanceof Untypable) continue;
    const type = seen instanceof Untypable ? seen : unlessUntypable(() => join(seen, first.type));
    changing.set(local, type);
    if (type instanceof Untypable) code.locals.set(local, type);
    else {
      carried.set(local, fresh(type));
      code.assignAll([[carried.get(local)!, first]]);
      code.locals.set(local, carried.get(local)!);
    }
  }
  return carried;
}

function revise(changing: Map<Local, Type | Untypable>, atTop: Arrival["locals"], { locals }: Arrival): boolean {
  let isRevised = false;
  for (const [local, before] of atTop) {
    const after = locals.get(local) ?? new Untypable(`it uses "${local.name}" where that may have no value`);
    if (before instanceof Untypable || (!(after instanceof Untypable) && descendsFrom(after, before))) continue;
    const type = after instanceof Untypable ? after : unlessUntypable(() => widen(before.type, after.type));
    isRevised ||= type !== changing.get(local);
    changing.set(local, type);
  }
  return isRevised;
}
