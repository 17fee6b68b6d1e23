// `Math` for machine code. The methods and coefficients are fdlibm's, as V8 has them, and so are the results, to the
// bit. Every operation rounds, so regrouping a sum or moving a limit changes them, even where algebra says it cannot.
export { acos, asin, atan, atan2 } from "./arcs.ts";
export { exp, expm1 } from "./exponentials.ts";
export { cosh, sinh, tanh } from "./hyperbolic.ts";
export { log, log10, log1p, log2 } from "./logarithms.ts";
export { pow } from "./power.ts";
export { cbrt, hypot, hypot3 } from "./roots.ts";
export { max, min, round, sign } from "./simple.ts";
export { cos, sin, tan } from "./trigonometry.ts";
