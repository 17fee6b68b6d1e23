import { isOwn } from "../../language/modules.ts";
import { reflect, type AnyFunction } from "./reflection.ts";

const PLAIN: readonly unknown[] = [Object.prototype, Array.prototype];

/** Whether every function that can be reached from a value is this package's. */
export function hasOnlyOwnCode(root: unknown): boolean {
  const reached = new Set([root]);
  for (const value of reached) {
    if (typeof value === "function") {
      const reflection = reflect(value as AnyFunction);
      if (!reflection || !isOwn(reflection.syntax.node)) return false;
      for (const captured of reflection.capturedValues()) reached.add(captured);
    } else if (typeof value === "object" && value && !ArrayBuffer.isView(value)) {
      if (!PLAIN.includes(Object.getPrototypeOf(value))) return false;
      for (const member of Object.values(Object.getOwnPropertyDescriptors(value)))
        reached.add(member.value).add(Reflect.get(member, "get"));
    }
  }
  return true;
}
