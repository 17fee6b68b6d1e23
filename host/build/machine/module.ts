// A program's top level, read as a table of variables. It relies on every variable having a name of its own.
import type * as ES from "estree";
import { declaration, identifier, isFunction, isTarget, keyOf, namesIn, runs, walk } from "../language/tree.ts";
import { directiveOf } from "./directives.ts";

export interface TopLevel {
  /** Its first value: what it is declared with, or else what the program's one assignment gives it as it loads. */
  init: ES.Node | undefined;
  /** The statements that declare it and give it that value. */
  readonly statements: ES.Node[];
  /** Whether anything changes it afterwards. */
  isWritten: boolean;
}

export class Module {
  readonly variables = new Map<string, TopLevel>();

  /** Each statement is left declaring at most one variable. */
  add(program: ES.Program): void {
    dissolveFactories(program);
    program.body = program.body.flatMap((item): ES.Program["body"] =>
      item.type === "VariableDeclaration" ? item.declarations.map((one) => ({ ...item, declarations: [one] })) : [item],
    );
    const initialisers = new Set<ES.Node>();
    for (const item of program.body) {
      if (item.type === "FunctionDeclaration" || item.type === "ClassDeclaration")
        this.declare(item.id.name, item, item);
      if (item.type === "VariableDeclaration") {
        const { id, init } = item.declarations[0]!;
        // A pattern stands for a value that only script can work out.
        for (const name of namesIn(id)) this.declare(name, item, id.type === "Identifier" ? (init ?? undefined) : id);
      }
      const { left, right } = assignmentIn(item) ?? {};
      const assigned = left?.type === "Identifier" ? this.variables.get(left.name) : undefined;
      if (assigned && !assigned.init) {
        assigned.init = right;
        assigned.statements.push(item);
        initialisers.add(left!);
      }
    }
    walk(program, (node, path) => {
      const changed = node.type === "Identifier" && isTarget(path) && !initialisers.has(node);
      if (changed && this.variables.has(node.name)) this.variables.get(node.name)!.isWritten = true;
    });
  }

  /** Gives a variable another first value. */
  redefine(name: string, init: ES.Expression): void {
    this.declare(name, declaration("const", identifier(name), init), init);
  }

  private declare(name: string, statement: ES.Node, init: ES.Node | undefined): void {
    this.variables.set(name, { init, statements: [statement], isWritten: false });
  }
}

function assignmentIn(item: ES.Node): ES.AssignmentExpression | undefined {
  const inner = item.type === "ExpressionStatement" ? item.expression : undefined;
  return inner?.type === "AssignmentExpression" && inner.operator === "=" ? inner : undefined;
}

/** Puts the body of each factory in the place of its call, so that its variables are the program's own. */
function dissolveFactories(program: ES.Program): void {
  const factories = new Map<string, ES.FunctionDeclaration>();
  for (const item of program.body)
    if (item.type === "FunctionDeclaration" && directiveOf(item, "once") !== undefined)
      factories.set(item.id.name, item);
  const dissolved = new Set<ES.Node>();

  function dissolve(item: ES.Statement): ES.Statement[] {
    const [declarator] = item.type === "VariableDeclaration" ? item.declarations : [];
    const call = item.type === "ExpressionStatement" ? item.expression : declarator?.init;
    const factory =
      call?.type === "CallExpression" && call.callee.type === "Identifier" && factories.get(call.callee.name);
    if (!factory) return [item];
    dissolved.add(factory);
    const define = (id: ES.Pattern, value: ES.Node | undefined): ES.Statement => ({
      ...declaration("let", id, value as ES.Expression | undefined),
      loc: item.loc,
    });
    const body = factory.body.body.filter((statement) => !("directive" in statement));
    const last = body.at(-1);
    const result = last?.type === "ReturnStatement" ? (body.pop(), last.argument!) : undefined;
    if (body.some((statement) => !isFunction(statement) && runs(statement, ({ type }) => type === "ReturnStatement")))
      throw new Error(`${factory.id.name} must return only at its end`);
    return [
      ...factory.params.map((parameter, index) => define(parameter, call.arguments[index])),
      ...body.flatMap(dissolve),
      ...(declarator ? partsOf(declarator.id, result!).map(([id, value]) => define(id, value)) : []),
    ];
  }

  program.body = (program.body as ES.Statement[]).flatMap(dissolve).filter((item) => !dissolved.has(item));
}

/** What each name of a pattern gets from an object literal. */
function partsOf(pattern: ES.Pattern, value: ES.Expression): [ES.Pattern, ES.Node][] {
  if (pattern.type !== "ObjectPattern" || value.type !== "ObjectExpression") return [[pattern, value]];
  const fields = new Map((value.properties as ES.Property[]).map((field) => [keyOf(field), field.value]));
  return (pattern.properties as ES.AssignmentProperty[]).map((field) => [field.value, fields.get(keyOf(field))!]);
}
