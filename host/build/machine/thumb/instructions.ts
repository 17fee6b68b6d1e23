// The ARMv6-M instructions that the back end uses, and code as a list of items whose addresses are not yet known.

export const R7 = 7;
export const IP = 12;
export const SP = 13;
export const LR = 14;
export const PC = 15;

/** In the order of their codes. Each is next to its opposite. */
export const CONDITIONS = ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"] as const;
export const ALWAYS = CONDITIONS.length;
export const conditionCode = (name: (typeof CONDITIONS)[number]): number => CONDITIONS.indexOf(name);
export const opposite = (condition: number): number => condition ^ 1;

/** `op d, m` on low registers. */
export const TWO_REGISTERS = {
  movs: 0x0000,
  ands: 0x4000,
  eors: 0x4040,
  lsls: 0x4080,
  lsrs: 0x40c0,
  asrs: 0x4100,
  adcs: 0x4140,
  sbcs: 0x4180,
  rors: 0x41c0,
  tst: 0x4200,
  negs: 0x4240,
  cmp: 0x4280,
  cmn: 0x42c0,
  orrs: 0x4300,
  muls: 0x4340,
  bics: 0x4380,
  mvns: 0x43c0,
  sxth: 0xb200,
  sxtb: 0xb240,
  uxth: 0xb280,
  uxtb: 0xb2c0,
} as const;

/** `op d, #byte`. */
export const WITH_BYTE = { movs: 0x2000, cmp: 0x2800, adds: 0x3000, subs: 0x3800 } as const;
/** `op d, m, #count`. */
export const SHIFTS = { lsls: 0x0000, lsrs: 0x0800, asrs: 0x1000 } as const;
/** `op d, n, m`. */
export const THREE_REGISTERS = {
  adds: 0x1800,
  subs: 0x1a00,
  str: 0x5000,
  strh: 0x5200,
  strb: 0x5400,
  ldrsb: 0x5600,
  ldr: 0x5800,
  ldrh: 0x5a00,
  ldrb: 0x5c00,
  ldrsh: 0x5e00,
} as const;
/** `op t, [n, #offset]`, with the size that the offset is a multiple of. */
export const WITH_OFFSET = {
  str: [0x6000, 4],
  ldr: [0x6800, 4],
  strb: [0x7000, 1],
  ldrb: [0x7800, 1],
  strh: [0x8000, 2],
  ldrh: [0x8800, 2],
} as const;
/** `op d, m` on any registers. They leave the flags alone. */
export const ANY_REGISTERS = { add: 0x4400, mov: 0x4600 } as const;

/** Puts a number in a field of some bits. */
function field(value: number, bits: number, at: number): number {
  if (value !== (value & ((1 << bits) - 1))) throw new RangeError(`${value} does not fit in ${bits} bits`);
  return value << at;
}

export const twoRegisters = (name: keyof typeof TWO_REGISTERS, d: number, m: number): number =>
  TWO_REGISTERS[name] | field(m, 3, 3) | field(d, 3, 0);

export const withByte = (name: keyof typeof WITH_BYTE, d: number, value: number): number =>
  WITH_BYTE[name] | field(d, 3, 8) | field(value, 8, 0);

export const shift = (name: keyof typeof SHIFTS, d: number, m: number, count: number): number =>
  SHIFTS[name] | field(count, 5, 6) | twoRegisters("movs", d, m);

export const threeRegisters = (name: keyof typeof THREE_REGISTERS, d: number, n: number, m: number): number =>
  THREE_REGISTERS[name] | field(m, 3, 6) | twoRegisters("movs", d, n);

/** `adds d, n, #value` or `subs`, for a value up to 7. */
export const addSmall = (d: number, n: number, value: number): number =>
  threeRegisters(value < 0 ? "subs" : "adds", d, n, Math.abs(value)) | 0x0400;

