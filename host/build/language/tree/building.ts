// Makes nodes, directly or from templates.
import { KEYS } from "eslint-visitor-keys";
import type * as ES from "estree";
import { isSimple, type AnyFunction } from "./asking.ts";
import type { Primitive } from "./folding.ts";
import { parseProgram } from "./walking.ts";

/** A function's statements. An arrow that is only an expression is given a body first. */
export function statementsOf(owner: AnyFunction | ES.Program): ES.Statement[] {
  if (owner.type === "Program") return owner.body as ES.Statement[];
  if (owner.body.type !== "BlockStatement") owner.body = block(statement`return ${owner.body}`);
  return owner.body.body;
}

/** Puts statements at the start of a list, but after a directive such as "rare". */
export function prepend(list: ES.Statement[], ...statements: ES.Statement[]): void {
  list.splice(list.filter((item) => "directive" in item).length, 0, ...statements);
}

export const identifier = (name: string): ES.Identifier => ({ type: "Identifier", name });
export const literal = (value: string | number | boolean): ES.Literal => ({ type: "Literal", value });
export const block = (...body: ES.Statement[]): ES.BlockStatement => ({ type: "BlockStatement", body });

export function binary(left: ES.Expression, operator: string, right: ES.Expression): ES.Expression {
  const type = ["&&", "||", "??"].includes(operator) ? "LogicalExpression" : "BinaryExpression";
  return { type, operator, left, right } as ES.Expression;
}

/** One or more expressions with an operator between them. */
export function joined(operator: string, operands: readonly ES.Expression[]): ES.Expression {
  return operands.reduce((left, right) => binary(left, operator, right));
}

const NAME = /^[A-Za-z_$][\w$]*$/;

export function field(name: string | number, value: ES.Expression): ES.Property {
  const key = typeof name === "string" && NAME.test(name) ? identifier(name) : literal(name);
  return { type: "Property", key, value, kind: "init", computed: false, method: false, shorthand: false };
}

export function declaration(
  kind: ES.VariableDeclaration["kind"],
  id: ES.Pattern,
  init?: ES.Expression,
): ES.VariableDeclaration {
  return { type: "VariableDeclaration", kind, declarations: [{ type: "VariableDeclarator", id, init }] };
}

/** Any primitive, though some have no literal. */
export function primitive(value: Primitive): ES.Expression {
  if (typeof value === "number" && (value < 0 || Object.is(value, -0)))
    return { type: "UnaryExpression", operator: "-", prefix: true, argument: primitive(-value) };
  const isNamed = value === undefined || (typeof value === "number" && !Number.isFinite(value));
  return isNamed ? identifier(String(value)) : { type: "Literal", value };
}

export function memberOf(object: ES.Expression, name: string): ES.MemberExpression {
  const computed = !NAME.test(name);
  return {
    type: "MemberExpression",
    object,
    property: computed ? literal(name) : identifier(name),
    computed,
    optional: false,
  };
}

export function objectOf(
  entries: readonly (readonly [name: string | number, value: ES.Expression])[],
): ES.ObjectExpression {
  return { type: "ObjectExpression", properties: entries.map(([name, value]) => field(name, value)) };
}

export function arrayOf(elements: readonly (ES.Expression | null)[]): ES.ArrayExpression {
  return { type: "ArrayExpression", elements: [...elements] };
}

/** One or more expressions, in order. */
export function sequenceOf(expressions: readonly ES.Expression[]): ES.Expression {
  return expressions.length === 1 ? expressions[0]! : { type: "SequenceExpression", expressions: [...expressions] };
}

export function asStatements(expressions: readonly ES.Expression[]): ES.Statement[] {
  return expressions.map((expression) => ({ type: "ExpressionStatement", expression }));
}

export function directive(text: string): ES.Directive {
  return { type: "ExpressionStatement", expression: literal(text), directive: text };
}

/** A number stands for its literal. A list fills a place among statements, arguments, parameters or items. */
type Hole = ES.Node | readonly ES.Node[] | number;

/** Parses statements and puts nodes in their holes. A variable, literal or `this` may fill several. */
export function statements(text: TemplateStringsArray, ...holes: Hole[]): ES.Statement[] {
  return fill(parsed(text, "", ""), holes) as ES.Statement[];
}

export function statement(text: TemplateStringsArray, ...holes: Hole[]): ES.Statement {
  return statements(text, ...holes)[0]!;
}

export function expression(text: TemplateStringsArray, ...holes: Hole[]): ES.Expression {
  return fill([(parsed(text, "(", ")")[0] as ES.ExpressionStatement).expression], holes)[0] as ES.Expression;
}

export function parseExpression(code: string): ES.Expression {
  return (parseStatements(`(${code})`)[0] as ES.ExpressionStatement).expression;
}

/** Statements as they would stand in a function or at the top of a module. */
export function parseStatements(code: string): ES.Statement[] {
  return parseProgram(code, { allowReturnOutsideFunction: true, allowImportExportEverywhere: true })
    .body as ES.Statement[];
}

const templates = new WeakMap<TemplateStringsArray, ES.Statement[]>();
const HOLE = /^\$\d+$/;

function parsed(text: TemplateStringsArray, opening: string, closing: string): ES.Statement[] {
  if (!templates.has(text)) {
    const code = text.reduce((before, part, index) => `${before}$${index - 1}${part}`);
    templates.set(text, parseStatements(opening + code + closing));
  }
  return templates.get(text)!;
}

function fill(template: readonly (ES.Node | null)[], holes: readonly Hole[]): (ES.Node | null)[] {
  return template.flatMap((node) => {
    if (!node) return [node];
    const inner = node.type === "ExpressionStatement" ? node.expression : node;
    if (inner.type === "Identifier" && HOLE.test(inner.name)) {
      const hole = holes[Number(inner.name.slice(1))]!;
      const given = typeof hole === "number" ? [primitive(hole)] : "type" in hole ? [hole] : hole;
      if (inner === node || given.every(({ type }) => /Statement|Declaration/.test(type)))
        return given.map((item) => (isSimple(item) ? { ...item } : item));
    }
    const copy = { ...node } as Record<string, unknown>;
    for (const key of KEYS[node.type]!) {
      const child = copy[key] as ES.Node | (ES.Node | null)[] | null | undefined;
      if (child) copy[key] = Array.isArray(child) ? fill(child, holes) : fill([child], holes)[0];
    }
    return [copy as unknown as ES.Node];
  });
}
