import { hintBody, sharedName } from "../../language/hints.ts";
import { reflect, reflectAlike, type AnyFunction, type Reflection } from "../reflect/reflection.ts";
import { areSame, filled, shapesOf } from "../shapes.ts";
import { literal, Origins } from "../source-text.ts";
import { arrayText, membersOf, objectText, type Links } from "./objects.ts";
import { INSTANCE, isPrimitive, Unsupported, type Value } from "./values.ts";

const BUILT_INS = new Map<unknown, string>([
  ...[Boolean, Number, String, isFinite, isNaN, parseFloat, parseInt].map((fn) => [fn, fn.name] as const),
  ...Object.getOwnPropertyNames(Math).map((name) => [Reflect.get(Math, name), `Math.${name}`] as const),
  [Math, "Math"],
]);

const MAX_VALUES = 100_000;
const CONTAINS_ITSELF = "this uses an object that contains itself";

export const eachInstance = (count: number): string =>
  `for (var ${INSTANCE} = 0; ${INSTANCE} < ${count}; ${INSTANCE}++)`;

/** Whether an object can be made with no regard to others. Views may share a buffer. */
function isSelfContained(value: unknown): value is object {
  if (!ArrayBuffer.isView(value))
    return typeof value === "object" && !(value instanceof RegExp || value instanceof ArrayBuffer);
  return !(value instanceof DataView) && value.byteLength === value.buffer.byteLength;
}

/** Holds the generated module's declarations, and carries into it whatever values the handlers captured. */
export class Linker {
  readonly origins = new Origins();
  // Espruino finds a variable by walking this list, so the scheduler's go first and functions last.
  private readonly variables: string[] = [];
  private readonly functions: string[] = [];
  private readonly data: string[] = [];
  private readonly links = new Map(BUILT_INS);
  /** The objects that are being written out, and within how many functions each began. */
  private readonly unfinished = new Map<unknown, number>();
  private functionDepth = 0;
  /** Each gives a function or class a member. They wait until no object is unfinished, as one may be their value. */
  private readonly members: (() => string)[] = [];
  /** The first typed array that was carried over each buffer. */
  private readonly firstViews = new Map<ArrayBufferLike, ArrayBufferView>();
  /** Values of the host that only stand for something of the module. */
  readonly aliases = new Map<unknown, Value>();
  /** Lists with a value for each instance, by their first. */
  private readonly tables = new Map<unknown, { readonly name: string; readonly values: readonly unknown[] }[]>();
  private readonly locals = new Map<unknown, string>();
  /** An object that only initialises a variable needs no name of its own, which would slow every later lookup. */
  private readonly firstHolders = new Map<unknown, string>();
  private readonly hoisted = new Map<string, string>();
  private readonly temporaries = new Map<string, string>();
  /** By the declaration of each variable that is lent. */
  private readonly lent = new Map<string, Map<unknown, string>>();
  private nameCount = 0;
  private valueCount = 0;

  /** @param rewrite Gives the text of a captured function or class, or of one source's closures. */
  constructor(
    private readonly rewrite: (closures: readonly Reflection[], linker: Linker) => string,
    readonly isForMachine: boolean,
  ) {}

  /** A name that nothing else has. */
  name(hint: string): string {
    return `$${hint.replace(/\W/g, "_").slice(-24)}$${this.nameCount++}`;
  }

  /** Declares a variable of the module, whose initial value is set before anything runs. */
  variable(hint: string, initial: unknown): string {
    const name = this.name(hint);
    this.variables.push(
      isPrimitive(initial) && initial !== undefined ? `var ${name} = ${literal(initial)};` : `var ${name};`,
    );
    if (isPrimitive(initial)) return name;
    const isNew = typeof initial === "object" && !this.links.has(initial) && !this.firstHolders.has(initial);
    const text = isNew ? this.construct(initial) : this.link(initial);
    if (isNew) this.firstHolders.set(initial, name);
    this.run(`${name} = ${text};`);
    return name;
  }

  /** Adds statements that run as the module loads, once its functions exist. */
  run(statements: string): void {
    this.data.push(statements);
    this.linkMembers();
  }

  /** Handlers never run inside one another, so they share these in place of locals, which cost an allocation. */
  temporary(index: number, user?: unknown): string {
    return this.shared(`temporary${index}`, user);
  }

  /** A name for a variable of whichever function mentions it. */
  local(user: unknown): string {
    if (!this.locals.has(user)) this.locals.set(user, this.name("local"));
    return this.locals.get(user)!;
  }

