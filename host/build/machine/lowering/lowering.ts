// What every rule of the lowering is given: the routine that is being written, and the program that it is part of.
import type * as ES from "estree";
import type * as Library from "../../../../board/machine/index.ts";
import { isGenerated, isOwn } from "../../language/modules.ts";
import type { AnyFunction } from "../../language/tree.ts";
import type { Boundary } from "../boundary/boundary.ts";
import type { Layout } from "../layout.ts";
import type { Module } from "../module.ts";
import type { Static, StaticFunction, Statics } from "../typing/statics.ts";
import { Untypable, type Cell, type Type } from "../typing/types.ts";
import { Builder, type Junction } from "./builder.ts";
import type { Frame, Local } from "./frame.ts";
import type { Value } from "./values.ts";

export type LibraryName = keyof typeof Library;

/** The whole program, as one routine sees it. */
export interface Unit {
  readonly module: Module;
  readonly statics: Statics;
  readonly layout: Layout;
  readonly boundary: Boundary;
  /** The top-level variable that holds something of board/machine. */
  libraryVariable(name: string): string | undefined;
  typeOf(value: Static): Type;
  /** For a top-level variable that changes. */
  cellOf(name: string): Cell;
  /** Calls the copy of a function that suits these arguments. */
  callRoutine(from: Lowering, callee: StaticFunction, args: readonly Value[]): Value;
}

export interface Rules {
  readonly expression: (code: Lowering, node: ES.Node) => Value;
  readonly statement: (code: Lowering, node: ES.Node) => void;
  readonly body: (code: Lowering, node: AnyFunction, args: readonly Value[]) => Value;
  readonly call: (code: Lowering, callee: Value, args: readonly Value[]) => Value;
  readonly convert: (code: Lowering, value: Value, type: Type) => Value;
}

/** Where `break` and `continue` lead. */
export interface Jumps {
  readonly labels: readonly string[];
  /** A labelled block takes no `break` without its label. */
  readonly isLabelOnly?: boolean;
  readonly exit: Junction;
  readonly next?: Junction;
}

export class Lowering extends Builder {
  /** The innermost syntax that is being lowered, and the innermost that is not the library's. */
  node: ES.Node;
  site: ES.Node;
  returns: Junction = [];
  jumps: Jumps[] = [];
  /** Where an optional chain goes when it meets nothing. */
  chainEnd: Junction | undefined;
  /** The latest expression whose value nothing uses. */
  discarded: ES.Node | undefined;
  /** The functions that are being written out in this one. */
  readonly inlining: ES.Node[] = [];
  /** These three tell what has been lowered since they were last reset. */
  assigned = new Set<Local>();
  mayThrow = false;
  makesText = false;
  /** The statements of script that it may run, itself or through what it calls. */
  /** A negative one is the handle of a function that catches for itself. */
  readonly sites = new Set<number>();

  constructor(
    readonly unit: Unit,
    private readonly rules: Rules,
    public frame: Frame,
    node: ES.Node,
    /** Whether it is a handler, or is called by one. */
    readonly isInComponent: boolean,
  ) {
    super();
    this.node = this.site = node;
  }

  readonly expression = (node: ES.Node): Value => this.at(node, () => this.rules.expression(this, node));

  readonly statement = (node: ES.Node): void => this.at(node, () => this.rules.statement(this, node));

  /** A function's body in the present frame, up to where its returns meet. */
  body(node: AnyFunction, args: readonly Value[]): Value {
    return this.at(node, () => this.rules.body(this, node, args));
  }

  call(callee: Value, args: readonly Value[]): Value {
    return this.rules.call(this, callee, args);
  }

  convert(value: Value, type: Type): Value {
    return value.type === type ? value : this.rules.convert(this, value, type);
  }

  static(value: Static): Value {
    return { type: this.unit.typeOf(value), parts: [] };
  }

  /** Calls a function of board/machine. */
  library(name: LibraryName, ...args: Value[]): Value {
    return this.call(this.static(this.unit.statics.initial(this.unit.libraryVariable(name)!)), args);
  }

  get isInLibrary(): boolean {
    return isLibrary(this.node);
  }

  /** Whether it is the part of the library that works on addresses, and that text is made by. */
  get isOnMemory(): boolean {
    return /[\\/]board[\\/]machine[\\/]memory[\\/]/.test(this.node.loc?.source ?? "");
  }

  /** Whether this package wrote the present code, so that its indexes are in range and its objects are there. */
  get isTrusted(): boolean {
    return isOwn(this.node) || (isGenerated(this.node) && !this.isInComponent);
  }

  /** Gives the place in the source to whatever turns out to be untypable. */
  at<Result>(node: ES.Node, lower: () => Result): Result {
    const { node: outer, site } = this;
    this.node = node;
    if (!isLibrary(node)) this.site = node;
    try {
      return lower();
    } catch (thrown) {
      if (thrown instanceof Untypable && !isLibrary(node) && (!thrown.node || !isWritten(thrown.node)))
        thrown.node = node;
      throw thrown;
    } finally {
      this.node = outer;
      this.site = site;
    }
  }
}

export const isLibrary = ({ loc }: ES.Node): boolean => /[\\/]board[\\/]machine[\\/]/.test(loc?.source ?? "");

/** Whether somebody wrote it in a file. */
const isWritten = (node: ES.Node): boolean => !isGenerated(node);
