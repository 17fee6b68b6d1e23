import { analyze, type Reference, type Variable } from "eslint-scope";
import type * as ES from "estree";
import { BuildError } from "../../language/build-error.ts";
import { GENERATED } from "../../language/linking/origins.ts";
import { isFunction, parseProgram, walk, type AnyFunction as FunctionNode } from "../../language/tree.ts";
import { inspect, type AnyFunction, type Internals } from "./inspector.ts";

export type { AnyFunction, Variable };

let syntaxCount = 0;

/** A function or class as it is written, which all of its closures have in common. Each node has its origin. */
export class Syntax {
  readonly id = syntaxCount++;
  readonly node: FunctionNode | ES.ClassExpression;
  private readonly variables = new Map<unknown, Variable>();
  private readonly freeReferences = new Map<unknown, Reference>();

  constructor(text: string, { start, locate }: Internals) {
    const { program, source } = parseFunction(text);
    const found: Syntax["node"][] = [];
    walk(program, (node) => !((isFunction(node) || node.type === "ClassExpression") && found.push(node)));
    this.node = found[0]!;
    for (const scope of analyze(program, { ecmaVersion: 2022, sourceType: "module" }).scopes) {
      for (const variable of scope.variables)
        for (const name of variable.identifiers) this.variables.set(name, variable);
      for (const reference of scope.references) {
        if (reference.resolved?.identifiers.length) this.variables.set(reference.identifier, reference.resolved);
        else this.freeReferences.set(reference.identifier, reference);
      }
    }
    const [from] = this.node.range!;
    const before = source
      .slice(0, this.node.type === "FunctionExpression" ? source.indexOf("(", from) : from)
      .split("\n");
    walk(program, (node) => {
      const { line, column } = node.loc!.start;
      const linesDown = line - before.length;
      const across = linesDown ? column : Math.max(start.column + column - before.at(-1)!.length, 0);
      node.loc = locate(start.line + linesDown, across) ?? GENERATED;
    });
  }

  /** The function's own variable that an identifier names. */
  variableOf(identifier: ES.Node): Variable | undefined {
    return this.variables.get(identifier);
  }

  /** How an identifier uses something from outside the function. */
  freeReference(identifier: ES.Node): Reference | undefined {
    return this.freeReferences.get(identifier);
  }

  get freeNames(): string[] {
    return [...this.freeReferences.values()].map(({ identifier }) => identifier.name);
  }
}

/** A function or class value, read back as syntax together with the values that it captured. */
export class Reflection {
  constructor(
    readonly fn: AnyFunction,
    readonly syntax: Syntax,
    private readonly scopes: Internals["scopes"],
  ) {}

  /** Gives nothing for a global. */
  captured(name: string): { value: unknown } | undefined {
    // In a driver it is the board's, and not the one that the model's loader passes in.
    if (name === "require") return undefined;
    const scope = this.scopes.find((variables) => Object.hasOwn(variables, name));
    return scope && { value: scope[name] };
  }

  capturedValues(): unknown[] {
    return this.syntax.freeNames.map((name) => this.captured(name)?.value);
  }
}

const reflections = new WeakMap<AnyFunction, Reflection | undefined>();
/** By place and text. */
const syntaxes = new Map<string, Syntax>();

/** Gives nothing for a built-in or bound function, which has no source. */
export function reflect(fn: AnyFunction): Reflection | undefined {
  if (!reflections.has(fn)) {
    const internals = inspect(fn);
    reflections.set(fn, internals && new Reflection(fn, syntaxOf(fn.toString(), internals), internals.scopes));
  }
  return reflections.get(fn);
}

function syntaxOf(text: string, internals: Internals): Syntax {
  const { script, start } = internals;
  const key = `${script}:${start.line}:${start.column}:${text}`;
  if (!syntaxes.has(key)) syntaxes.set(key, new Syntax(text, internals));
  return syntaxes.get(key)!;
}

/** The functions read back, if they are all closures of one source. */
export function reflectAlike(values: readonly unknown[]): Reflection[] | undefined {
  const all = values.map((value) => (typeof value === "function" ? reflect(value as AnyFunction) : undefined));
  return all.every((it): it is Reflection => it !== undefined && it.syntax === all[0]!.syntax) ? all : undefined;
}

/** What tells a function from those that need other code. */
export function sourceOf(value: unknown): number | undefined {
  return typeof value === "function" ? reflect(value as AnyFunction)?.syntax.id : undefined;
}

export function refusal({ loc }: ES.Node, problem: string): BuildError {
  return new BuildError(
    problem,
    loc?.source && loc !== GENERATED ? { file: loc.source, line: loc.start.line } : undefined,
  );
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
function parseFunction(text: string): { source: string; program: ES.Program } {
  const read = (source: string): ReturnType<typeof parseFunction> => ({
    source,
    program: parseProgram(source, { sourceType: "module", ranges: true, locations: true }),
  });
  try {
    return read(`(${text})`);
  } catch {
    return read(`({${text}})`);
  }
}
