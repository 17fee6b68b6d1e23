import type { AnyNode } from "acorn";
import { isChangedByClosure, isFixed, type Reflection, type Variable } from "../reflect/reflection.ts";
import { childrenOf, hasReturn, isClosure, isExpression, isNamedField, isVar } from "../reflect/syntax.ts";
import { copied } from "../source-text.ts";
import type { Instances } from "./instances.ts";
import type { Linker } from "./linker.ts";
import {
  code,
  Effects,
  MANY_TIMES,
  memberOf,
  ONCE,
  perhaps,
  Unsupported,
  type Caller,
  type Site,
  type Value,
} from "./values.ts";

const NEEDS_SEMICOLON = /^(?:VariableDeclaration|(?:Return|Throw|Break|Continue|DoWhile)Statement)$/;

/** How each kind of syntax is rewritten. */
export interface Rules {
  readonly evaluate: (frame: Frame, node: AnyNode) => Value;
  readonly statement: (frame: Frame, node: AnyNode) => string;
}

/** One function while it is being rewritten: what its variables stand for, and how sure the current place is to run. */
export class Frame implements Caller {
  readonly reflection: Reflection;
  readonly linker: Linker;
  site: Site;
  effects: Effects;
  /** Whether its context can raise a fault, which a `catch` would take. */
  mayFault = true;
  // By declaring identifier, which a class's inner and outer variables share.
  private readonly values = new Map<unknown, Value>();
  /** The temporaries that stand for a `var`. */
  private readonly vars: string[] = [];
  private place: { readonly node: AnyNode; temporaries: number };

  /**
   * @param closures The function as each instance has it, or the one that they all have.
   * @param sharesLocals Whether its variables become the module's temporaries.
   */
  constructor(
    readonly closures: readonly Reflection[],
    readonly instances: Instances,
    private readonly rules: Rules,
    readonly sharesLocals: boolean,
    private readonly caller?: Frame,
  ) {
    this.reflection = closures[0]!;
    this.linker = instances.linker;
    this.place = { node: this.reflection.node, temporaries: 0 };
    this.site = caller?.site ?? ONCE;
    this.effects = caller?.effects ?? new Effects();
  }

  readonly text = (value: Value): string => this.linker.textOf(value);

  readonly evaluate = (node: AnyNode): Value => this.at(node, () => this.rules.evaluate(this, node));

  readonly rewrite = (node: AnyNode): string =>
    this.at(node, () => (isExpression(node) ? this.text(this.evaluate(node)) : this.rules.statement(this, node)));

  /** @param user What it is for. By default that is told by the place in the source. */
  readonly temporary = (user: unknown = `${this.mark(this.place.node)}${this.place.temporaries++}`): string =>
    this.instances.temporary(this.effects.temporaries++, user);

  statements(nodes: readonly AnyNode[]): string {
    const texts = nodes.map((node) => {
      const text = this.rewrite(node);
      // What follows a possible return may not run.
      if (hasReturn(node)) this.site = perhaps(this.site);
      return text && !text.endsWith(";") && NEEDS_SEMICOLON.test(node.type) ? `${text};` : text;
    });
    return texts.filter(Boolean).join("\n");
  }

  /** The function's whole body. A temporary holds what was last left in it, and a `var` starts undefined. */
  body(nodes: readonly AnyNode[]): string {
    const text = this.statements(nodes);
    return this.vars.map((name) => `${name} = undefined;\n`).join("") + text;
  }

  /** The node's own text, with each child rewritten. */
  copy(node: AnyNode, rewrite = this.rewrite): string {
    const slice = (start: number, end: number): string => copied(this.reflection.source.slice(start, end));
    return this.within(isClosure(node) ? MANY_TIMES : this.site, () => {
      let text = this.mark(node);
      let position = node.start;
      for (const child of childrenOf(node)) {
        text += slice(position, child.start) + (takesBrackets(node, child) ? rewrite(child) : this.copy(child));
        position = child.end;
      }
      return text + slice(position, node.end);
    });
  }

