import type { AnyNode, ForOfStatement, Identifier, IfStatement, TryStatement, VariableDeclaration } from "acorn";
import { contains, isPath, isVar, statementsOf } from "../reflect/syntax.ts";
import { call } from "./expressions.ts";
import type { Frame } from "./frame.ts";
import { asList, code, type Value, type Virtual } from "./values.ts";

/** The most items of a frozen array over which a loop is written out. */
const UNROLL_LIMIT = 1000;

/** Rewrites anything that is not an expression. */
export function rewriteStatement(frame: Frame, node: AnyNode): string {
  switch (node.type) {
    case "BlockStatement":
      return `{\n${frame.statements(node.body)}\n}`;
    case "ExpressionStatement": {
      const { expression } = node;
      const value =
        expression.type === "CallExpression"
          ? frame.at(expression, () => call(frame, expression, true))
          : frame.evaluate(expression);
      return value.kind === "code" ? `${frame.mark(node)}${value.text};` : "";
    }
    case "EmptyStatement":
      // Some loaders add these, and the firmware must not depend on which loaded the model.
      return "";
    case "IfStatement":
      return branch(frame, node);
    case "VariableDeclaration":
      return declaration(frame, node);
    case "TryStatement":
      return attempt(frame, node);
    case "ForOfStatement":
      return loopOverKnown(frame, node) ?? loop(frame, node);
    case "ForStatement":
    case "ForInStatement":
    case "WhileStatement":
    case "DoWhileStatement":
      return loop(frame, node);
    case "SwitchCase":
      return frame.perhaps(
        () => `${node.test ? `case ${frame.rewrite(node.test)}` : "default"}:\n${frame.statements(node.consequent)}`,
      );
    case "AssignmentPattern":
    case "LabeledStatement":
      return frame.perhaps(() => frame.copy(node));
    case "Property":
      return node.shorthand ? `${(node.key as Identifier).name}: ${frame.rewrite(node.value)}` : frame.copy(node);
    case "ThrowStatement":
    case "ObjectPattern":
    case "ArrayPattern":
      frame.effects.mayThrow = true;
      return frame.copy(node);
    case "SpreadElement":
      frame.effects.mayThrow = true;
      return `...${frame.text(asList(frame.evaluate(node.argument)))}`;
    default:
      return frame.copy(node);
  }
}

function block(frame: Frame, node: AnyNode | null | undefined): string {
  return frame.statements(statementsOf(node));
}

/** A block that always runs keeps its braces only if it may declare something. */
function unwrapped(frame: Frame, node: AnyNode | null | undefined): string {
  const text = block(frame, node);
  return frame.sharesLocals || !text ? text : `{\n${text}\n}`;
}

function branch(frame: Frame, node: IfStatement): string {
  const test = frame.condition(frame.evaluate(node.test));
  // A `var` is declared even by a branch that never runs.
  if (test.kind === "constant" && (frame.sharesLocals || !contains(node, isVar)))
    return unwrapped(frame, test.value ? node.consequent : node.alternate);
  const [yes, no] = [node.consequent, node.alternate].map((side) => frame.perhaps(() => block(frame, side)));
  const opening = `${frame.mark(node)}if`;
  if (!yes && no)
    return `${opening} (${test.kind === "code" && test.opposite ? test.opposite : `!${frame.text(test)}`}) {\n${no}\n}`;
  return `${opening} (${frame.text(test)}) {\n${yes!}\n}${no ? ` else {\n${no}\n}` : ""}`;
}

/** The text has no final semicolon, as it may stand in the head of a loop. */
function declaration(frame: Frame, node: VariableDeclaration): string {
  const declared = node.declarations.flatMap(({ id, init }) => {
    const value = init ? frame.evaluate(init) : undefined;
    if (value && frame.canBind(id, value, node.kind)) return frame.bindings(id, value, node.kind);
    const target = frame.rewrite(id);
    if (value) return `${target} = ${frame.text(id.type === "ArrayPattern" ? asList(value) : value)}`;
    return !frame.sharesLocals ? target : node.kind === "var" ? [] : `${target} = undefined`;
  });
  if (declared.length === 0) return "";
  return frame.mark(node) + (frame.sharesLocals ? `(${declared.join(", ")})` : `${node.kind} ${declared.join(", ")}`);
}

