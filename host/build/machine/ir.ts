// The typed intermediate form: routines of simple instructions on 32-bit words and IEEE doubles, and the data that
// they use. Nothing of JavaScript is left in it.

export type Width = "word" | "double";

/** A virtual register of one routine. It is its own identity, and may be assigned in several places. */
export interface Variable {
  readonly kind: "variable";
  readonly width: Width;
}

/** A signed 32-bit integer. */
export interface WordConstant {
  readonly kind: "word";
  readonly width: "word";
  readonly value: number;
}

/** Given by its bits, as signed integers, because some NaNs stand for values that are not numbers. */
export interface DoubleConstant {
  readonly kind: "double";
  readonly width: "double";
  readonly low: number;
  readonly high: number;
}

export interface Address {
  readonly kind: "address";
  readonly width: "word";
  readonly of: Data;
  readonly offset: number;
}

export type Operand = Variable | WordConstant | DoubleConstant | Address;

/** Memory that is aligned to a word. The back end chooses its place, and leaves out what no instruction reaches. */
export interface Data {
  readonly name: string;
  size: number;
  /** It is never written, and so lies beside the code. Anything else is in the program's one block of RAM. */
  readonly isConstant?: boolean;
  /** It starts at a multiple of 8 in the block, so that script can have a view of doubles on it. */
  isViewed?: boolean;
  /** Its first bytes as the program starts. The rest are zero. */
  initial?: Uint8Array;
  /** The words that start as addresses. Constant data has none. */
  pointers?: { readonly at: number; readonly to: Address }[];
  /** The component that its bytes count for. */
  owner?: string | undefined;
}

/** How a value lies in memory. All but a double are loaded as words. Doubles too are aligned only to a word. */
export type Element = "int8" | "uint8" | "int16" | "uint16" | "word" | "double";

/** They wrap. A shift's count is from 0 to 31, and a division is of a word that is not negative by a positive one. */
export type WordOperator = "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<<" | ">>" | ">>>";

/** As in JavaScript, to the bit. A result that is NaN is always 0x7ff80000 00000000, whatever the operands were. */
export type DoubleOperator = "+" | "-" | "*" | "/" | "%";

/**
 * From a double to a double: `negate`, `abs`, `floor`, `ceil`, `trunc` and `sqrt`, with NaNs as for the operators.
 * From a word to a double: `fromInt32`, `fromUint32`, and `fromFloat32` of a float's bits.
 * From a double to a word: `toInt32`, which is `| 0`; `toFloat32`, for a float's bits; and its `low` and `high` halves.
 */
export type Conversion =
  | "negate"
  | "abs"
  | "floor"
  | "ceil"
  | "trunc"
  | "sqrt"
  | "fromInt32"
  | "fromUint32"
  | "fromFloat32"
  | "toInt32"
  | "toFloat32"
  | "low"
  | "high";

export type Instruction =
  | { readonly kind: "move"; readonly to: Variable; readonly from: Operand }
  /** Both operands have the width of the result. */
  | {
      readonly kind: "binary";
      readonly to: Variable;
      readonly operator: WordOperator | DoubleOperator;
      readonly left: Operand;
      readonly right: Operand;
    }
  | { readonly kind: "unary"; readonly to: Variable; readonly operator: Conversion; readonly operand: Operand }
  /** Makes a double of its halves. */
  | { readonly kind: "pair"; readonly to: Variable; readonly low: Operand; readonly high: Operand }
  | {
      readonly kind: "load";
      readonly to: Variable;
      readonly element: Element;
      readonly base: Operand;
      readonly offset: number;
    }
  | {
      readonly kind: "store";
      readonly value: Operand;
      readonly element: Element;
      readonly base: Operand;
      readonly offset: number;
    }
  /** `to` has a variable for each of the callee's results. */
  | {
      readonly kind: "call";
      readonly to: readonly Variable[];
      readonly callee: Routine;
      readonly args: readonly Operand[];
    }
  /**
   * Calls a C function at an address, with up to eight words of arguments, and doubles in core registers. It may
   * enter this program again, and so change any of its data.
   */
  | {
      readonly kind: "callOut";
      readonly to: readonly Variable[];
      readonly target: Operand;
      readonly args: readonly Operand[];
    };

