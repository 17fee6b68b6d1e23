import { getLineInfo, parse, type AnyNode, type Class, type Function as FunctionNode } from "acorn";
import { analyze, type Reference, type Variable } from "eslint-scope";
import { BuildError } from "../../language/build-error.ts";
import type { Origin } from "../source-text.ts";
import { inspect, type AnyFunction, type Internals } from "./inspector.ts";
import { childrenOf, isFunction } from "./syntax.ts";

export type { AnyFunction, Variable };

/** A function or class value, read back as syntax together with the values that it captured. */
export class Reflection {
  /** The text that the nodes' positions refer to. */
  readonly source: string;
  readonly node: AnyNode & (FunctionNode | Class);
  private readonly variables = new Map<unknown, Variable>();
  private readonly freeReferences = new Map<unknown, Reference>();
  private readonly anchor: { line: number; column: number };
  private knownIdentity: string | undefined;

  constructor(
    readonly fn: AnyFunction,
    private readonly internals: Internals,
  ) {
    const program = parseFunction(fn.toString());
    this.source = program.source;
    this.node = findFunction(program.node)!;
    for (const scope of analyze(program.node as never, { ecmaVersion: 2022, sourceType: "module" }).scopes) {
      for (const variable of scope.variables)
        for (const name of variable.identifiers) this.variables.set(name, variable);
      for (const reference of scope.references) {
        if (reference.resolved?.identifiers.length) this.variables.set(reference.identifier, reference.resolved);
        else this.freeReferences.set(reference.identifier, reference);
      }
    }
    const { start, type } = this.node;
    this.anchor = getLineInfo(this.source, type === "FunctionExpression" ? this.source.indexOf("(", start) : start);
  }

  /** The function's own variable that an identifier names. */
  variableOf(identifier: AnyNode): Variable | undefined {
    return this.variables.get(identifier);
  }

  /** How an identifier uses something from outside the function. */
  freeReference(identifier: AnyNode): Reference | undefined {
    return this.freeReferences.get(identifier);
  }

  /** Gives nothing for a global. */
  captured(name: string): { value: unknown } | undefined {
    // In a driver it is the board's, and not the one that the model's loader passes in.
    if (name === "require") return undefined;
    const scope = this.internals.scopes.find((variables) => Object.hasOwn(variables, name));
    return scope && { value: scope[name] };
  }

  capturedValues(): unknown[] {
    return [...this.freeReferences.values()].map(({ identifier }) => this.captured(identifier.name)?.value);
  }

  /** The same for all the closures that one piece of source has made. */
  get identity(): string {
    return (this.knownIdentity ??= JSON.stringify(this.originOf(this.node)) + this.source);
  }

  originOf(node: AnyNode): Origin | undefined {
    const { start, locate } = this.internals;
    const { line, column } = getLineInfo(this.source, node.start);
    const linesDown = line - this.anchor.line;
    return locate(start.line + linesDown, linesDown ? column : Math.max(start.column + column - this.anchor.column, 0));
  }

  refuse(node: AnyNode, problem: string): BuildError {
    return new BuildError(problem, this.originOf(node));
  }
}

const reflections = new WeakMap<AnyFunction, Reflection | undefined>();

/** Gives nothing for a built-in or bound function, which has no source. */
export function reflect(fn: AnyFunction): Reflection | undefined {
  if (!reflections.has(fn)) {
    const internals = inspect(fn);
    reflections.set(fn, internals && new Reflection(fn, internals));
  }
  return reflections.get(fn);
}

/** The functions read back, if they are all closures of one source. */
export function reflectAlike(values: readonly unknown[]): Reflection[] | undefined {
  const all = values.map((value) => (typeof value === "function" ? reflect(value as AnyFunction) : undefined));
  return all.every((it): it is Reflection => it !== undefined && it.identity === all[0]!.identity) ? all : undefined;
}

/** What tells a value from those that need other code. */
export function sourceOf(value: unknown): unknown {
  return (typeof value === "function" && reflect(value as AnyFunction)?.identity) || value;
}

/** Whether a variable keeps the value that it is declared with. */
export function isFixed(variable: Variable): boolean {
  return variable.references.every((reference) => !reference.isWrite() || reference.init);
}

/** Whether a call can change a variable, by way of a closure. */
export function isChangedByClosure({ references, scope }: Variable): boolean {
  return references.some((reference) => reference.isWrite() && reference.from.variableScope !== scope.variableScope);
}

/** A method's text is an expression only inside an object. */
function parseFunction(text: string): { source: string; node: AnyNode } {
  const read = (source: string): ReturnType<typeof parseFunction> => ({
    source,
    node: parse(source, { ecmaVersion: "latest", sourceType: "module", ranges: true }),
  });
  try {
    return read(`(${text})`);
  } catch {
    return read(`({${text}})`);
  }
}

function findFunction(node: AnyNode): Reflection["node"] | undefined {
  return isFunction(node) || node.type === "ClassExpression" ? node : childrenOf(node).map(findFunction).find(Boolean);
}
