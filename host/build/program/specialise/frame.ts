import type { Expression, Node, Pattern, Statement, VariableDeclarator } from "estree";
import {
  asStatements,
  expression,
  identifier,
  isVar,
  mapChildren,
  sequenceOf,
  statement,
} from "../../language/tree.ts";
import {
  isChangedByClosure,
  isFixed,
  refusal,
  type Reflection,
  type Syntax,
  type Variable,
} from "../reflect/reflection.ts";
import { hasReturn, isClosure, isExpression, isNamedField } from "../reflect/syntax.ts";
import type { Instances } from "./instances.ts";
import type { Linker } from "./linker.ts";
import {
  code,
  Effects,
  MANY_TIMES,
  memberNamed,
  ONCE,
  perhaps,
  Unsupported,
  type Caller,
  type Site,
  type Value,
} from "./values.ts";

/** How each kind of syntax is rewritten. */
export interface Rules {
  readonly evaluate: (frame: Frame, node: Node) => Value;
  /** For anything that is not an expression. Only a statement can become none, or several. */
  readonly rewrite: (frame: Frame, node: Node) => Node[];
}

/** A variable, or a pattern of them, with the value that it is given on the board. */
export type Binding = Pick<VariableDeclarator, "id" | "init">;

/** One function while it is being rewritten: what its variables stand for, and how sure the current place is to run. */
export class Frame implements Caller {
  readonly syntax: Syntax;
  readonly linker: Linker;
  site: Site;
  effects: Effects;
  /** Whether its context can raise a fault, which a `catch` would take. */
  mayFault = true;
  // By declaring identifier, which a class's inner and outer variables share.
  private readonly values = new Map<Node | undefined, Value>();
  /** The temporaries that stand for a `var`. */
  private readonly vars: Expression[] = [];
  private place: { readonly node: Node; temporaries: number };

  /**
   * @param closures The function as each instance has it, or the one that they all have.
   * @param sharesLocals Whether its variables become the module's temporaries.
   */
  constructor(
    private readonly closures: readonly Reflection[],
    readonly instances: Instances,
    private readonly rules: Rules,
    readonly sharesLocals: boolean,
    private readonly caller?: Frame,
  ) {
    this.syntax = closures[0]!.syntax;
    this.linker = instances.linker;
    this.place = { node: this.syntax.node, temporaries: 0 };
    this.site = caller?.site ?? ONCE;
    this.effects = caller?.effects ?? new Effects();
  }

  readonly nodeOf = (value: Value): Expression => this.linker.nodeOf(value);

  readonly evaluate = (node: Node): Value => this.at(node, () => this.rules.evaluate(this, node));

  readonly rewrite = (node: Node): Node[] =>
    this.at(node, () => (isExpression(node) ? [this.nodeOf(this.evaluate(node))] : this.rules.rewrite(this, node)));

  rewritten(pattern: Pattern): Pattern {
    return this.rewrite(pattern)[0] as Pattern;
  }

  /** @param user What it is for. By default that is told by the place in the source. */
  readonly temporary = (
    user: unknown = [this.syntax.id, this.place.node.range, this.place.temporaries++].join(),
  ): Expression => this.instances.temporary(this.effects.temporaries++, user);

  statements(nodes: readonly Node[]): Statement[] {
    return nodes.flatMap((node) => {
      const made = this.rewrite(node) as Statement[];
      // What follows a possible return may not run.
      if (hasReturn(node)) this.site = perhaps(this.site);
      return made;
    });
  }

  /** The function's whole body. A temporary holds what was last left in it, and a `var` starts undefined. */
  body(nodes: readonly Node[]): Statement[] {
    const made = this.statements(nodes);
    return [...this.vars.map((name) => statement`${name} = undefined`), ...made];
  }

  /** The node itself, with each child rewritten. */
  copy<Kind extends Node>(node: Kind, rewrite: (child: Node, key: string) => Node | Node[] = this.rewrite): Kind {
    return this.within(isClosure(node) ? MANY_TIMES : this.site, () => mapChildren(node, rewrite));
  }

  /** The frame of a function that is called from here. */
  enter(closures: readonly Reflection[], sharesLocals = false): Frame {
    return new Frame(closures, this.instances, this.rules, sharesLocals, this);
  }

  /** Gives nothing for a global. */
  captured(name: string): Value | undefined {
    const found = this.closures.map((closure) => closure.captured(name));
    return this.instances.agreed(found.map(Boolean)) ? this.instances.known(found.map((it) => it!.value)) : undefined;
  }

  /** A value as a condition, which is a constant if all the instances agree on it. */
  condition(value: Value): Value {
    const values = this.instances.valuesOf(value);
    if (values) return this.instances.known(values.map(Boolean));
    return value.kind === "code" && value.condition ? code(value.condition) : value;
  }

