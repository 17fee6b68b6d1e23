// Runs machine code on rp2040js's core, and checks that it keeps the rules of a C function.

import { RP2040 } from "rp2040js";
import type { MachineCode, Routine } from "../../host/build/machine/ir.ts";

const CODE = 0x10000004;
export const BLOCK = 0x20000104;
const STACK_TOP = 0x20040000;
const RETURN = 0x10f00000;
/** Calls to this address reach `onCallOut`. */
export const OUTSIDE = 0x10f00101;
const KEPT = [4, 5, 6, 7, 8, 9, 10, 11];

const chip = new RP2040();
const fail = (_: string, message: string) => {
  throw new Error(message);
};
chip.logger = { debug() {}, info() {}, warn: fail, error: fail };
const { core } = chip;
const { registers } = core;

export class Core {
  onCallOut: (args: number[]) => number[] = () => [];
  cycles = 0;
  /** The most stack that the last outermost call took, not counting the entries within it. */
  deepest = 0;
  atCallOut = 0;
  readonly block: DataView;
  private depth = 0;

  constructor(readonly code: MachineCode) {
    chip.flash.set(code.bytes, CODE - 0x10000000);
    chip.sram.fill(0);
    this.block = new DataView(chip.sram.buffer, BLOCK - 0x20000000, code.blockBytes);
    core.SP = STACK_TOP;
  }

  call(entry: Routine, ...args: number[]): number {
    const top = core.SP;
    const isOutermost = this.depth++ === 0;
    if (isOutermost) this.deepest = this.atCallOut = 0;
    for (let index = 0; index < 3; index++) registers[index] = args[index] ?? 0xbad;
    registers[3] = BLOCK;
    for (const register of KEPT) registers[register] = top + register;
    core.LR = RETURN | 1;
    core.PC = CODE + this.code.entries.get(entry)!;
    for (let steps = 0, previous = top; registers[15] !== RETURN; steps++) {
      if (steps > 5e6) throw new Error("it does not end");
      if (registers[15] === OUTSIDE - 1) {
        if (isOutermost) this.atCallOut = Math.max(this.atCallOut, top - core.SP);
        this.callOut();
      } else this.cycles += core.executeInstruction();
      const sp = registers[13];
      if (sp === previous) continue;
      // An interrupt may overwrite whatever is below the stack pointer.
      if (sp > previous) chip.sram.fill(0xa5, previous - 0x20000000, sp - 0x20000000);
      if (isOutermost) this.deepest = Math.max(this.deepest, top - sp);
      previous = sp;
    }
    if (core.SP !== top || KEPT.some((register) => registers[register] !== top + register)) {
      throw new Error("a register was not preserved");
    }
    this.depth--;
    return registers[0] | 0;
  }

  private callOut() {
    if (core.SP % 8 !== 0) throw new Error("the stack is not aligned");
    const before = registers.slice();
    const onStack = [0, 4, 8, 12, 16, 20].map((offset) =>
      core.SP + offset < STACK_TOP ? chip.readUint32(core.SP + offset) : 0,
    );
    const [low = 0xbad, high = 0xbad] = this.onCallOut([...before.slice(0, 4), ...onStack].map((word) => word | 0));
    registers.set(before);
    registers.set([low, high, 0xbad, 0xbad]);
    registers[12] = registers[14] = 0xbad;
    core.PC = before[14] & ~1;
  }
}
