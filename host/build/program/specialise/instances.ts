import type { Expression, Identifier, Pattern, Statement } from "estree";
import {
  arrayOf,
  directive,
  expression,
  identifier,
  literal,
  memberOf,
  namesIn,
  objectOf,
  block,
  statements,
} from "../../language/tree.ts";
import { areSame } from "../shapes.ts";
import { forEachInstance, type Linker } from "./linker.ts";
import { constant, INSTANCE, type Value } from "./values.ts";

const SELF = identifier("$self");
const LOCAL = /^\$local\$\d+$/;
const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/** Some instances turn out to need different code. Those with equal keys may still share theirs. */
export class Difference extends Error {
  constructor(
    readonly instances: Instances,
    readonly keys: readonly unknown[],
  ) {
    super("these instances cannot share their code");
  }
}

interface Field {
  readonly name: string;
  /** For each instance. */
  readonly values: readonly unknown[];
  readonly isConstant: boolean;
}

/**
 * The instances that one piece of code is written for. What is the same in all of them is folded into the code, and
 * the rest is found by the instance's number. A single instance needs no number, and has plain variables.
 */
export class Instances {
  private readonly fields: Field[] = [];
  private records: Identifier | undefined;

  /**
   * @param isNative Whether the code is to become machine code, which has local variables at no cost.
   * @param whole What is parted if these differ, where they are the script side of instances in machine code.
   */
  constructor(
    readonly linker: Linker,
    readonly count: number,
    readonly isNative = false,
    private readonly whole?: Instances,
  ) {}

  get areSeveral(): boolean {
    return this.count > 1;
  }

  /** A value that is known at compile time, given for each instance. It goes to the board only if its node is read. */
  known(values: readonly unknown[]): Value {
    if (areSame(values)) return this.linker.aliases.get(values[0]) ?? constant(values[0]);
    const lookUp = (): Expression => (this.isNative ? this.constantField(values) : this.tableEntry(values));
    return {
      kind: "code",
      get node() {
        return lookUp();
      },
      variable: "fixed",
      values,
      boolean: values.every((value) => typeof value === "boolean"),
      numeric: values.every((value) => typeof value === "number"),
    };
  }

  nodeOf(values: readonly unknown[]): Expression {
    return this.linker.nodeOf(this.known(values));
  }

  /** What a value is in each instance, if that is known. */
  valuesOf(value: Value): readonly unknown[] | undefined {
    if (value.kind === "constant") return new Array<unknown>(this.count).fill(value.value);
    return value.kind === "code" ? value.values : undefined;
  }

  /** The one answer that decides what code there is. */
  agreed<Answer>(answers: readonly Answer[]): Answer {
    if (!areSame(answers)) throw new Difference(this.whole ?? this, answers);
    return answers[0]!;
  }

  /** Parts the instances if their code is refused, as it may be right for each alone, or wrong for only one. */
  attempt<Result>(write: () => Result): Result {
    try {
      return write();
    } catch (error) {
      const whole = this.whole ?? this;
      if (!this.areSeveral || (error instanceof Difference && error.instances === whole)) throw error;
      throw new Difference(whole, [...Array(this.count).keys()]);
    }
  }

  /** A variable that each instance has. */
  variable(hint: string, initials: readonly unknown[]): Expression {
    return this.areSeveral ? this.field(hint, initials, false) : this.linker.variable(hint, initials[0]);
  }

  /** A variable whose value is not kept once the handler has ended. */
  temporary(index: number, user: unknown): Identifier {
    return this.isNative ? this.linker.local(user) : this.linker.temporary(index, user);
  }

  /** Declares a function that runs for one instance, and gives its name. */
  declare(hint: string, parameters: readonly Pattern[], body: readonly Statement[], opening = ""): Identifier {
    return this.linker.hoist(
      hint,
      expression`function (${this.arguments(parameters)}) { ${this.scoped(body, opening)} }`,
    );
  }

  /** The arguments of such a function, or its parameters. */
  arguments<Other>(others: readonly Other[] = [], instance: Expression = INSTANCE): (Other | Expression)[] {
    return [...(this.areSeveral ? [instance] : []), ...others];
  }

  /** Statements that run `body` for every instance in turn. */
  forEach(body: readonly Statement[]): readonly Statement[] {
    return this.areSeveral ? forEachInstance(this.count, this.scoped(body)) : body;
  }

