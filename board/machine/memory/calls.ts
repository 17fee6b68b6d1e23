// Calls into Espruino, through the table of functions at `process.env.EXPTR`. A variable is the address of one of the
// interpreter's, or 0 for undefined. Whoever is given one holds a lock on it.
import { LONGEST_PIECE } from "../../../runtime/protocol/frames.ts";
import { abandon, callForDouble, callForWord, callWithDouble, itemsAddress } from "../intrinsics.ts";
import { contentsOf, handlesAddress, passedAddress, peekByte, peekWord, pokeByte, pokeWord } from "../intrinsics.ts";
import { rethrow, variableOf } from "../intrinsics.ts";
import { WORD } from "./bytes.ts";
import { claimText, releaseText, scratchStart, scratchTop, startOf, textLength, textOfName } from "./text.ts";

/** Places in the table, which is the same from 2v25 on. */
const LOCK_AGAIN = 0;
const UNLOCK = 1;
const SKIP_NAME = 2;
const NEW_FLOAT = 5;
const NEW_INTEGER = 6;
const NEW_STRING = 7;
const NEW_BOOLEAN = 8;
const GET_FLOAT = 9;
const GET_INTEGER = 10;
const GET_BOOLEAN = 11;
const CALL_FUNCTION = 13;
const FIND_VARIABLE = 14;
const FIND_MEMBER = 16;

/** The first handles: the function `outside`, a view of the scratch buffer, and that view's `set`. */
const OUTSIDE = 0;
const SCRATCH = 1;
const SET = 2;

/** In C, the name of Espruino's hidden root, which is the first that it looks at. */
const HIDDEN_ROOT = new Uint8Array([0xff, 0]);

let table = 0;
let passedBytes = 0;
/** Text below this belongs to a caller that is waiting for script to return. */
let scratchFloor = 0;
/** Each stays locked until the next takes its place, so that those who read it need not unlock it. */
let latestResult = 0;
let latestMember = 0;

const exported = (place: number): number => peekWord(table + place * WORD);

function interpreter(argument: number, place: number): number {
  return callForWord(exported(place), argument);
}

export const unlock = (variable: number): number => interpreter(variable, UNLOCK);
const lockAgain = (variable: number): number => interpreter(variable, LOCK_AGAIN);

/** Takes the table, and an array of the handles. */
export function setUp(address: number, list: number): void {
  table = address;
  scratchFloor = scratchStart();
  releaseText(scratchFloor);
  for (let place = 0; memberFrom(list, newInteger(place)); place++)
    pokeWord(handlesAddress() + place * WORD, lockAgain(latestMember));
}

export function enter(): void {
  releaseText(scratchFloor);
}

const handleAt = (place: number): number => peekWord(handlesAddress() + place * WORD);
export const retain = (variable: number): number => lockAgain(variable);
export const takeHandle = (place: number): number => lockAgain(handleAt(place));
export const newInteger = (value: number): number => interpreter(value, NEW_INTEGER);
export const newBoolean = (value: boolean): number => interpreter(+value, NEW_BOOLEAN);
export const newNumber = (value: number): number => callWithDouble(exported(NEW_FLOAT), value);

export function newText(text: string): number {
  const end = startOf(text) + textLength(text);
  const next = peekByte(end);
  pokeByte(end, 0);
  const variable = interpreter(startOf(text), NEW_STRING);
  pokeByte(end, next);
  return variable;
}

export function newName(id: number): number {
  const mark = scratchTop;
  const variable = newText(textOfName(id));
  releaseText(mark);
  return variable;
}

export const integerFrom = (variable: number): number => interpreter(variable, GET_INTEGER);
export const booleanFrom = (variable: number): boolean => (interpreter(variable, GET_BOOLEAN) & 0xff) !== 0;
export const numberFrom = (variable: number): number => callForDouble(exported(GET_FLOAT), variable);

const lengthFrom = (variable: number): number => integerFrom(memberFrom(variable, variableOf("length")));

/** It is locked first, because it may be the latest member, which asking for its length unlocks. */
export const textFrom = (variable: number): string => readText(lockAgain(variable), lengthFrom(variable));

/** The interpreter cannot be asked for a string's characters, but it can be asked to put them in an array. It unlocks the string. */
function readText(variable: number, length: number): string {
  const start = scratchTop - scratchStart();
  const text = claimText(length);
  pass(variable);
  pass(newInteger(start));
  callHandle(SET, 2, SCRATCH);
  return text;
}

function pieceOf(text: string, from: number): string {
  "script String()";
  return text.substring(from, from + LONGEST_PIECE);
}

/** Takes a text of any length, a piece at a time. */
export function eachPiece(variable: number, take: (piece: string) => void): void {
  const length = lengthFrom(variable);
  for (let from = 0; from < length; from += LONGEST_PIECE) {
    enter();
    take(length > LONGEST_PIECE ? pieceOf(contentsOf(variable), from) : readText(lockAgain(variable), length));
  }
}

/** It unlocks the key. */
export function memberFrom(object: number, key: number): number {
  const member = callForWord(exported(FIND_MEMBER), object, key, 0);
  unlock(key);
  unlock(latestMember);
  latestMember = interpreter(member, SKIP_NAME);
  unlock(member);
  return latestMember;
}

export function pass(variable: number): void {
  pokeWord(passedAddress() + passedBytes, variable);
  passedBytes += WORD;
}

/** Calls a function with the latest arguments, and with the handle `owner` as `this` unless that is 0. */
export function callHandle(callee: number, count: number, owner: number): number {
  const floor = scratchFloor;
  const first = passedAddress() + passedBytes - count * WORD;
  scratchFloor = scratchTop;
  const result = callForWord(exported(CALL_FUNCTION), handleAt(callee), 0, owner && handleAt(owner), 0, count, first);
  releaseText(scratchFloor);
  scratchFloor = floor;
  for (; count > 0; count--) unlock(peekWord(passedAddress() + (passedBytes -= WORD)));
  unlock(latestResult);
  latestResult = result;
  if (!result) {
    // While an error is on its way, such as a lack of memory, the interpreter calls nothing and finds nothing.
    const found = interpreter(itemsAddress(HIDDEN_ROOT), FIND_VARIABLE);
    if (!found) abandon();
    unlock(found);
  }
  return result;
}

/** Calls a function that returns `outside` if it has caught something. */
export function callCatching(callee: number, count: number): number {
  const result = callHandle(callee, count, 0);
  if (result === handleAt(OUTSIDE)) rethrow();
  return result;
}