function loop(frame: Frame, node: AnyNode & { body: AnyNode }): string {
  frame.effects.mayThrow ||= node.type === "ForOfStatement";
  return frame.repeatedly(() =>
    frame.copy(node, (child) => {
      if (child === node.body) return `{\n${block(frame, child)}\n}`;
      return "left" in node && child === node.left ? loopVariable(frame, child) : frame.rewrite(child);
    }),
  );
}

function loopVariable(frame: Frame, left: AnyNode): string {
  if (left.type === "VariableDeclaration")
    return `${frame.sharesLocals ? "" : `${left.kind} `}${frame.rewrite(left.declarations[0]!.id)}`;
  frame.effects.assigns = true;
  return frame.rewrite(left);
}

function loopOverKnown(frame: Frame, node: ForOfStatement): string | undefined {
  const list = isPath(node.right) ? frame.evaluate(node.right) : undefined;
  if (list?.kind === "virtual" && list.items) return loopOverBag(frame, node, list.items());
  const { instances } = frame;
  const lists = list && instances.valuesOf(list);
  if (!lists?.every(decidesCode)) return undefined;
  const length = instances.agreed(lists.map((items) => items.length));
  const turns = Array.from({ length }, (_, turn) => instances.known(lists.map((items) => items[turn])));
  return unroll(frame, node, turns);
}

/** A table of numbers is only data. Names, functions and records decide what code there is. */
function decidesCode(list: unknown): list is readonly unknown[] {
  if (!Array.isArray(list) || !Object.isFrozen(list)) return false;
  return list.length <= UNROLL_LIMIT && !list.some((item) => typeof item === "number");
}

/** The body once for each item, unless it jumps or has variables that outlive a turn. */
function unroll(frame: Frame, loop: ForOfStatement, items: readonly Value[]): string | undefined {
  const { left, body } = loop;
  const spansTurns = (node: AnyNode): boolean =>
    node.type === "BreakStatement" || node.type === "ContinueStatement" || isVar(node);
  if (left.type !== "VariableDeclaration" || contains(loop, spansTurns)) return undefined;
  const turns = items.map((item) => {
    const text = frame.bindParameter(left.declarations[0]!.id, item) + block(frame, body);
    frame.forget(loop);
    return frame.sharesLocals || !text ? text : `{\n${text}\n}`;
  });
  return turns.filter(Boolean).join("\n");
}

function loopOverBag(
  frame: Frame,
  node: ForOfStatement,
  { size, item }: ReturnType<NonNullable<Virtual["items"]>>,
): string {
  if (size.kind === "constant" && size.value === 0) return "";
  const once = size.kind === "constant" ? unroll(frame, node, [code(item("0"), { variable: "fixed" })]) : undefined;
  if (once !== undefined) return once;
  const index = frame.sharesLocals ? frame.temporary() : frame.linker.name("index");
  const assignment = `${loopVariable(frame, node.left)} = ${item(index)}`;
  const opening = node.left.type === "VariableDeclaration" && !frame.sharesLocals ? assignment : `(${assignment})`;
  const head = `${frame.sharesLocals ? "" : "var "}${index} = 0; ${index} < ${frame.text(size)}; ${index}++`;
  return `for (${head}) {\n${opening};\n${frame.repeatedly(() => block(frame, node.body))}\n}`;
}

/** A `try` around code that cannot throw is dropped, with all that its `catch` would have done. */
function attempt(frame: Frame, node: TryStatement): string {
  const isHarmless = !frame.mayFault && !node.finalizer && !frame.rehearse(() => block(frame, node.block)).mayThrow;
  frame.effects.mayCatch ||= !isHarmless;
  return isHarmless ? unwrapped(frame, node.block) : frame.perhaps(() => frame.copy(node));
}