  /**
   * The body with the variables that it needs, for a place that has the instance's number.
   *
   * @param opening The function's directive, if it has one.
   */
  scoped(body: readonly Statement[], opening = ""): Statement[] {
    const names = this.areSeveral || this.isNative ? namesIn(block(...body)) : new Set<string>();
    return [
      ...(opening ? [directive(opening)] : []),
      ...[...names].flatMap((name) => (LOCAL.test(name) ? statements`let ${identifier(name)}` : [])),
      ...(names.has(SELF.name) ? statements`let ${SELF} = ${this.records!}[${INSTANCE}]` : []),
      ...body,
    ];
  }

  /** Makes each instance's record, once all the code has been written. */
  declareRecords(): void {
    const { linker, fields, records } = this;
    if (!records) return;
    const record = (valueOf: (field: Field) => Expression): Expression =>
      objectOf(fields.map((field) => [field.name, valueOf(field)]));
    if (this.isNative) {
      const all = Array.from({ length: this.count }, (_, at) => record(({ values }) => linker.link(values[at])));
      linker.run(statements`var ${records} = ${arrayOf(all)}`);
    } else {
      const each = record(({ values }) => linker.element(values));
      linker.tabulate(records, this.count, each);
    }
  }

  private field(hint: string, values: readonly unknown[], isConstant: boolean): Expression {
    const { linker, fields } = this;
    this.records ??= linker.name("records");
    // Whatever cannot go to the board is refused now, while its place in the source is known.
    if (this.isNative) for (const value of values) linker.link(value);
    else linker.element(values);
    // The minifier leaves the names of fields alone, and on Espruino a long one takes more RAM.
    const short = LETTERS[fields.length] ?? `_${fields.length}`;
    const name = this.isNative ? `${hint.replace(/\W/g, "_").slice(-24)}_${fields.length}`.replace(/^\d/, "_") : short;
    fields.push({ name, values, isConstant });
    return memberOf(SELF, name);
  }

  /** Places and slots rise together from one instance to the next, so one field serves for several. */
  private constantField(values: readonly unknown[]): Expression {
    const offsetFrom = (others: readonly unknown[]): number | undefined => {
      if (values.every((value, at) => Object.is(value, others[at]))) return 0;
      if (!values.every(isSmallInteger) || !others.every(isSmallInteger)) return undefined;
      return areSame(values.map((value, at) => value - others[at]!)) ? values[0]! - others[0]! : undefined;
    };
    const candidates = [
      { base: INSTANCE as Expression, others: [...values.keys()] as readonly unknown[] },
      ...this.fields.flatMap((it) => (it.isConstant ? { base: memberOf(SELF, it.name), others: it.values } : [])),
    ];
    for (const { base, others } of candidates) {
      const offset = offsetFrom(others);
      if (offset === 0) return base;
      if (offset) return offset < 0 ? expression`${base} - ${-offset}` : expression`${base} + ${offset}`;
    }
    return this.field("constant", values, true);
  }

  /** A table takes RAM, so what counts evenly is worked out, even within a text. */
  private tableEntry(values: readonly unknown[]): Expression {
    const parts = values.map((value) => typeof value === "string" && /^(\D+)(0|[1-9]\d*)(\D+)$/.exec(value));
    const [, before, , after] = parts[0] || [];
    const areNumbered = parts.every((it) => it && it[1] === before && it[3] === after);
    const counted = evenlySpaced(areNumbered ? parts.map((it) => Number(it && it[2])) : values);
    if (!counted) return expression`${this.linker.table(values)}[${INSTANCE}]`;
    return areNumbered ? expression`${literal(before!)} + ${counted} + ${literal(after!)}` : counted;
  }
}

function evenlySpaced(values: readonly unknown[]): Expression | undefined {
  if (!values.every(isSmallInteger)) return undefined;
  const [first, stride] = [values[0]!, values[1]! - values[0]!];
  if (values.some((value, at) => value !== first + at * stride)) return undefined;
  const steps = Math.abs(stride) === 1 ? INSTANCE : expression`${Math.abs(stride)} * ${INSTANCE}`;
  return stride < 0 ? expression`${first} - ${steps}` : first ? expression`${first} + ${steps}` : steps;
}

function isSmallInteger(value: unknown): value is number {
  return typeof value === "number" && Object.is(value, (value << 8) >> 8);
}
