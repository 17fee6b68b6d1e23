// Arrays' items and methods. Each kind of array gets its own copy, and here an index is never checked unless it says so.
import { asLength, headerOf, isBelow, isListOfTexts, itemSize, pokeWord } from "./intrinsics.ts";
import { putTextIn, replaceItems, replaceTexts } from "./memory/lists.ts";

type Visitor<Item, Result> = (item: Item, index: number, array: readonly Item[]) => Result;

/** Negative for a number that names no item. */
export function wholeIndex(index: number): number {
  const whole = index | 0;
  return whole === index ? whole : -1;
}

export function itemAt<Item>(array: readonly Item[], index: number): Item | undefined {
  return isBelow(index, array.length) ? array[index] : undefined;
}

export function setTypedItem(array: number[], index: number, value: number): void {
  if (isBelow(index, array.length)) array[index] = value;
}

/** JavaScript would take any other index for the name of a member, which no array here has. */
export function setItem<Item>(array: (Item | undefined)[], index: number, value: Item): void {
  if (index < 0) throw new Error("an array's index must be a whole number, and not negative");
  putItem(array, index, value);
}

export const putText = (array: string[], index: number, text: string): void => putTextIn(headerOf(array), index, text);

/** A hole is undefined. */
export function putItem<Item>(array: (Item | undefined)[], index: number, value: Item): void {
  while (array.length <= index) push(array, undefined);
  array[index] = value;
}

export function at<Item>(array: readonly Item[], index: number): Item | undefined {
  const whole = Math.trunc(index) || 0;
  return itemAt(array, wholeIndex(whole < 0 ? whole + array.length : whole));
}

/** From an argument that counts from the end if it is negative. */
function placeIn(length: number, given: number): number {
  const whole = Math.trunc(given) || 0;
  return asLength((whole < 0 ? Math.max(length + whole, 0) : Math.min(whole, length)) | 0);
}

export function indexOf<Item>(array: readonly Item[], wanted: Item, from?: number): number {
  const first = from === undefined ? 0 : placeIn(array.length, from);
  for (let index = first; index < array.length; index++) if (array[index] === wanted) return index;
  return -1;
}

export function includes<Item>(array: readonly Item[], wanted: Item): boolean {
  for (const item of array) if (item === wanted || (item !== item && wanted !== wanted)) return true;
  return false;
}

export function fill<Item>(array: Item[], value: Item): Item[] {
  for (let index = 0; index < array.length; index++) array[index] = value;
  return array;
}

export function set(array: number[], items: Iterable<number>, place: number): void {
  for (const item of items) setTypedItem(array, wholeIndex(place++), item);
}

export function reverse<Item>(array: Item[]): Item[] {
  for (let low = 0, high = array.length - 1; low < high; low++, high--) {
    const item = array[low]!;
    array[low] = array[high]!;
    array[high] = item;
  }
  return array;
}

export function sum(array: readonly number[]): number {
  let total = 0;
  for (const item of array) total += item;
  return total;
}

export function some<Item>(array: readonly Item[], test: Visitor<Item, unknown>): boolean {
  const { length } = array;
  for (let index = 0; index < length && index < array.length; index++) {
    const item = array[index];
    if (item !== undefined && test(item, index, array)) return true;
  }
  return false;
}

export function every<Item>(array: readonly Item[], test: Visitor<Item, unknown>): boolean {
  return !some(array, (item, index) => !test(item, index, array));
}

export function forEach<Item>(array: readonly Item[], visit: Visitor<Item, unknown>): void {
  some(array, (item, index) => void visit(item, index, array));
}

export function reduce<Item, Sum>(
  array: readonly Item[],
  add: (sum: Sum, item: Item, index: number, array: readonly Item[]) => Sum,
  sum: Sum,
): Sum {
  some(array, (item, index) => void (sum = add(sum, item, index, array)));
  return sum;
}

export function findIndex<Item>(array: readonly Item[], test: Visitor<Item | undefined, unknown>): number {
  const { length } = array;
  for (let index = 0; index < length; index++) if (test(itemAt(array, index), index, array)) return index;
  return -1;
}

export function find<Item>(array: readonly Item[], test: Visitor<Item | undefined, unknown>): Item | undefined {
  return itemAt(array, findIndex(array, test));
}

export function clear(array: unknown[]): void {
  pokeWord(headerOf(array), 0);
}

function replace(array: unknown[], place: number, removed: number, added: number): void {
  if (isListOfTexts(array)) replaceTexts(headerOf(array), place, removed, added);
  else replaceItems(headerOf(array), itemSize(array), place, removed, added);
}

export function push<Item>(array: Item[], item: Item): number {
  const { length } = array;
  replace(array, length, 0, 1);
  array[length] = item;
  return array.length;
}

export function unshift<Item>(array: Item[], item: Item): number {
  replace(array, 0, 0, 1);
  array[0] = item;
  return array.length;
}

function takeOut<Item>(array: Item[], place: number): Item | undefined {
  headerOf(array);
  if (!isBelow(place, array.length)) return undefined;
  const item = array[place];
  replace(array, place, 1, 0);
  return item;
}

export const shift = <Item>(array: Item[]): Item | undefined => takeOut(array, 0);
export const pop = <Item>(array: Item[]): Item | undefined => takeOut(array, array.length - 1);

/** It gives nothing back. */
export function splice<Item>(array: Item[], start: number, ...rest: [count?: number, item?: Item]): void {
  const place = placeIn(array.length, start);
  const left = asLength(array.length - place);
  const removed = rest.length === 0 ? left : rest[0]! > 0 ? placeIn(left, rest[0]!) : 0;
  replace(array, place, removed, rest.length > 1 ? 1 : 0);
  if (rest.length > 1) array[place] = rest[1]!;
}
