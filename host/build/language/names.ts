import { analyze, type ScopeManager } from "eslint-scope";
import type { Expression, Identifier, Node, Program } from "estree";
import { ERROR_KINDS, ESPRUINO, STANDARD, type Helper } from "./built-ins.ts";
import {
  declaration,
  expression,
  identifier,
  isSimple,
  ownerOf,
  statementsOf,
  type AnyFunction,
  type Path,
} from "./tree.ts";

/** Marks a use of a helper until the helpers are linked. No variable can begin with it. */
export const HELPER_MARK = "#";

export function helper(name: Helper): Identifier {
  return identifier(HELPER_MARK + name);
}

export function callHelper(name: Helper, ...passed: Node[]): Expression {
  return expression`${helper(name)}(${passed})`;
}

export function analyzeScopes(program: Program): ScopeManager {
  return analyze(program, { ecmaVersion: 2024, sourceType: "module", ignoreEval: true });
}

/** Gives every variable a name of its own. After that a name is an identity, and no pass needs to know of scopes. */
export class Names {
  /** A built-in's name always means the built-in, which lowered code relies on. */
  private readonly taken = new Set([...STANDARD, ...ESPRUINO, ...ERROR_KINDS]);
  private readonly temporaries: [AnyFunction | Program, Identifier][] = [];
  /** Names that the program uses and does not declare. */
  readonly globals = new Set<string>();

  /** Top-level names come first, and so stay as they are if they can. */
  claim(program: Program): void {
    const { globalScope, scopes } = analyzeScopes(program);
    for (const { identifier: use } of globalScope.through) this.globals.add(use.name);
    for (const name of this.globals) this.taken.add(name);

    // A class's name is declared both outside and inside it, by the same identifier.
    const renamed = new Map<Identifier, string>();
    for (const { name, identifiers, references } of scopes.flatMap((scope) => scope.variables)) {
      const [first] = identifiers;
      if (!first) continue;
      if (!renamed.has(first)) renamed.set(first, this.fresh(name).name);
      for (const use of [...identifiers, ...references.map((use) => use.identifier)]) use.name = renamed.get(first)!;
    }
  }

  /** No variable gets one of these names. */
  reserve(names: readonly string[]): void {
    for (const name of names) this.taken.add(name);
  }

  fresh(hint = "_"): Identifier {
    const name = this.taken.has(hint) ? `${hint}$${this.taken.size}` : hint;
    if (this.taken.has(name)) return this.fresh(name);
    this.taken.add(name);
    return identifier(name);
  }

  /** A new variable of the function around `path`. */
  temporary(path: Path): Identifier {
    const name = this.fresh();
    const owner = ownerOf(path).node as AnyFunction | Program;
    this.temporaries.push([owner, name]);
    return name;
  }

  /** Called between passes, as a function cannot be changed while a pass is inside it. */
  declareTemporaries(): void {
    for (const [owner, name] of this.temporaries.splice(0)) statementsOf(owner).push(declaration("var", { ...name }));
  }

  /** An expression that evaluates `value`, and another that then gives it again. */
  reuse(value: Expression, path: Path): [first: Expression, again: Expression] {
    if (isSimple(value)) return [value, { ...value }];
    const held = this.temporary(path);
    return [{ type: "AssignmentExpression", operator: "=", left: { ...held }, right: value }, held];
  }
}
