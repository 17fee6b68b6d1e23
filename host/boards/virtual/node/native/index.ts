// What Espruino offers to machine code, for a context of Node's. It follows jsnative.c, jsparse.c and jsvar.c.
import { types } from "node:util";
import { runInContext, type Context } from "node:vm";
import { WATCHDOG_SECONDS } from "../../../../../board/platform.ts";
import { Core, type Service } from "./core.ts";
import { Crash } from "./memory.ts";
import { doubleOf, floatOf, integerOf, Name, Variables, wordsOf } from "./variables.ts";

export { Crash };

export interface NativeOptions {
  /** The cycles after which one call counts as stuck. By default, those for which an RP2040's watchdog waits. */
  readonly longestCall?: number | undefined;
  /** Called once. Script may catch the `Crash` that is thrown next, but no machine code runs again. */
  readonly crashed?: (crash: Crash) => void;
}

/** The order of the table at `process.env.EXPTR`. */
const EXPORTS = [
  ...["jsvLockAgainSafe", "jsvUnLock", "jsvSkipName", "jsvMathsOp", "jsvNewWithFlags", "jsvNewFromFloat"],
  ...["jsvNewFromInteger", "jsvNewFromString", "jsvNewFromBool", "jsvGetFloat", "jsvGetInteger", "jsvGetBool"],
  ...["jsvReplaceWith", "jspeFunctionCall", "jspGetNamedVariable", "jspGetNamedField", "jspGetVarNamedField"],
];

/** Espruino keeps a smaller buffer in a chain of blocks, which has no address. */
const SMALLEST_FLAT_BUFFER = 33;
const TYPE = "(?:int|bool|JsVar)";
const SIGNATURE = new RegExp(`^(void|double|${TYPE})\\((${TYPE}(?:,${TYPE}){0,3})?\\)$`);

/** Espruino's `set` also takes text, and drops what does not fit. */
const SET_FROM_TEXT = `(function (set) {
  Uint8Array.prototype.set = function (source, offset = 0) {
    if (typeof source !== "string") return set.call(this, source, offset);
    for (let index = 0; index < source.length; index++) this[offset + index] = source.charCodeAt(index);
  };
})(Uint8Array.prototype.set)`;

/** Making one adds `E.nativeCall`, `E.getAddressOf` and `process.env.EXPTR` to the context. */
export class Native {
  /** Why machine code has stopped for good, if it has. */
  crash: Crash | undefined;
  /** How often machine code has been entered. */
  entries = 0;
  /** How often it has called each function of the table. */
  readonly calls = new Map<string, number>();
  /** How often it has called each function of the context. */
  readonly callees = new Map<unknown, number>();

  private readonly core: Core;
  private readonly variables = new Variables();
  private readonly addresses = new Map<unknown, number>();
  private pending: { readonly thrown: unknown } | undefined;

  constructor(
    private readonly context: Context,
    private readonly options: NativeOptions = {},
  ) {
    this.core = new Core(options.longestCall ?? WATCHDOG_SECONDS * 125e6);
    const services = this.services();
    const table = Uint32Array.from(EXPORTS, (name) => this.core.addService(this.counted(name, services[name])));
    const { E = {}, process = {} } = context as { E?: object; process?: { env?: object } };
    process.env = Object.assign(process.env ?? {}, {
      EXPTR: this.place(new Uint8Array(table.buffer)),
    });
    Object.assign(E, { nativeCall: this.nativeCall.bind(this), getAddressOf: this.getAddressOf.bind(this) });
    Object.assign(context, { E, process });
    runInContext(SET_FROM_TEXT, context);
  }

  /** Those of machine code alone: Espruino's functions take none. */
  get cycles(): number {
    return this.core.cycles;
  }

  get deepestStack(): number {
    return this.core.deepestStack;
  }

  /** The locks that machine code holds. If they grow from call to call, it leaks. */
  get locks(): number {
    return this.variables.locks;
  }

  /** Puts code in flash, and returns its address. */
  place(code: Uint8Array): number {
    return this.core.map(code, false);
  }

  /** As `Core.claim`. */
  claim(address: number, size: number): void {
    this.core.claim(address, size);
  }

  clearCounts(): void {
    this.core.clearCounts();
    this.entries = 0;
    this.calls.clear();
    this.callees.clear();
  }

  cyclesIn(address: number, size: number): number {
    return this.core.cyclesIn(address, size);
  }

  /** Text is taken to be a file of Storage. */
  private getAddressOf(data: unknown, isFlat: unknown): number {
    if (!isFlat) throw new Error("Only flat addresses are imitated");
    if (ArrayBuffer.isView(data)) {
      const address = this.getAddressOf(data.buffer, true);
      return address && address + data.byteOffset;
    }
    if (!this.addresses.has(data)) {
      if (typeof data === "string") this.addresses.set(data, this.place(Buffer.from(data, "latin1")));
      else if (types.isArrayBuffer(data) && data.byteLength >= SMALLEST_FLAT_BUFFER) {
        this.addresses.set(data, this.core.map(new Uint8Array(data), true));
      }
    }
    return this.addresses.get(data) ?? 0;
  }

