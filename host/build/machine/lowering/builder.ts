// Writes a routine's blocks along every path through its source, and knows on each what the local variables hold.
import { variable, type Block, type Comparison, type Conversion, type Element, type Exit } from "../ir.ts";
import type { Instruction, Operand, Variable, WordOperator } from "../ir.ts";
import { join, NEVER, Untypable, widthsOf, type Type } from "../typing/types.ts";
import type { Local } from "./frame.ts";
import { FALSE, TRUE, UNDEFINED, type Value } from "./values.ts";

/** Thrown where a path ends, and caught where the next begins. */
export const DEAD_END = new Error("nothing follows on this path");

/** A variable whose paths give it no common type is at fault only if it is read. */
export type Locals = Map<Local, Value | Untypable>;

export interface Arrival {
  readonly block: Block;
  readonly locals: Locals;
  readonly value: Value;
}

/** Where several paths meet. */
export type Junction = Arrival[];

export abstract class Builder {
  handler: Block | undefined;
  owner: string | undefined;
  block: Block = this.newBlock();
  locals: Locals = new Map();
  /** In the order of their arrival, so that those of a discarded pass over a loop can be taken back. */
  private readonly visited: Junction[] = [];

  /** The same value, held as the other type holds it. */
  abstract convert(value: Value, type: Type): Value;

  newBlock(): Block {
    return { instructions: [], exit: { kind: "unreachable" }, handler: this.handler, owner: this.owner };
  }

  emit(instruction: Instruction): void {
    this.block.instructions.push(instruction);
  }

  binary(operator: WordOperator, left: Operand, right: Operand): Variable {
    const to = variable(left.width);
    this.emit({ kind: "binary", to, operator, left, right });
    return to;
  }

  unary(operator: Conversion, operand: Operand): Variable {
    const to = variable(/^(?:to|low|high)/.test(operator) ? "word" : "double");
    this.emit({ kind: "unary", to, operator, operand });
    return to;
  }

  pair(low: Operand, high: Operand): Variable {
    const to = variable("double");
    this.emit({ kind: "pair", to, low, high });
    return to;
  }

  load(element: Element, base: Operand, offset = 0): Variable {
    const to = variable(element === "double" ? "double" : "word");
    this.emit({ kind: "load", to, element, base, offset });
    return to;
  }

  store(element: Element, base: Operand, offset: number, value: Operand): void {
    this.emit({ kind: "store", element, base, offset, value });
  }

  /** Ends this path. */
  leave(exit: Exit): never {
    this.block.exit = exit;
    throw DEAD_END;
  }

  /** Follows a path until it ends. */
  follow(lower: () => void): void {
    try {
      lower();
    } catch (thrown) {
      if (thrown !== DEAD_END) throw thrown;
    }
  }

  /** Follows a path, which unless it ends sooner brings its value to a junction. */
  followTo(junction: Junction, path: () => Value | undefined): void {
    this.follow(() => this.reach(junction, path()));
  }

  /** Takes this path to a junction, and ends it. */
  arrive(junction: Junction, value = UNDEFINED): never {
    this.reach(junction, value);
    throw DEAD_END;
  }

  /** The same where nothing follows in any case, as a throw is slow. */
  reach(junction: Junction, value = UNDEFINED): void {
    junction.push({ block: this.block, locals: this.locals, value });
    this.visited.push(junction);
  }

  /** Gives a function that takes back every arrival from now on. */
  checkpoint(): () => void {
    const { length } = this.visited;
    return () => {
      for (const junction of this.visited.splice(length)) junction.pop();
    };
  }

  /** Goes on from where a path was left. */
  resume({ block, locals }: Pick<Arrival, "block" | "locals">): void {
    this.block = this.newBlock();
    block.exit = { kind: "jump", to: this.block };
    this.locals = new Map(locals);
  }