  /** The one variable for a purpose, whose value is never kept for long. */
  shared(purpose: string, user?: unknown): string {
    if (!this.temporaries.has(purpose)) this.temporaries.set(purpose, this.name(purpose));
    return user ? this.lend(this.temporaries.get(purpose)!, user) : this.temporaries.get(purpose)!;
  }

  /** A variable's name for one of its users, so that the bundler does not take one's values for another's. */
  lend(variable: string, user: unknown): string {
    const names = this.lent.get(`var ${variable};`) ?? new Map<unknown, string>();
    this.lent.set(`var ${variable};`, names);
    if (!names.has(user)) names.set(user, sharedName(variable, names.size));
    return names.get(user)!;
  }

  /** A call that stands for `result`, an expression of `value`, unless the argument is certainly like `sample`. */
  hint(sample: string, result: string, argument: string): string {
    return `${this.hoist("hint", "value", hintBody(sample, result))}(${argument})`;
  }

  functionText(name: string, parameters: string, body: string): string {
    return `function ${name}(${parameters}) {\n${body}\n}`;
  }

  declareFunction(name: string, parameters: string, body: string): string {
    this.functions.push(this.functionText(name, parameters, body));
    return name;
  }

  /** Declares a function, unless one with the same text exists. */
  hoist(hint: string, parameters: string, body: string): string {
    const key = `${parameters}{${body}`;
    if (!this.hoisted.has(key)) this.hoisted.set(key, this.declareFunction(this.name(hint), parameters, body));
    return this.hoisted.get(key)!;
  }

  textOf(value: Value): string {
    if (value.kind === "code") return value.text;
    if (value.kind === "constant") return this.link(value.value);
    if (value.materialise) return this.textOf(value.materialise());
    throw new Unsupported(
      `${value.name} exists only while the model is compiled: use it directly, name it with const, or pass it to a named function`,
    );
  }

  /** An expression for a value of the host. Objects keep their identity. */
  link(value: unknown): string {
    if (++this.valueCount > MAX_VALUES) throw new Unsupported(`this takes more than ${MAX_VALUES} values to the board`);
    if (isPrimitive(value)) return literal(value);
    const known = this.links.get(value);
    // A function may mention an object that holds it, since it looks only when it is called.
    if (this.unfinished.has(value) && (known === undefined || this.unfinished.get(value) === this.functionDepth)) {
      throw new Unsupported(CONTAINS_ITSELF);
    }
    if (known !== undefined) return known;
    if (typeof value === "function") return this.linkFunction(value as AnyFunction);
    if (typeof value !== "object") throw new Unsupported(`Espruino has no ${typeof value}`);
    const name = this.name("data");
    this.links.set(value, name);
    this.run(`var ${name} = ${this.firstHolders.get(value) ?? this.construct(value)};`);
    return name;
  }

  /** The name of a list of the module's own functions. */
  list(hint: string, names: readonly string[]): string {
    const key = `[${names.join(", ")}]`;
    if (!this.hoisted.has(key)) {
      this.hoisted.set(key, this.name(hint));
      this.run(`var ${this.hoisted.get(key)!} = ${key};`);
    }
    return this.hoisted.get(key)!;
  }

  /** The name of a list of values, one for each instance. Where they are alike, one piece of code makes them all. */
  table(values: readonly unknown[]): string {
    const similar = this.tables.get(values[0]) ?? [];
    const known = similar.find(
      (it) => it.values.length === values.length && it.values.every((value, at) => Object.is(value, values[at])),
    );
    if (known) return known.name;
    const name = this.name("table");
    this.tables.set(values[0], [...similar, { name, values }]);
    const isNew = (value: unknown): boolean =>
      !isPrimitive(value) && !this.links.has(value) && !this.firstHolders.has(value);
    const areNew = values.every(isNew) && new Set(values).size === values.length;
    const closures = areNew ? reflectAlike(values) : undefined;
    if (closures && closures[0]!.node.type !== "ClassExpression") this.tabulateClosures(name, closures);
    else if (areNew && values.every(isSelfContained)) this.tabulateObjects(name, values);
    else this.run(`var ${name} = [${values.map((value) => this.link(value)).join(", ")}];`);
    return name;
  }

  /** An expression for each instance's value, in code that runs once for each as the module loads. */
  element(values: readonly unknown[]): string {
    if (areSame(values)) return this.link(values[0]);
    if (values.some((value) => this.unfinished.has(value))) throw new Unsupported(CONTAINS_ITSELF);
    const list = values.every(isPrimitive) ? `[${values.map(literal).join(", ")}]` : this.table(values);
    return `${list}[${INSTANCE}]`;
  }

  /** Declares a list whose items are made by an expression of the instance's number. */
  tabulate(name: string, count: number, item: string): void {
    this.run(`var ${name} = []; ${eachInstance(count)} ${name}.push(${item});`);
  }

