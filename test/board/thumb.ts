// A few functions in Thumb, for the tests of what surrounds machine code.
const code = (...halfwords: number[]) => new Uint8Array(Uint16Array.from(halfwords).buffer);

/** int(int address): ldr r1, [r0]; adds r1, #1; str r1, [r0]; movs r0, r1; bx lr */
export const INCREMENT = code(0x6801, 0x3101, 0x6001, 0x0008, 0x4770);

/** b . */
export const SPIN = code(0xe7fe);

/** movs r4, #0; bx lr */
export const SPOIL_R4 = code(0x2400, 0x4770);

/** (int pointer, a, b): calls the C function at the pointer with a and b, and gives its result. */
export const CALL_OUT = code(0xb510, 0x0004, 0x0008, 0x0011, 0x6824, 0x47a0, 0xbd10);

/** JsVar(int table, JsVar callee, JsVar argument): gives `callee(argument)`, by jspeFunctionCall. */
export const APPLY = code(
  ...[0xb510, 0xb084, 0x6b44, 0x9202], // push {r4, lr}; sub sp, #16; ldr r4, [r0, #52]; str r2, [sp, #8]
  ...[0x0008, 0x2101, 0x9100, 0xa902, 0x9101], // movs r0, r1; then a count of 1, and the argument's address
  ...[0x2100, 0x2200, 0x2300, 0x47a0, 0xb004, 0xbd10], // no name, no `this`, not parsing; blx r4; return
);