  isWithin(reflection: Reflection): boolean {
    return this.closures[0] === reflection || this.caller?.isWithin(reflection) === true;
  }

  perhaps<Result>(rewrite: () => Result): Result {
    return this.within(perhaps(this.site), rewrite);
  }

  repeatedly<Result>(rewrite: () => Result): Result {
    return this.within(MANY_TIMES, rewrite);
  }

  /** What some code would do, without counting it as done. */
  rehearse(rewrite: () => unknown): Effects {
    const { effects } = this;
    const values = new Map(this.values);
    const rehearsal = (this.effects = new Effects(effects.blame));
    this.within(this.site, rewrite);
    this.effects = effects;
    for (const key of this.values.keys()) if (!values.has(key)) this.values.delete(key);
    return rehearsal;
  }

  /** Forgets the variables that are declared within `node`, so that it can be rewritten with other values. */
  forget({ range }: Node): void {
    for (const key of this.values.keys()) {
      const position = key?.range![0] ?? -1;
      if (position >= range![0] && position < range![1]) this.values.delete(key);
    }
  }

  valueOf(variable: Variable): Value {
    const [key] = variable.identifiers;
    if (!this.values.has(key)) {
      const [definition] = variable.defs;
      const isShared = this.sharesLocals && definition?.type !== "CatchClause";
      // A local is named by its place, so that equal copies of a function are equal trees and are kept once.
      const name = isShared ? this.temporary(variable) : identifier(`$${variable.name}$at${key?.range![0] ?? ""}`);
      if (isShared && definition?.parent && isVar(definition.parent)) this.vars.push(name);
      this.values.set(key, code(name, isChangedByClosure(variable) ? {} : { variable: "local" }));
    }
    return this.values.get(key)!;
  }

  /** Makes every use of a variable stand for `value`. */
  substitute(name: Node, value: Value): void {
    this.values.set(this.syntax.variableOf(name)!.identifiers[0], value);
  }

  /** Whether a declaration can be settled now, leaving nothing of `value` on the board. */
  canBind(pattern: Pattern, value: Value, kind: string): boolean {
    if (value.kind === "code" ? value.variable !== "fixed" : value.kind === "virtual" && value.fleeting) return false;
    if (pattern.type === "ObjectPattern") return value.kind === "virtual" && pattern.properties.every(isNamedField);
    const variable = pattern.type === "Identifier" ? this.syntax.variableOf(pattern) : undefined;
    if (!variable || !isFixed(variable) || this.values.has(variable.identifiers[0])) return false;
    return value.kind === "virtual" || kind !== "var";
  }

  /** Binds what it can, and gives each part that is computed on the board. */
  bindings(pattern: Pattern, value: Value, kind: string): Binding[] {
    if (!this.canBind(pattern, value, kind)) {
      const [id, init] = [this.rewritten(pattern), this.nodeOf(value)];
      if (id.type !== "AssignmentPattern") return [{ id, init }];
      return [{ id: { type: "ArrayPattern", elements: [id] }, init: expression`[${init}]` }];
    }
    if (pattern.type === "ObjectPattern" && value.kind === "virtual") {
      return pattern.properties.flatMap((field) =>
        isNamedField(field) ? this.bindings(field.value, memberNamed(value, field.key.name), kind) : [],
      );
    }
    this.substitute(pattern, value);
    return [];
  }

  /** The statement, if any is needed, that gives these variables their values. */
  declare(kind: "var" | "let" | "const", bindings: readonly Binding[]): Statement[] {
    if (bindings.length === 0) return [];
    if (this.sharesLocals)
      return asStatements([sequenceOf(bindings.map(({ id, init }) => expression`${id} = ${init!}`))]);
    const declarations = bindings.map((binding): VariableDeclarator => ({ type: "VariableDeclarator", ...binding }));
    return [{ type: "VariableDeclaration", kind, declarations }];
  }

  bindParameter(parameter: Pattern, value: Value): Statement[] {
    return this.declare(
      "let",
      this.at(parameter, () => this.bindings(parameter, value, "const")),
    );
  }

  private within<Result>(site: Site, rewrite: () => Result): Result {
    const outer = this.site;
    this.site = site;
    const result = rewrite();
    this.site = outer;
    return result;
  }

  /** Gives the file and line to whatever is unsupported. */
  at<Result>(node: Node, rewrite: () => Result): Result {
    const outer = this.place;
    this.place = { node, temporaries: 0 };
    try {
      return rewrite();
    } catch (error) {
      throw error instanceof Unsupported ? refusal(node, error.message) : error;
    } finally {
      this.place = outer;
    }
  }
}
