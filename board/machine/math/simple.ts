import { highWord } from "../bits.ts";

export function round(x: number): number {
  const above = Math.ceil(x);
  return above - 0.5 > x ? above - 1 : above;
}

export function sign(x: number): number {
  return x > 0 ? 1 : x < 0 ? -1 : x / 1;
}

export function min(a: number, b: number): number {
  if (a === b) return highWord(a) < 0 ? a : b;
  return a < b || a !== a ? a : b;
}

export function max(a: number, b: number): number {
  if (a === b) return highWord(a) < 0 ? b : a;
  return a > b || a !== a ? a : b;
}
