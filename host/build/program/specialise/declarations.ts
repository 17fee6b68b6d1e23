import type * as ES from "estree";
import { hintBody, sharedName } from "../../language/hints.ts";
import { arrayOf, expression, fingerprint, identifier, statement } from "../../language/tree.ts";

/** The generated module's own variables and functions. */
export class Declarations {
  // Espruino finds a variable by walking this list, so the scheduler's go first and functions last.
  protected readonly variables: { readonly name: ES.Identifier; readonly init?: ES.Expression | undefined }[] = [];
  protected readonly functions: ES.Statement[] = [];
  protected readonly data: ES.Statement[] = [];
  private readonly hoisted = new Map<string, ES.Identifier>();
  private readonly temporaries = new Map<string, ES.Identifier>();
  private readonly locals = new Map<unknown, ES.Identifier>();
  /** By the name of each variable that is lent. */
  private readonly lent = new Map<string, Map<unknown, ES.Identifier>>();
  private nameCount = 0;

  /** A name that nothing else has. */
  name(hint: string): ES.Identifier {
    return identifier(`$${hint.replace(/\W/g, "_").slice(-24)}$${this.nameCount++}`);
  }

  /** Handlers never run inside one another, so they share these in place of locals, which cost an allocation. */
  temporary(index: number, user?: unknown): ES.Identifier {
    return this.shared(`temporary${index}`, user);
  }

  /** A name for a variable of whichever function mentions it. */
  local(user: unknown): ES.Identifier {
    if (!this.locals.has(user)) this.locals.set(user, this.name("local"));
    return this.locals.get(user)!;
  }

  /** The one variable for a purpose, whose value is never kept for long. */
  shared(purpose: string, user?: unknown): ES.Identifier {
    if (!this.temporaries.has(purpose)) this.temporaries.set(purpose, this.name(purpose));
    return user ? this.lend(this.temporaries.get(purpose)!, user) : this.temporaries.get(purpose)!;
  }

  /** A variable's name for one of its users, so that the bundler does not take one's values for another's. */
  lend({ name }: ES.Identifier, user: unknown): ES.Identifier {
    const names = this.lent.get(name) ?? new Map<unknown, ES.Identifier>();
    this.lent.set(name, names);
    if (!names.has(user)) names.set(user, identifier(sharedName(name, names.size)));
    return names.get(user)!;
  }

  /** A call that stands for `result`, an expression of `value`, unless the argument is certainly like `sample`. */
  hint(sample: string, result: ES.Expression, argument: ES.Expression): ES.Expression {
    return expression`${this.hoist("hint", expression`function (value) { ${hintBody(sample, result)} }`)}(${argument})`;
  }

  declareFunction(id: ES.Identifier, made: ES.Expression): ES.Identifier {
    this.functions.push({ ...(made as ES.FunctionExpression), type: "FunctionDeclaration", id });
    return id;
  }

  /** Declares a function expression, unless an equal one has been. */
  hoist(hint: string, made: ES.Expression): ES.Identifier {
    return this.once(made, () => this.declareFunction(this.name(hint), made));
  }

  /** The name of a list of the module's own functions. */
  list(hint: string, names: readonly ES.Identifier[]): ES.Identifier {
    return this.once(arrayOf(names), () => {
      const name = this.name(hint);
      this.data.push(statement`var ${name} = ${arrayOf(names)}`);
      return name;
    });
  }

  get statements(): ES.Statement[] {
    const temporaries: Declarations["variables"] = [...this.temporaries.values()].map((name) => ({ name }));
    const variables = [...temporaries, ...this.variables].flatMap(({ name, init }) => [
      init ? statement`var ${name} = ${init}` : statement`var ${name}`,
      ...[...(this.lent.get(name.name)?.values() ?? [])].map((alias) => statement`var ${alias}`),
    ]);
    return [...variables, ...this.functions, ...this.data];
  }

  private once(made: ES.Expression, declare: () => ES.Identifier): ES.Identifier {
    const key = fingerprint(made);
    if (!this.hoisted.has(key)) this.hoisted.set(key, declare());
    return this.hoisted.get(key)!;
  }
}
