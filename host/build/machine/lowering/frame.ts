import type { Node } from "estree";
import type { Type, Untypable } from "../typing/types.ts";

/** A local variable, which is its own identity. */
export interface Local {
  readonly name: string;
}

/** One function's variables. It outlasts each pass over the function, so that its loops need not settle again. */
export class Frame {
  /** The frame that a closure was made in. */
  outer: Frame | undefined;
  readonly locals = new Map<string, Local>();
  /** For each loop, what the variables that it changes hold at its top, or why that has no type. */
  readonly loops = new Map<Node, Map<Local, Type | Untypable>>();
  private readonly inlined = new Map<Node, Map<Node, Frame>>();

  declare(name: string): Local {
    if (!this.locals.has(name)) this.locals.set(name, { name });
    return this.locals.get(name)!;
  }

  find(name: string): Local | undefined {
    return this.locals.get(name) ?? this.outer?.find(name);
  }

  /** The frame of a function that is written out at a call. */
  frameFor(call: Node, callee: Node): Frame {
    const frames = this.inlined.get(call) ?? new Map<Node, Frame>();
    this.inlined.set(call, frames);
    if (!frames.has(callee)) frames.set(callee, new Frame());
    return frames.get(callee)!;
  }
}
