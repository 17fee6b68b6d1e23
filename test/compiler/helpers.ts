export const LIMITS = { low: 2, high: 8 };

export function clamp(value: number) {
  return Math.min(Math.max(value, LIMITS.low), LIMITS.high);
}

export function factorial(count: number): number {
  let product = 1;
  for (let factor = 2; factor <= count; factor++) product *= factor;
  return product;
}

export class Tally {
  total: number;

  constructor(start: number) {
    this.total = start;
  }

  add(amount: number) {
    return (this.total += amount);
  }
}
