import type { RP2040 } from "rp2040js";

/** Nothing is stored here, so only a return can reach it. */
const RETURN = 0x10f00000;
const MOST_CYCLES = 1e9;

/** Calls a C function on a core, with interrupts held off, and leaves its registers as they were. */
export function callFunction(
  core: RP2040["core"],
  address: number,
  ...words: number[]
): { cycles: number; result: Uint32Array } {
  const { registers, xPSR, PM, waiting } = core;
  const before = registers.slice();
  registers.set(words);
  Object.assign(core, {
    LR: RETURN | 1,
    PC: address,
    SP: core.SP & ~7,
    PM: true,
    waiting: false,
    interruptsUpdated: false,
  });
  let cycles = 0;
  while (core.PC !== RETURN) {
    cycles += core.executeInstruction();
    if (cycles > MOST_CYCLES) throw new Error(`the function at 0x${address.toString(16)} does not return`);
  }
  const result = registers.slice(0, 2);
  registers.set(before);
  Object.assign(core, { xPSR, PM, waiting, interruptsUpdated: true });
  return { cycles, result };
}
