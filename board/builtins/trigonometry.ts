// Some firmware saves space with series that are good to only two digits for atan, and four for sin.
import { sqrt } from "./math.ts";

/** The sine of `x` plus so many quarter turns. */
function sine(x: number, quarters: number): number {
  const turned = Math.floor((x * 2) / Math.PI + 0.5);
  // A quarter turn in two parts, of which the first has bits to spare, so that the product is exact.
  const angle = x - (turned * 0x6487ed51) / 0x40000000 - turned * 6.077100506506192e-11;
  const quadrant = (turned + quarters) & 3;
  let sum = 1;
  for (let order = quadrant & 1 ? 18 : 19; order > 1; order -= 2)
    sum = 1 - (sum * angle * angle) / (order * (order - 1));
  return (quadrant & 1 ? sum : sum * angle) * (quadrant & 2 ? -1 : 1);
}

export function sin(x: number): number {
  return sine(x, 0);
}

export function cos(x: number): number {
  return sine(x, 1);
}

export function tan(x: number): number {
  return sine(x, 0) / sine(x, 1);
}

/** The firmware's series converges for half the angle. */
export function atan(x: number): number {
  const isSteep = Math.abs(x) > 1;
  const slope = isSteep ? 1 / x : x;
  const angle = 2 * Math.atan(slope / (1 + sqrt(1 + slope * slope)));
  return isSteep ? (x < 0 ? -Math.PI : Math.PI) / 2 - angle : angle;
}

export function atan2(y: number, x: number): number {
  const angle = atan(y === 0 && x === 0 ? y : y / x);
  return x < 0 || 1 / x < 0 ? angle + (y < 0 || 1 / y < 0 ? -Math.PI : Math.PI) : angle;
}

export function asin(x: number): number {
  return atan(x / sqrt((1 - x) * (1 + x)));
}

export function acos(x: number): number {
  return 2 * atan(sqrt((1 - x) / (1 + x)));
}
