// Lowers every function that the entries reach, over and over, until the types have settled.
import type * as ES from "estree";
import { Boundary } from "./boundary/boundary.ts";
import { declaredTypes } from "./boundary/crossing.ts";
import { directiveOf } from "./directives.ts";
import type { Routine } from "./ir.ts";
import { Layout } from "./layout.ts";
import { DEAD_END, fresh, unlessUntypable } from "./lowering/builder.ts";
import { callValue } from "./lowering/calls.ts";
import { kept } from "./lowering/coercions.ts";
import { lowerExpression } from "./lowering/expressions.ts";
import { Frame } from "./lowering/frame.ts";
import { convert } from "./lowering/kinds.ts";
import { isLibrary, Lowering, type Rules, type Unit } from "./lowering/lowering.ts";
import { endFunction, markText } from "./lowering/scratch.ts";
import { lowerBody, lowerStatement } from "./lowering/statements.ts";
import { UNDEFINED, type Value } from "./lowering/values.ts";
import type { Module } from "./module.ts";
import { Fact, GrowingCell, Inference, type Reader } from "./typing/cells.ts";
import { MergingShape } from "./typing/shape.ts";
import type { Cell, Shape } from "./typing/types.ts";
import { isStaticObject, Statics, type Static, type StaticFunction, type StaticObject } from "./typing/statics.ts";
import {
  INT32,
  isNever,
  knownType,
  numberType,
  signatureOf,
  typeOf,
  Untypable,
  widthsOf,
  type Type,
} from "./typing/types.ts";

const RULES: Rules = {
  expression: lowerExpression,
  statement: lowerStatement,
  body: lowerBody,
  call: callValue,
  convert,
};

/** One copy of a function, for one kind of arguments. */
export class Copy implements Reader {
  isStale = true;
  isLowering = false;
  routine!: Routine;
  sites: ReadonlySet<number> = new Set();
  readonly frame = new Frame();
  readonly result: Cell;
  readonly mayThrow: Fact<boolean>;
  readonly problem: Fact<Untypable | undefined>;

  constructor(
    inference: Inference,
    readonly name: string,
    readonly node: ES.Node,
    readonly parameters: readonly Cell[],
    readonly lower: (code: Lowering, args: readonly Value[]) => Value,
    /** The component whose handler it is, or whose handlers alone call it. */
    public owner: string | undefined,
    readonly isInComponent: boolean,
  ) {
    this.result = new GrowingCell(inference);
    this.mayThrow = new Fact(inference, false);
    this.problem = new Fact<Untypable | undefined>(inference, undefined);
  }
}

export class Compilation implements Unit {
  readonly statics: Statics;
  /** These two are made afresh for each pass over the whole program. */
  layout!: Layout;
  boundary!: Boundary;
  /** The components that cannot be machine code, and why. */
  readonly problems = new Map<number, Untypable>();
  readonly cells = new Map<string, Cell>();
  readonly shapes = new Map<StaticObject, Shape>();
  private readonly inference = new Inference<Copy>();
  private readonly copies = new Map<string, Copy>();

  constructor(
    readonly module: Module,
    readonly libraryVariable: (name: string) => string | undefined,
  ) {
    this.statics = new Statics(module);
    this.startPass();
  }

  readonly typeOf = (value: Static): Type => {
    if (typeof value === "number") return numberType(value);
    return isStaticObject(value)
      ? typeOf({ kind: "object", shape: this.shapeOf(value), only: value })
      : knownType(value);
  };

  cellOf(name: string): Cell {
    if (!this.cells.has(name)) {
      const isInteger = this.statics.reservation(this.module.variables.get(name)!.init)?.kind === "integer";
      this.cells.set(
        name,
        new GrowingCell(this.inference, isInteger ? INT32 : this.typeOf(this.statics.initial(name))),
      );
    }
    return this.cells.get(name)!;
  }

  /** A routine that takes words from C. */
  entry(name: string, node: ES.Node, parameterCount: number, lower: Copy["lower"]): Copy {
    const parameters = Array.from({ length: parameterCount }, () => new GrowingCell(this.inference, INT32));
    const copy = new Copy(this.inference, name, node, parameters, lower, undefined, false);
    this.copies.set(`entry ${name}`, copy);
    this.inference.stale.add(copy);
    return copy;
  }