/** Words compare as signed, but for `below`. Of doubles, only `!==` holds for a NaN. */
export type Comparison = "===" | "!==" | "<" | "<=" | ">" | ">=" | "below";

export type Exit =
  | { readonly kind: "jump"; readonly to: Block }
  | {
      readonly kind: "branch";
      readonly comparison: Comparison;
      readonly left: Operand;
      readonly right: Operand;
      readonly yes: Block;
      readonly no: Block;
    }
  /** The word is always one of the keys, which are small and not negative. */
  | { readonly kind: "switch"; readonly on: Operand; readonly cases: ReadonlyMap<number, Block> }
  | { readonly kind: "return"; readonly values: readonly Operand[] }
  /** Goes to the innermost handler, in this routine or a caller, but never out past an entry. */
  | { readonly kind: "throw" }
  /** Returns 0 from the latest entry at once, past every handler. */
  | { readonly kind: "abandon" }
  /** It is never reached, as after a call that always throws. */
  | { readonly kind: "unreachable" };

export interface Block {
  instructions: Instruction[];
  exit: Exit;
  /** Where a throw from this block, or from what it calls, goes. It reads no variable that those blocks assign. */
  handler?: Block | undefined;
  /** The component that its bytes and cycles count for. */
  owner?: string | undefined;
}

/** No routine calls itself, directly or not, except by way of a `callOut` and an entry. */
export interface Routine {
  readonly name: string;
  readonly parameters: readonly Variable[];
  readonly results: readonly Width[];
  /** Its blocks are those that this one leads to. */
  start: Block;
}

export interface Program {
  /**
   * What C can call. Each takes up to three words, and always as a fourth argument the address of the block of RAM,
   * which the routine does not see. It gives one word, which is 0 if the routine has no result.
   */
  readonly entries: readonly Routine[];
  /** The entry that is called first. The block is all zeros then, and is given its initial values before it runs. */
  readonly setup: Routine;
  /** Runs when a throw finds no handler, after which the entry gives 0. */
  readonly uncaught: Routine;
  /** Data that must have a place even if no instruction uses it, and that others read and write between calls. */
  readonly shared: readonly Data[];
}

/** What a back end makes of a program. */
export interface MachineCode {
  /** It runs at any address that is aligned to a word. */
  readonly bytes: Uint8Array;
  /** The size of its block of RAM, which is aligned to a word. */
  readonly blockBytes: number;
  /** Where each entry is in the bytes, without the Thumb bit. */
  readonly entries: ReadonlyMap<Routine, number>;
  /** Where each piece of data that is not constant is in the block. */
  readonly places: ReadonlyMap<Data, number>;
  /** Covers the bytes in order, with the routine or data that each stretch came from. */
  readonly spans: readonly Span[];
  /** For each entry, the most stack that it takes itself, and the most that is in use at any `callOut`. */
  readonly stack: ReadonlyMap<Routine, { readonly deepest: number; readonly atCallOut: number }>;
}

export interface Span {
  readonly name: string;
  readonly owner?: string | undefined;
  readonly start: number;
  readonly size: number;
}

export const variable = (width: Width): Variable => ({ kind: "variable", width });

export const word = (value: number): WordConstant => ({ kind: "word", width: "word", value: value | 0 });

export const addressOf = (of: Data, offset = 0): Address => ({ kind: "address", width: "word", of, offset });

const NAN_HIGH = 0x7ff80000;

export function double(value: number): DoubleConstant {
  const [low, high] = Number.isNaN(value) ? [0, NAN_HIGH] : new Int32Array(Float64Array.of(value).buffer);
  return { kind: "double", width: "double", low: low!, high: high! };
}
