// rp2040js's Cortex-M0+ with no chip around it. It calls Thumb functions as C does, and holds them to C's rules.
import { createRequire } from "node:module";
import type { RP2040 } from "rp2040js";
import { Crash, hex, Memory } from "./memory.ts";

/** Stands for a function in C. It is given its words of argument by number, and gives up to two. */
export type Service = (argument: (index: number) => number) => number | readonly [number, number] | undefined;

type Processor = RP2040["core"];
type ProcessorConstructor = new (chip: object) => Processor;

/** For each halfword of a region: the cycles of the instruction there, and whether it has been claimed. */
interface Profile {
  readonly start: number;
  readonly cycles: Float64Array;
  readonly isClaimed: Uint8Array;
}

const STACK_BYTES = 16_384;
/** Nothing is mapped here. A jump to the first address returns to the caller, and each later word is a service. */
const RETURN_ADDRESS = 0x100;
const SERVICES_END = 0x200;
const [SP, LR, PC] = [13, 14, 15];
const CALL_BYTES = 4;
const ARGUMENT_REGISTERS = 4;
const SCRATCH_REGISTERS = [0, 1, 2, 3, 12];
const KEPT_REGISTERS = [4, 5, 6, 7, 8, 9, 10, 11, SP];
/** Left in registers whose values mean nothing, so that relying on them shows. */
const RUBBISH = 0xdeadbee0;

let ProcessorClass: ProcessorConstructor | undefined;

/** The package is slow to load, so that waits until it is needed, or there is time to spare. */
export function loadCore(): ProcessorConstructor {
  // It exports the core only as a part of its chip.
  const load = (): { RP2040: typeof RP2040 } => createRequire(import.meta.url)("rp2040js") as never;
  return (ProcessorClass ??= new (load().RP2040)().core.constructor as ProcessorConstructor);
}

function createProcessor(memory: Memory): Processor {
  const undefinedInstruction = (): never => {
    throw new Crash("it ran an undefined instruction");
  };
  const chip = Object.assign(memory, { onBreak: undefinedInstruction, logger: { warn: undefinedInstruction } });
  const processor = new (loadCore())(chip);
  processor.BXWritePC = (address) => void (processor.PC = thumbAddress(address));
  return processor;
}

function thumbAddress(pointer: number): number {
  if (!(pointer & 1)) throw new Crash(`it jumped to ${hex(pointer)}, which lacks the Thumb bit`);
  return pointer & ~1;
}

export class Core {
  readonly memory = new Memory();
  cycles = 0;
  /** The most bytes of stack that have been in use. */
  deepestStack = 0;

  private processor: Processor | undefined;
  private readonly services: Service[] = [];
  private readonly profiles: Profile[] = [];
  private stackTop = 0;

  /** @param longestCall The cycles after which a call counts as stuck. */
  constructor(private readonly longestCall: number) {}

  /** Returns the address at which these bytes can be read and run. */
  map(bytes: Uint8Array, isWritable: boolean): number {
    const { start, number } = this.memory.map(bytes, isWritable);
    const halfwords = Math.ceil(bytes.length / 2);
    this.profiles[number] = {
      start,
      cycles: new Float64Array(halfwords),
      isClaimed: new Uint8Array(halfwords),
    };
    return start;
  }

  /** Returns a pointer by which machine code can call it. */
  addService(service: Service): number {
    return (RETURN_ADDRESS + 4 * this.services.push(service)) | 1;
  }

  /** The cycles of unclaimed routines that this code calls will count as those of the call. */
  claim(address: number, size: number): void {
    const { start, isClaimed } = this.profileAt(address)!;
    isClaimed.fill(1, (address - start) / 2, (address - start + size) / 2);
  }

  clearCounts(): void {
    this.cycles = 0;
    this.profiles.forEach(({ cycles }) => cycles.fill(0));
  }

  cyclesIn(address: number, size: number): number {
    const { start, cycles } = this.profileAt(address)!;
    return cycles.subarray((address - start) / 2, (address - start + size) / 2).reduce((sum, some) => sum + some, 0);
  }

  /** Takes up to four words, and gives two. A service may call this again. */
  call(pointer: number, words: readonly number[]): [number, number] {
    const { registers } = (this.processor ??= this.start());
    const before = registers.slice();
    for (const register of SCRATCH_REGISTERS) registers[register] = words[register] ?? RUBBISH;
    registers[LR] = RETURN_ADDRESS | 1;
    registers[PC] = thumbAddress(pointer);
    this.run(this.processor);
    const spoilt = KEPT_REGISTERS.find((register) => registers[register] !== before[register]);
    if (spoilt !== undefined) throw new Crash(`it returned without restoring r${spoilt}`);
    const result: [number, number] = [registers[0]!, registers[1]!];
    registers.set(before);
    return result;
  }

  private profileAt(address: number): Profile | undefined {
    const region = this.memory.regionAt(address);
    return region && this.profiles[region.number];
  }

  private start(): Processor {
    const processor = createProcessor(this.memory);
    const { start } = this.memory.map(new Uint8Array(STACK_BYTES + 4).fill(RUBBISH), true);
    for (const register of KEPT_REGISTERS) processor.registers[register] = RUBBISH + register;
    processor.SP = this.stackTop = start + STACK_BYTES + 4;
    return processor;
  }

  private run(processor: Processor): void {
    const { registers } = processor;
    const limit = this.cycles + this.longestCall;
    let caller = 0;
    for (let address; (address = registers[PC]!) !== RETURN_ADDRESS;) {
      if (address < SERVICES_END) {
        this.serve(registers, address);
        continue;
      }
      const profile = this.profileAt(address);
      if (!profile) throw new Crash(`it jumped to ${hex(address)}, which is not code`);
      let cycles: number;
      try {
        cycles = processor.executeInstruction();
      } catch (error) {
        if (error instanceof Crash) error.message += `, at offset ${address - profile.start} of its code`;
        throw error;
      }
      const place = (address - profile.start) >> 1;
      if (profile.isClaimed[place]) caller = registers[LR] === address + CALL_BYTES + 1 ? place : 0;
      profile.cycles[caller || place]! += cycles;
      this.deepestStack = Math.max(this.deepestStack, this.stackTop - registers[SP]!);
      if ((this.cycles += cycles) > limit) throw new Crash(`it was stuck at offset ${address - profile.start}`);
    }
  }

  private serve(registers: Uint32Array, address: number): void {
    const service = this.services[(address - RETURN_ADDRESS) / 4 - 1];
    if (!service) throw new Crash(`it jumped to ${hex(address)}, which is not code`);
    if (registers[SP]! % 8) throw new Crash("it called Espruino with a stack that is not aligned to 8 bytes");
    const result = service((index) =>
      index < ARGUMENT_REGISTERS
        ? registers[index]!
        : this.memory.readUint32(registers[SP]! + 4 * (index - ARGUMENT_REGISTERS)),
    );
    for (const register of SCRATCH_REGISTERS) registers[register] = RUBBISH;
    if (result !== undefined) registers.set(typeof result === "number" ? [result] : result);
    registers[PC] = thumbAddress(registers[LR]!);
    registers[LR] = RUBBISH;
  }
}