  private nativeCall(pointer: number, signature = "void()"): (...values: unknown[]) => unknown {
    const [, result, list] = SIGNATURE.exec(signature.replaceAll(" ", "")) ?? [];
    if (!result) throw new Error(`The signature ${signature} is wrong, or is not imitated`);
    const parameters = list?.split(",") ?? [];
    return (...values) => {
      if (this.crash) throw this.crash;
      let value: unknown;
      try {
        value = this.enter(pointer, result, parameters, values);
      } catch (error) {
        if (error instanceof Crash && !(this.crash as Crash | undefined)) {
          error.message = `machine code crashed: ${error.message}`;
          this.crash = error;
          this.options.crashed?.(error);
        }
        throw error;
      }
      const { pending } = this;
      this.pending = undefined;
      if (pending) throw pending.thrown;
      return value;
    };
  }

  private enter(pointer: number, result: string, parameters: readonly string[], values: readonly unknown[]): unknown {
    const { variables } = this;
    this.entries++;
    const words = parameters.map((type, index) => {
      const value = values[index];
      if (type === "JsVar") return variables.lock(value);
      return type === "int" ? integerOf(value) : Number(Boolean(value));
    });
    const [low, high] = this.core.call(pointer, words);
    const value = result === "JsVar" ? variables.value(low) : undefined;
    if (result === "JsVar") variables.unlock(low);
    parameters.forEach((type, index) => type === "JsVar" && variables.unlock(words[index]!));
    if (result === "int") return low | 0;
    if (result === "bool") return low !== 0;
    return result === "double" ? doubleOf(low, high) : value;
  }

  private counted(name: string, service: Service | undefined): Service {
    return (argument) => {
      if (!service) throw new Crash(`it called ${name}, which is not imitated`);
      this.calls.set(name, (this.calls.get(name) ?? 0) + 1);
      return service(argument);
    };
  }

  /** Runs script, whose exception then waits for the machine code to return. */
  private attempt(action: () => unknown): number {
    let value: unknown;
    try {
      value = action();
    } catch (thrown) {
      this.pending ??= { thrown };
    }
    if (this.crash) throw this.crash;
    return this.variables.lock(value);
  }

  private services(): Record<string, Service> {
    const { variables } = this;
    const { memory } = this.core;
    const globals = runInContext("globalThis", this.context) as Record<string, unknown>;

    const fail = (kind: string, message: string): never => {
      throw new (globals[kind] as ErrorConstructor)(message);
    };
    const field = (object: unknown, key: unknown, givesName: number): number => {
      const read = (): unknown => (object as Record<string, unknown> | undefined)?.[key as string];
      return givesName ? variables.lock(new Name(read)) : this.attempt(read);
    };

    return {
      jsvLockAgainSafe: (argument) => variables.lockAgain(argument(0)),
      jsvUnLock: (argument) => variables.unlock(argument(0)),
      jsvSkipName: (argument) => {
        const name = variables.nameOrValue(argument(0));
        return name instanceof Name ? this.attempt(name.read) : variables.lockAgain(argument(0));
      },
      jsvNewFromFloat: (argument) => variables.lock(doubleOf(argument(0), argument(1))),
      jsvNewFromInteger: (argument) => variables.lock(argument(0) | 0),
      jsvNewFromString: (argument) => variables.lock(memory.readText(argument(0))),
      jsvNewFromBool: (argument) => variables.lock(argument(0) !== 0),
      jsvGetFloat: (argument) => wordsOf(floatOf(variables.value(argument(0)))),
      jsvGetInteger: (argument) => integerOf(variables.value(argument(0))),
      jsvGetBool: (argument) => Number(Boolean(variables.value(argument(0)))),
      jspeFunctionCall: (argument) => {
        if (argument(3)) throw new Crash("it told Espruino to parse a call's arguments");
        if (this.pending) return 0;
        const [callee, self] = [variables.value(argument(0)), variables.value(argument(2))];
        const values: unknown[] = [];
        while (values.length < argument(4)) {
          values.push(variables.value(memory.readUint32(argument(5) + 4 * values.length)));
        }
        this.callees.set(callee, (this.callees.get(callee) ?? 0) + 1);
        return this.attempt(() =>
          typeof callee === "function" ? Reflect.apply(callee, self, values) : fail("Error", "Expecting function"),
        );
      },
      jspGetNamedVariable: (argument) => {
        if (this.pending) return 0;
        const name = memory.readText(argument(0));
        const read = (): unknown =>
          name in globals ? globals[name] : fail("ReferenceError", `"${name}" is not defined`);
        return variables.lock(new Name(read));
      },
      jspGetNamedField: (argument) => field(variables.value(argument(0)), memory.readText(argument(1)), argument(2)),
      jspGetVarNamedField: (argument) => field(variables.value(argument(0)), variables.value(argument(1)), argument(2)),
    };
  }
}
