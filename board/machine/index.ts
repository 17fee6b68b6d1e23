// What machine code is linked with. The compiler calls these by name, and compiles only those that a program uses.
export * from "./arrays.ts";
export * from "./bits.ts";
export * from "./intrinsics.ts";
export * from "./math/index.ts";
export * from "./memory/calls.ts";
export * from "./memory/encodings.ts";
export * from "./memory/lists.ts";
export * from "./memory/text.ts";
export * from "./numerals.ts";
export { enableUsbInterrupt, keepThroughReset } from "./rp2040.ts";
export * from "./standard.ts";
export * from "./start.ts";
export { encodeTyped } from "./traced.ts";