  mark(node: AnyNode): string {
    return this.linker.origins.mark(this.reflection.originOf(node));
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
    return values ? this.instances.known(values.map(Boolean)) : value;
  }

  isWithin(reflection: Reflection): boolean {
    return this.reflection === reflection || this.caller?.isWithin(reflection) === true;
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
  forget({ start, end }: AnyNode): void {
    for (const key of this.values.keys()) {
      const position = (key as AnyNode | undefined)?.start ?? -1;
      if (position >= start && position < end) this.values.delete(key);
    }
  }

  valueOf(variable: Variable): Value {
    const [key] = variable.identifiers;
    if (!this.values.has(key)) {
      const [definition] = variable.defs;
      const isShared = this.sharesLocals && definition?.type !== "CatchClause";
      // A local is named by its place, so that equal copies of a function have equal text and are kept once.
      const name = isShared
        ? this.temporary(variable)
        : `$${variable.name}$at${(key as AnyNode | undefined)?.start ?? ""}`;
      if (isShared && definition?.parent && isVar(definition.parent as AnyNode)) this.vars.push(name);
      this.values.set(key, code(name, isChangedByClosure(variable) ? {} : { variable: "local" }));
    }
    return this.values.get(key)!;
  }

  /** Makes every use of a variable stand for `value`. */
  substitute(identifier: AnyNode, value: Value): void {
    this.values.set(this.reflection.variableOf(identifier)!.identifiers[0], value);
  }

  /** Whether a declaration can be settled now, leaving nothing of `value` on the board. */
  canBind(pattern: AnyNode, value: Value, kind: string): boolean {
    if (value.kind === "code" ? value.variable !== "fixed" : value.kind === "virtual" && value.fleeting) return false;
    if (pattern.type === "ObjectPattern") return value.kind === "virtual" && pattern.properties.every(isNamedField);
    const variable = pattern.type === "Identifier" ? this.reflection.variableOf(pattern) : undefined;
    if (!variable || !isFixed(variable) || this.values.has(variable.identifiers[0])) return false;
    return value.kind === "virtual" || kind !== "var";
  }

  /** Binds what it can, and gives an assignment for each part that is computed on the board. */
  bindings(pattern: AnyNode, value: Value, kind: string): string[] {
    if (!this.canBind(pattern, value, kind)) {
      const [target, text] = [this.rewrite(pattern), this.text(value)];
      return [pattern.type === "AssignmentPattern" ? `[${target}] = [${text}]` : `${target} = ${text}`];
    }
    if (pattern.type === "ObjectPattern" && value.kind === "virtual") {
      return pattern.properties.flatMap((field) =>
        isNamedField(field) ? this.bindings(field.value, memberOf(value, field.key.name), kind) : [],
      );
    }
    this.substitute(pattern, value);
    return [];
  }

  /** The statement, if any is needed, that gives a parameter its value. */
  bindParameter(parameter: AnyNode, value: Value): string {
    const assignments = this.at(parameter, () => this.bindings(parameter, value, "const")).join(", ");
    return assignments && (this.sharesLocals ? `(${assignments});\n` : `let ${assignments};\n`);
  }

  private within<Result>(site: Site, rewrite: () => Result): Result {
    const outer = this.site;
    this.site = site;
    const result = rewrite();
    this.site = outer;
    return result;
  }

  /** Gives the file and line to whatever is unsupported. */
  at<Result>(node: AnyNode, rewrite: () => Result): Result {
    const outer = this.place;
    this.place = { node, temporaries: 0 };
    try {
      return rewrite();
    } catch (error) {
      throw error instanceof Unsupported ? this.reflection.refuse(node, error.message) : error;
    } finally {
      this.place = outer;
    }
  }
}

/** A method's function starts at its parameters, and a tag must touch its template. */
function takesBrackets(parent: AnyNode, child: AnyNode): boolean {
  if (parent.type === "TaggedTemplateExpression") return child !== parent.quasi;
  const isMethod =
    parent.type === "MethodDefinition" || (parent.type === "Property" && (parent.method || parent.kind !== "init"));
  return !isMethod || child !== parent.value;
}
