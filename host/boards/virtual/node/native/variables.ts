// Espruino's `JsVar` pointers, as machine code sees them. The pointer 0 is `undefined`.
import { Crash, hex } from "./memory.ts";

/** A variable or a field, as opposed to its value. */
export class Name {
  constructor(readonly read: () => unknown) {}
}

/** Nothing is mapped here, so machine code cannot look inside a variable. */
const FIRST_POINTER = 0x5000_0000;
const LAST_POINTER = 0x7fff_fff0;

export class Variables {
  /** How many locks are held, on all variables together. */
  locks = 0;

  private readonly held = new Map<number, { readonly value: unknown; locks: number }>();
  private readonly pointers = new Map<unknown, number>();
  private next = FIRST_POINTER;

  /** Returns a pointer with one more lock. An object has the same one for as long as it is locked. */
  lock(value: unknown): number {
    if (value === undefined) return 0;
    let pointer = this.pointers.get(value);
    if (pointer === undefined) {
      // A pointer is not soon used again, so that one which is used after its last unlock is noticed.
      do pointer = this.next = this.next < LAST_POINTER ? this.next + 4 : FIRST_POINTER;
      while (this.held.has(pointer));
      this.held.set(pointer, { value, locks: 0 });
      if (Object(value) === value) this.pointers.set(value, pointer);
    }
    return this.lockAgain(pointer);
  }

  lockAgain(pointer: number): number {
    if (pointer) {
      this.find(pointer).locks++;
      this.locks++;
    }
    return pointer;
  }

  unlock(pointer: number): undefined {
    if (!pointer) return;
    const variable = this.find(pointer);
    this.locks--;
    if (--variable.locks > 0) return;
    this.held.delete(pointer);
    this.pointers.delete(variable.value);
  }

  nameOrValue(pointer: number): unknown {
    return pointer ? this.find(pointer).value : undefined;
  }

  value(pointer: number): unknown {
    const value = this.nameOrValue(pointer);
    if (value instanceof Name) throw new Crash("it gave Espruino a name where a value belongs");
    return value;
  }

  private find(pointer: number): { readonly value: unknown; locks: number } {
    const variable = this.held.get(pointer);
    if (!variable) throw new Crash(`it gave Espruino ${hex(pointer)}, which is not a locked variable`);
    return variable;
  }
}

/** As `jsvGetFloat`, to which `null` and objects are NaN. */
export function floatOf(value: unknown): number {
  return ["number", "boolean", "string"].includes(typeof value) || Array.isArray(value) ? Number(value) : NaN;
}

export const integerOf = (value: unknown): number => floatOf(value) | 0;

const double = new Float64Array(1);
const halves = new Uint32Array(double.buffer);

export function wordsOf(value: number): [number, number] {
  double[0] = value;
  return [halves[0]!, halves[1]!];
}

export function doubleOf(low: number, high: number): number {
  halves.set([low, high]);
  return double[0]!;
}
