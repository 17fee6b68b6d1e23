import { areSame } from "../shapes.ts";
import { literal } from "../source-text.ts";
import { eachInstance, type Linker } from "./linker.ts";
import { code, constant, INSTANCE, type Code, type Value } from "./values.ts";

const SELF = "$self";
const LOCALS = /\$local\$\d+/g;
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
  private records: string | undefined;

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

  /** A value that is known at compile time, given for each instance. It goes to the board only if its text is read. */
  known(values: readonly unknown[]): Value {
    if (areSame(values)) return this.linker.aliases.get(values[0]) ?? constant(values[0]);
    const lookUp = (): string => (this.isNative ? this.constantField(values) : this.tableEntry(values));
    return {
      kind: "code",
      get text() {
        return lookUp();
      },
      variable: "fixed",
      values,
      boolean: values.every((value) => typeof value === "boolean"),
      numeric: values.every((value) => typeof value === "number"),
    };
  }

  textOf(values: readonly unknown[]): string {
    return this.linker.textOf(this.known(values));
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
  variable(hint: string, initials: readonly unknown[]): string {
    return this.areSeveral ? this.field(hint, initials, false) : this.linker.variable(hint, initials[0]);
  }

  /** A variable whose value is not kept once the handler has ended. */
  temporary(index: number, user: unknown): string {
    return this.isNative ? this.linker.local(user) : this.linker.temporary(index, user);
  }

  /** Declares a function that runs for one instance, and gives its name. */
  declare(hint: string, parameters: readonly string[], body: string, directive = ""): string {
    return this.linker.hoist(hint, this.arguments(parameters), this.opening(body, directive) + body);
  }

  /** The arguments of such a function, or its parameters. */
  arguments(others: readonly string[] = [], instance = INSTANCE): string {
    return [...(this.areSeveral ? [instance] : []), ...others].join(", ");
  }

  /** Declares a function, and gives a call of it for the present instance. */
  call(hint: string, body: string, directive?: string): Code {
    return code(`${this.declare(hint, [], body, directive)}(${this.arguments()})`);
  }

  /** Statements that run `body` for every instance in turn. */
  forEach(body: string): string {
    if (!this.areSeveral || !body) return body;
    return `${eachInstance(this.count)} {${this.opening(body)}\n${body}\n}`;
  }

  /** What must come before `body` in a function that has the instance's number. */
  opening(body: string, directive = ""): string {
    const locals = [...new Set(body.match(LOCALS))];
    if (body.includes(`${SELF}.`)) locals.push(`${SELF} = ${this.records!}[${INSTANCE}]`);
    return (directive && `${literal(directive)};`) + (locals.length > 0 ? `let ${locals.join(", ")};\n` : "");
  }

  /** Makes each instance's record, once all the code has been written. */
  declareRecords(): void {
    const { linker, fields, records } = this;
    if (!records) return;
    const record = (valueOf: (field: Field) => string): string =>
      `{ ${fields.map((field) => `${field.name}: ${valueOf(field)}`).join(", ")} }`;
    if (this.isNative) {
      const all = Array.from({ length: this.count }, (_, at) => record(({ values }) => linker.link(values[at])));
      linker.run(`var ${records} = [${all.join(",\n")}];`);
    } else {
      const each = record(({ values }) => linker.element(values));
      linker.tabulate(records, this.count, each);
    }
  }

  private field(hint: string, values: readonly unknown[], isConstant: boolean): string {
    const { linker, fields } = this;
    this.records ??= linker.name("records");
    // Whatever cannot go to the board is refused now, while its place in the source is known.
    if (this.isNative) for (const value of values) linker.link(value);
    else linker.element(values);
    // The minifier leaves the names of fields alone, and on Espruino a long one takes more RAM.
    const short = LETTERS[fields.length] ?? `_${fields.length}`;
    const name = this.isNative ? `${hint.replace(/\W/g, "_").slice(-24)}_${fields.length}`.replace(/^\d/, "_") : short;
    fields.push({ name, values, isConstant });
    return `${SELF}.${name}`;
  }

  /** Places and slots rise together from one instance to the next, so one field serves for several. */
  private constantField(values: readonly unknown[]): string {
    const offsetFrom = (others: readonly unknown[]): number | undefined => {
      if (values.every((value, at) => Object.is(value, others[at]))) return 0;
      if (!values.every(isSmallInteger) || !others.every(isSmallInteger)) return undefined;
      return areSame(values.map((value, at) => value - others[at]!)) ? values[0]! - others[0]! : undefined;
    };
    const candidates = [
      { text: INSTANCE, others: [...values.keys()] as readonly unknown[] },
      ...this.fields.flatMap((it) => (it.isConstant ? { text: `${SELF}.${it.name}`, others: it.values } : [])),
    ];
    for (const { text, others } of candidates) {
      const offset = offsetFrom(others);
      if (offset !== undefined) return offset ? `(${text} ${offset < 0 ? "-" : "+"} ${Math.abs(offset)})` : text;
    }
    return this.field("constant", values, true);
  }

  /** A table takes RAM, so evenly spaced integers are worked out. */
  private tableEntry(values: readonly unknown[]): string {
    if (values.every(isSmallInteger)) {
      const [first, stride] = [values[0]!, values[1]! - values[0]!];
      if (values.every((value, at) => value === first + at * stride)) {
        const steps = Math.abs(stride) === 1 ? INSTANCE : `${Math.abs(stride)} * ${INSTANCE}`;
        return first === 0 && stride > 0 ? `(${steps})` : `(${literal(first)} ${stride < 0 ? "-" : "+"} ${steps})`;
      }
    }
    return `${this.linker.table(values)}[${INSTANCE}]`;
  }
}

function isSmallInteger(value: unknown): value is number {
  return typeof value === "number" && Object.is(value, (value << 8) >> 8);
}
