// Text is made in one scratch buffer, which each function and each round of a loop leaves as it found it.
import type { Lowering } from "./lowering.ts";
import { load, variableSlot } from "./memory.ts";
import type { Value } from "./values.ts";

/** Where the buffer's free room begins. It costs nothing unless it is used. */
export function markText(code: Lowering): Value {
  return load(code, variableSlot(code, code.unit.libraryVariable("scratchTop")!));
}

export function releaseText(code: Lowering, mark: Value): void {
  if (!code.isOnMemory) code.library("releaseText", mark);
}

/** Frees all that a function has made but its result. */
export function endFunction(code: Lowering, mark: Value, result: Value): Value {
  if (!code.makesText || code.isOnMemory) return result;
  const { type } = result;
  if (type.body?.kind === "text")
    return type.knowns.length > 0 ? result : { ...code.library("keepText", result, mark), type };
  if (type.body?.kind !== "record") releaseText(code, mark);
  return result;
}