  callRoutine(from: Lowering, callee: StaticFunction, given: readonly Value[]): Value {
    const { node, id, name = "a function" } = callee;
    const component = directiveOf(node, "component");
    const args = node.params.some(({ type }) => type === "RestElement")
      ? given
      : node.params.map((_, index) => given[index] ?? UNDEFINED);
    const declared = declaredTypes(node);
    const key = `${id}(${args.map(({ type }, index) => signatureOf(declared[index] ?? type)).join()})`;
    const copy =
      this.copies.get(key) ??
      new Copy(
        this.inference,
        name,
        node,
        args.map((_, index) => new GrowingCell(this.inference, declared[index])),
        (code, values) => code.body(node, values),
        component ?? (isLibrary(node) ? undefined : from.owner),
        component !== undefined || from.isInComponent,
      );
    this.copies.set(key, copy);
    if (component === undefined && copy.owner !== from.owner) copy.owner = undefined;
    if (copy.isLowering && !isLibrary(node)) throw new Untypable("it calls itself");
    const types = args.map(({ type }, index) => copy.parameters[index]!.admit(type));
    if (copy.isStale && !copy.isLowering) this.lower(copy);
    const problem = copy.problem.read();
    if (problem && component === undefined) throw problem;
    if (problem) {
      if (!this.problems.has(Number(component))) this.problems.set(Number(component), problem);
      return UNDEFINED;
    }
    const operands = args.flatMap(
      (value, index) => from.convert(isLibrary(node) ? value : kept(from, value), types[index]!).parts,
    );
    const result = fresh(copy.result.read());
    from.emit({ kind: "call", to: result.parts, callee: copy.routine, args: operands });
    for (const site of copy.sites) from.sites.add(site);
    from.mayThrow ||= copy.mayThrow.read();
    from.makesText ||= result.type.body?.kind === "text";
    if (isNever(result.type)) throw DEAD_END;
    return result;
  }

  /** Lowers what is stale until the types have settled. The layout and the boundary keep what unsettled ones needed. */
  settle(): void {
    const { stale } = this.inference;
    for (const copy of stale) {
      stale.delete(copy);
      if (copy.isStale) this.lower(copy);
    }
  }

  /** Leaves each entry's routine, the layout and the boundary as the settled types have them. */
  write(entries: readonly Copy[]): void {
    do {
      this.settle();
      this.startPass();
      for (const copy of this.copies.values()) copy.isStale = true;
      for (const entry of entries) this.lower(entry);
    } while (this.inference.stale.size > 0);
    const problem = entries.map((entry) => entry.problem.peek()).find(Boolean);
    if (problem && this.problems.size === 0) throw problem;
  }

  private startPass(): void {
    this.boundary = new Boundary();
    this.layout = new Layout(
      (object) => this.shapeOf(object),
      (object) => this.boundary.handleOf(object),
    );
  }

  private shapeOf(object: StaticObject): Shape {
    if (!this.shapes.has(object)) this.shapes.set(object, new MergingShape(object, this.inference, this.typeOf));
    return this.shapes.get(object)!;
  }

  private lower(copy: Copy): void {
    const { inference, layout } = this;
    const [{ reader }, { owner }] = [inference, layout];
    Object.assign(copy, { isStale: false, isLowering: true });
    inference.reader = copy;
    const code = new Lowering(this, RULES, copy.frame, copy.node, copy.isInComponent);
    layout.owner = code.owner = code.block.owner = copy.owner;
    const start = code.block;
    const args = copy.parameters.map((cell) => fresh(cell.read()));
    const problem = unlessUntypable(() =>
      code.follow(() => {
        const mark = markText(code);
        const result = endFunction(code, mark, copy.lower(code, args));
        code.leave({ kind: "return", values: code.convert(result, copy.result.admit(result.type)).parts });
      }),
    );
    copy.routine = {
      name: copy.name,
      parameters: args.flatMap(({ parts }) => parts),
      results: widthsOf(copy.result.peek()),
      start,
    };
    copy.sites = code.sites;
    copy.mayThrow.revise(copy.mayThrow.peek() || code.mayThrow);
    copy.problem.revise(copy.problem.peek() ?? problem ?? undefined);
    copy.isLowering = false;
    inference.reader = reader;
    layout.owner = owner;
  }
}