export function withOffset(name: keyof typeof WITH_OFFSET, t: number, n: number, offset: number): number {
  const [code, size] = WITH_OFFSET[name];
  if (n === SP) return (name === "ldr" ? 0x9800 : 0x9000) | field(t, 3, 8) | field(offset / 4, 8, 0);
  return code | field(offset / size, 5, 6) | twoRegisters("movs", t, n);
}

export const anyRegisters = (name: keyof typeof ANY_REGISTERS, d: number, m: number): number =>
  ANY_REGISTERS[name] | ((d & 8) << 4) | (m << 3) | (d & 7);

export const move = (d: number, m: number): number =>
  d < 8 && m < 8 ? twoRegisters("movs", d, m) : anyRegisters("mov", d, m);

/** `ldm n!, {...}` or `stm`. A load that includes `n` does not advance it. */
export const multiple = (name: "ldm" | "stm", n: number, registers: number): number =>
  (name === "ldm" ? 0xc800 : 0xc000) | field(n, 3, 8) | field(registers, 8, 0);

/** A set of registers has a bit for each. */
export const push = (registers: number): number => 0xb400 | (registers & 0xff) | (registers & (1 << LR) ? 0x100 : 0);
export const pop = (registers: number): number => 0xbc00 | (registers & 0xff) | (registers & (1 << PC) ? 0x100 : 0);

export const MOST_STACK_STEP = 508;
export const addToStack = (bytes: number): number => (bytes < 0 ? 0xb080 : 0xb000) | field(Math.abs(bytes) / 4, 7, 0);

export const bx = (m: number): number => 0x4700 | (m << 3);
export const blx = (m: number): number => 0x4780 | (m << 3);

/** A distance is from the instruction's address plus 4. */
export const branch = (condition: number, distance: number): number =>
  condition === ALWAYS ? 0xe000 | ((distance >> 1) & 0x7ff) : 0xd000 | (condition << 8) | ((distance >> 1) & 0xff);

export const branchReaches = (condition: number, distance: number): boolean =>
  condition === ALWAYS ? distance >= -2048 && distance < 2048 : distance >= -256 && distance < 256;

/** It reaches 4 MB either way. */
export const bl = (distance: number): number[] => [
  0xf000 | ((distance >> 12) & 0x7ff),
  0xf800 | ((distance >> 1) & 0x7ff),
];

export const LITERAL_REACH = 1020;
export const loadLiteral = (t: number, distance: number): number => 0x4800 | (t << 8) | field(distance / 4, 8, 0);

export function countRegisters(registers: number): number {
  let count = 0;
  for (; registers !== 0; registers &= registers - 1) count++;
  return count;
}

export const lowestRegister = (registers: number): number => 31 - Math.clz32(registers & -registers);

/** The bytes by which an instruction grows the stack. */
export function stackGrowth(code: number): number {
  if ((code & 0xf600) === 0xb400) return (code & 0x0800 ? -4 : 4) * countRegisters(code & 0x1ff);
  return (code & 0xff00) === 0xb000 ? (code & 0x80 ? 4 : -4) * (code & 0x7f) : 0;
}

export const isReturn = (code: number): boolean => (code & 0xff00) === 0xbd00 || (code & 0xff87) === 0x4700;

export const isCallByRegister = (code: number): boolean => (code & 0xff87) === 0x4780;

/** `ldr` or `str` at an offset from sp. */
export const isSlotAccess = (code: number): boolean => (code & 0xf000) === 0x9000;

/** Whether an instruction reads sp or reaches memory by it, other than to push or pop. */
export const usesStack = (code: number): boolean =>
  isSlotAccess(code) || (code & 0xf800) === 0xa800 || (code & 0xfc78) === (0x4400 | (SP << 3));

export const movesLink = (code: number): boolean => code === move(LR, 0) || code === move(0, LR);

/** What a routine pushes if it has only lr to save. r7 never changes, and keeps the stack aligned. */
export const SMALLEST_FRAME = (1 << R7) | (1 << LR);
