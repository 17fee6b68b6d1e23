// The tools that the model's compiler and every pass use on an ESTree syntax tree.
export * from "./tree/asking.ts";
export * from "./tree/building.ts";
export * from "./tree/folding.ts";
export * from "./tree/walking.ts";
