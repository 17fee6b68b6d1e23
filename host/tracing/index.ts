export { liveSource } from "./live-source.ts";
export { simulationSource, type SimulationOptions } from "./simulation-source.ts";
export type * from "./source.ts";
export type * from "./structure.ts";
