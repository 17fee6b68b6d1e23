export { block } from "./block.ts";
export { diagram } from "./diagram.ts";
export * as blocks from "./library.ts";
export { machine } from "./machine.ts";
export type { AnyPorts } from "./definition.ts";
