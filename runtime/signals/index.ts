export { noise } from "./noise.ts";
export { recording } from "./recording.ts";
export { above, constant, ramp, sampled, sine, step, sum } from "./shapes.ts";