  /** Ends the block with an exit that leads to each of the paths, and follows them. */
  fork(exitTo: (starts: Block[]) => Exit, paths: readonly (() => void)[]): void {
    const { locals } = this;
    const starts = paths.map(() => this.newBlock());
    this.block.exit = exitTo(starts);
    for (const [index, path] of paths.entries()) {
      this.block = starts[index]!;
      this.locals = new Map(locals);
      this.follow(path);
    }
  }

  /** The same, and goes on from where they meet again. */
  split(exitTo: (starts: Block[]) => Exit, paths: readonly (() => Value)[]): Value {
    const after: Junction = [];
    this.fork(
      exitTo,
      paths.map((path) => () => this.reach(after, path())),
    );
    return this.meet(after);
  }

  choose(comparison: Comparison, left: Operand, right: Operand, onYes: () => Value, onNo: () => Value): Value {
    return this.split(branchOn(comparison, left, right), [onYes, onNo]);
  }

  compare(comparison: Comparison, left: Operand, right: Operand): Value {
    return this.choose(
      comparison,
      left,
      right,
      () => TRUE,
      () => FALSE,
    );
  }

  /** Goes on from a junction, with the value that was brought there. */
  meet(junction: Junction): Value {
    const [first, ...others] = junction;
    if (!first) throw DEAD_END;
    if (others.length === 0) {
      this.resume(first);
      return first.value;
    }
    const locals: Locals = new Map();
    const merged: [to: Value, from: Value[]][] = [];
    const merge = (values: Value[]): Value => {
      const common = commonOrigin(values);
      if (common) return common;
      const type = values.reduce((all, value) => join(all, value.type), NEVER);
      const to = { ...fresh(type), isBorrowed: values.some(({ isBorrowed }) => isBorrowed) };
      merged.push([to, values]);
      return to;
    };
    const value = merge(junction.map((arrival) => arrival.value));
    for (const local of first.locals.keys()) {
      const values = junction.map((arrival) => arrival.locals.get(local));
      if (values.includes(undefined)) continue;
      locals.set(
        local,
        values.find((each) => each instanceof Untypable) ?? unlessUntypable(() => merge(values as Value[])),
      );
    }
    const to = this.newBlock();
    for (const [index, arrival] of junction.entries()) {
      this.resume({ block: arrival.block, locals: new Map() });
      this.assignAll(merged.map(([target, values]) => [target, values[index]!]));
      this.block.exit = { kind: "jump", to };
    }
    this.block = to;
    this.locals = locals;
    return value;
  }

  /** Moves each value into the variables of its target, all at once. */
  assignAll(moves: readonly (readonly [to: Value, from: Value])[]): void {
    const targets = moves.flatMap(([to]) => to.parts as Variable[]);
    const sources = moves.flatMap(([to, from]) => this.convert(from, to.type).parts);
    const saved = sources.map((from, index) => {
      if (from === targets[index] || !targets.includes(from as Variable)) return from;
      const to = variable(from.width);
      this.emit({ kind: "move", to, from });
      return to;
    });
    for (const [index, to] of targets.entries()) this.emit({ kind: "move", to, from: saved[index]! });
  }
}

export function branchOn(comparison: Comparison, left: Operand, right: Operand): (starts: Block[]) => Exit {
  return ([yes, no]) => ({ kind: "branch", comparison, left, right, yes: yes!, no: no! });
}

/** A value of new variables. */
export function fresh(type: Type): Value & { readonly parts: Variable[] } {
  return { type, parts: widthsOf(type).map(variable) };
}

export function unlessUntypable<Result>(work: () => Result): Result | Untypable {
  try {
    return work();
  } catch (thrown) {
    if (thrown instanceof Untypable) return thrown;
    throw thrown;
  }
}

export function descendsFrom(value: Value | undefined, ancestor: Value): boolean {
  return value !== undefined && (value === ancestor || descendsFrom(value.origin, ancestor));
}

function commonOrigin(values: readonly Value[]): Value | undefined {
  let common = values[0];
  while (common && !values.every((value) => descendsFrom(value, common!))) common = common.origin;
  return common;
}
