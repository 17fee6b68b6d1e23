// What TypeScript cannot say. The compiler puts an instruction or two in the place of each, so none has a body to run.
/* eslint-disable @typescript-eslint/no-unused-vars -- the parameters are for the compiler */

function compiled(): never {
  throw new Error("only machine code has this function");
}

export const peekByte = (address: number): number => compiled();
export const peekWord = (address: number): number => compiled();
export const pokeByte = (address: number, value: number): void => compiled();
export const pokeWord = (address: number, value: number): void => compiled();

/** Compares words as unsigned, so that a negative one is below nothing that is not. */
export const isBelow = (left: number, right: number): boolean => compiled();

/** A text is one word, as memory/text.ts packs it. */
export const wordOfText = (text: string | undefined): number => compiled();
export const textOfWord = (packed: number): string => compiled();

/** Where the program's names are, each after its length, in the order of their numbers. */
export const namesAddress = (): number => compiled();

/** Words for script's values that stay locked, and for the arguments of the calls that are under way. */
export const handlesAddress = (): number => compiled();
export const passedAddress = (): number => compiled();

export const itemsAddress = (array: ArrayLike<unknown>): number => compiled();
export const isListOfTexts = (array: ArrayLike<unknown>): boolean => compiled();
/** It is 0 if every item is the same known value. */
export const itemSize = (array: ArrayLike<unknown>): number => compiled();
/** Makes the array one that grows, and gives the address of its header. */
export const headerOf = (array: readonly unknown[]): number => compiled();
/** Promises that a word is no more than an array's length. */
export const asLength = (count: number): number => compiled();

/** Each calls a function in C. */
export const callForWord = (target: number, ...words: number[]): number => compiled();
export const callForDouble = (target: number, word: number): number => compiled();
export const callWithDouble = (target: number, double: number): number => compiled();

/** Makes a variable of the interpreter. */
export const variableOf = (value: unknown): number => compiled();
/** What a variable of the interpreter holds, for script to be given it. */
export const contentsOf = (variable: number): never => compiled();

/** Goes to the nearest `catch`, for what script has thrown. */
export const rethrow = (): never => compiled();
/** Returns to the interpreter at once, past every `catch`. */
export const abandon = (): never => compiled();
