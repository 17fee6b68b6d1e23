// What the intermediate form means, written as plainly as possible.

import type {
  Block,
  Data,
  Element,
  Instruction,
  Operand,
  Program,
  Routine,
  Variable,
} from "../../host/build/machine/ir.ts";

/** A word, or the low and high words of a double. */
export type Value = number[];

const words = new Int32Array(2);
const doubles = new Float64Array(words.buffer);
const floats = new Float32Array(words.buffer);

export function numberOf(value: Value) {
  if (value.length === 1) return value[0];
  words.set(value);
  return doubles[0];
}

export function bitsOf(value: number): Value {
  doubles[0] = value;
  return Number.isNaN(value) ? [0, 0x7ff80000] : [words[0], words[1]];
}

export const OPERATORS = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
  "<<": (a, b) => a << b,
  ">>": (a, b) => a >> b,
  ">>>": (a, b) => a >>> b,
};

export const COMPARISONS = {
  "===": (a, b) => a === b,
  "!==": (a, b) => a !== b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  below: (a, b) => a >>> 0 < b >>> 0,
};

const onDouble = (operation: (value: number) => number) => (value: Value) => bitsOf(operation(numberOf(value)));

export const CONVERSIONS = {
  negate: onDouble((value) => -value),
  abs: onDouble(Math.abs),
  floor: onDouble(Math.floor),
  ceil: onDouble(Math.ceil),
  trunc: onDouble(Math.trunc),
  sqrt: onDouble(Math.sqrt),
  fromInt32: ([value]: Value) => bitsOf(value),
  fromUint32: ([value]: Value) => bitsOf(value >>> 0),
  fromFloat32: (value: Value) => (words.set(value), bitsOf(floats[0])),
  toInt32: (value: Value) => [numberOf(value) | 0],
  toFloat32: (value: Value) => [Number.isNaN((floats[0] = numberOf(value))) ? 0x7fc00000 : words[0]],
  low: ([low]: Value) => [low],
  high: ([, high]: Value) => [high],
};

const ACCESSORS = { int8: "Int8", uint8: "Uint8", int16: "Int16", uint16: "Uint16", word: "Int32", double: "Int32" };
const [THROW, ABANDON] = [Symbol("throw"), Symbol("abandon")];

export class Interpreter {
  onCallOut: (args: number[]) => number[] = () => [];
  readonly memory = new DataView(new ArrayBuffer(1 << 16));
  private readonly places = new Map<Data, number>();
  private end = 16;

  constructor(private readonly program: Program) {}

  placeOf(data: Data): number {
    if (this.places.has(data)) return this.places.get(data)!;
    const place = this.end;
    this.places.set(data, place);
    this.end += (data.size + 3) & ~3;
    new Uint8Array(this.memory.buffer).set(data.initial ?? [], place);
    for (const { at, to } of data.pointers ?? []) this.store("word", place + at, [this.placeOf(to.of) + to.offset]);
    return place;
  }

  call(entry: Routine, ...args: number[]): number {
    try {
      return (
        this.run(
          entry,
          args.map((arg) => [arg]),
        )[0]?.[0] ?? 0
      );
    } catch (signal) {
      if (typeof signal !== "symbol") throw signal;
      if (signal === THROW && entry !== this.program.uncaught) this.call(this.program.uncaught);
      return 0;
    }
  }

  private store(element: Element, address: number, value: Value) {
    value.forEach((word, half) => this.memory[`set${ACCESSORS[element]}`](address + 4 * half, word, true));
  }

  private run(routine: Routine, args: Value[]): Value[] {
    const values = new Map<Variable, Value>(routine.parameters.map((parameter, index) => [parameter, args[index]]));
    const read = (operand: Operand): Value => {
      if (operand.kind === "variable") return values.get(operand)!;
      if (operand.kind === "double") return [operand.low, operand.high];
      return [operand.kind === "word" ? operand.value : this.placeOf(operand.of) + operand.offset];
    };
    for (let block: Block = routine.start; ;) {
      try {
        for (const instruction of block.instructions) {
          const results = this.execute(instruction, read);
          if ("to" in instruction) [instruction.to].flat().forEach((to, index) => values.set(to, results[index]));
        }
        const { exit } = block;
        if (exit.kind === "return") return exit.values.map(read);
        if (exit.kind === "jump") block = exit.to;
        else if (exit.kind === "switch") block = exit.cases.get(read(exit.on)[0])!;
        else if (exit.kind === "branch") {
          block = COMPARISONS[exit.comparison](numberOf(read(exit.left)), numberOf(read(exit.right)))
            ? exit.yes
            : exit.no;
        } else throw { throw: THROW, abandon: ABANDON, unreachable: new Error("it was reached") }[exit.kind];
      } catch (signal) {
        if (signal !== THROW || !block.handler) throw signal;
        block = block.handler;
      }
    }
  }

  private execute(instruction: Instruction, read: (operand: Operand) => Value): Value[] {
    switch (instruction.kind) {
      case "move":
        return [read(instruction.from)];
      case "pair":
        return [[...read(instruction.low), ...read(instruction.high)]];
      case "unary":
        return [CONVERSIONS[instruction.operator](read(instruction.operand))];
      case "binary": {
        const { operator, to } = instruction;
        const [left, right] = [numberOf(read(instruction.left)), numberOf(read(instruction.right))];
        if (to.width === "double") return [bitsOf(OPERATORS[operator](left, right))];
        return [[operator === "*" ? Math.imul(left, right) : OPERATORS[operator](left, right) | 0]];
      }
      case "load": {
        const { element, base, offset } = instruction;
        const at = (half: number) => this.memory[`get${ACCESSORS[element]}`](read(base)[0] + offset + 4 * half, true);
        return [element === "double" ? [at(0), at(1)] : [at(0)]];
      }
      case "store":
        this.store(instruction.element, read(instruction.base)[0] + instruction.offset, read(instruction.value));
        return [];
      case "call":
        return this.run(instruction.callee, instruction.args.map(read));
      case "callOut": {
        const args: number[] = [];
        for (const value of instruction.args.map(read))
          args.push(...(value.length > 1 && args.length % 2 ? [0] : []), ...value);
        const result = this.onCallOut(args);
        return [instruction.to[0]?.width === "double" ? result : [result[0]]];
      }
    }
  }
}