  private tabulateClosures(name: string, closures: readonly Reflection[]): void {
    for (const [instance, { fn }] of closures.entries()) this.links.set(fn, `${name}[${instance}]`);
    this.functionDepth++;
    const text = this.rewrite(closures, this);
    this.functionDepth--;
    this.functions.push(
      `var ${name} = []; ${eachInstance(closures.length)} ${name}.push(((${INSTANCE}) => ${text})(${INSTANCE}));`,
    );
    this.members.push(() => {
      const shapes = shapesOf(closures, ({ fn }, link) =>
        membersOf(fn, `${name}[${INSTANCE}]`, { link })
          .map((member) => member())
          .join(""),
      );
      if (shapes.length > 1) throw new Unsupported("these functions have different members");
      const statements = filled(shapes[0]!, (values) => this.element(values));
      return statements && `${eachInstance(closures.length)} { ${statements} }`;
    });
    this.linkMembers();
  }

  private tabulateObjects(name: string, objects: readonly object[]): void {
    const shapes = shapesOf(objects, (object, link) => this.construct(object, { link }));
    for (const [instance, object] of objects.entries()) {
      this.links.set(object, `${name}[${instance}]`);
      this.unfinished.set(object, this.functionDepth);
    }
    const alone = (instance: number): string => {
      const shape = shapes.find(({ holes }) => holes.has(instance))!;
      return filled(shape, (_, hole) => this.link(shape.holes.get(instance)![hole]));
    };
    const items =
      shapes.length > 1 ? objects.map((_, at) => alone(at)) : [filled(shapes[0]!, (values) => this.element(values))];
    for (const object of objects) this.unfinished.delete(object);
    if (shapes.length > 1) this.run(`var ${name} = [${items.join(", ")}];`);
    else this.tabulate(name, objects.length, items[0]!);
  }

  toString(): string {
    const temporaries = [...this.temporaries.values()].map((name) => `var ${name};`);
    const variables = [...temporaries, ...this.variables].flatMap((declaration) => [
      declaration,
      ...[...(this.lent.get(declaration)?.values() ?? [])].map((name) => `var ${name};`),
    ]);
    return [...variables, ...this.functions, ...this.data].join("\n");
  }

  private linkFunction(fn: AnyFunction): string {
    const reflection = reflect(fn);
    if (!reflection)
      throw new Unsupported(`${fn.name} is a built-in or bound function; call it from an arrow function instead`);
    const name = this.name(fn.name);
    this.links.set(fn, name);
    this.functionDepth++;
    const text = this.rewrite([reflection], this);
    this.functionDepth--;
    // A class needs its base to exist. A function needs nothing until it is called.
    (reflection.node.type === "ClassExpression" ? this.data : this.functions).push(`var ${name} = ${text};`);
    this.members.push(...membersOf(fn, name, this));
    this.linkMembers();
    return name;
  }

  private linkMembers(): void {
    if (this.unfinished.size > 0 || this.functionDepth > 0) return;
    for (const statement of this.members.splice(0)) this.run(statement());
  }

  private construct(object: object, links: Links = this): string {
    this.unfinished.set(object, this.functionDepth);
    const text = this.objectLiteral(object, links);
    this.unfinished.delete(object);
    return Object.isFrozen(object) && !ArrayBuffer.isView(object) ? `Object.freeze(${text})` : text;
  }

  /** Views of one buffer share it on the board too. */
  private bufferOf(buffer: ArrayBufferLike): string {
    return `${this.link(this.firstViews.get(buffer) ?? new Uint8Array(buffer))}.buffer`;
  }

  private objectLiteral(object: object, links: Links): string {
    const list = (items: ArrayLike<unknown>): string => `[${Array.from(items, (item) => links.link(item)).join(", ")}]`;
    if (Array.isArray(object)) return arrayText(object, links);
    if (object instanceof RegExp) return String(object);
    if (object instanceof ArrayBuffer) return this.bufferOf(object);
    if (ArrayBuffer.isView(object)) {
      const { buffer, byteOffset, byteLength } = object;
      const items = object as Float64Array;
      if (object instanceof DataView || byteLength < buffer.byteLength || this.firstViews.has(buffer)) {
        const length = object instanceof DataView ? byteLength : items.length;
        return `new ${items[Symbol.toStringTag]}(${this.bufferOf(buffer)}, ${byteOffset}, ${length})`;
      }
      this.firstViews.set(buffer, object);
      return `new ${items[Symbol.toStringTag]}(${items.every((item) => Object.is(item, 0)) ? items.length : list(items)})`;
    }
    return objectText(object, links);
  }
}
