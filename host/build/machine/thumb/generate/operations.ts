// The instructions for operations on words, and for comparing them.

import { EQUAL, Exit, GREATER, isAccess, isConstant, isWord, LESS, type Node, UNORDERED, wordNode } from "../graph.ts";
import * as thumb from "../instructions.ts";
import { commutes, isPowerOfTwo, log2 } from "../optimise/fold.ts";
import { ANCHORS } from "../places.ts";
import { isByte, type Machine } from "./machine.ts";
import { offsetFits } from "./prepare.ts";

const MNEMONICS = {
  "*": "muls",
  "&": "ands",
  "|": "orrs",
  "^": "eors",
  "<<": "lsls",
  ">>": "asrs",
  ">>>": "lsrs",
} as const;

const isShift = (operation: string): operation is "<<" | ">>" | ">>>" => operation[0] === "<" || operation[0] === ">";

/** Whether an operation's right operand needs no register. */
function isImmediate(operation: string, right: Node): boolean {
  if (operation === "+" && right === ANCHORS[0]!.address) return true;
  if (!isWord(right)) return false;
  if (operation === "+") return isByte(Math.abs(right.value));
  if (operation === "&") return isPowerOfTwo(right.value + 1) || isPowerOfTwo(-right.value);
  return isShift(operation) || (operation === "^" && right.value === -1);
}

/** How many registers an instruction may need besides those of its operands that are not constant. */
export function registersWanted(user: Node | Exit): number {
  const { args } = user;
  let count = 0;
  for (const arg of args) if (isConstant(arg)) count++;
  if (user instanceof Exit)
    return user.kind === "switch" ? count + 1 : count - (args[1] && isWord(args[1]) && isByte(args[1].value) ? 1 : 0);
  if (isAccess(user)) return count + (offsetFits(user, user.value) ? 0 : 1);
  if (args.length < 2) return count;
  return isImmediate(user.operation, args[1]!) ? count - 1 : count + (isShift(user.operation) ? 1 : 0);
}

/**
 * Writes an operation, and gives the register of its result. `home` is where that must be, if anywhere. `resultIn`
 * chooses the register, once the operands are loaded.
 */
export function writeOperation(
  machine: Machine,
  node: Node,
  home: number | undefined,
  resultIn: (preferred: number) => number,
): number {
  const { operation } = node;
  const [left, right] = node.args as [Node, Node];
  if (operation === "-" && left === wordNode(0)) {
    const m = machine.obtain(right, home);
    const d = resultIn(m);
    machine.emit(thumb.twoRegisters("negs", d, m));
    return d;
  }
  const isLeftLoaded = machine.find(left) === undefined;
  const n = machine.obtain(left, home);
  if (isWord(right) && isImmediate(operation, right)) {
    const d = resultIn(n);
    writeImmediate(machine, operation, d, n, right.value);
    return d;
  }
  const anchor = operation === "+" ? ANCHORS.find(({ address }) => address === right) : undefined;
  if (anchor && n === home && anchor.register !== thumb.R7) {
    machine.emit(thumb.anyRegisters("add", n, anchor.register));
    return n;
  }

  const m = machine.obtain(right, isShift(operation) ? undefined : home);
  const d = resultIn(isLeftLoaded || !isConstant(right) || isShift(operation) ? n : m);
  if (operation === "+" || operation === "-")
    machine.emit(thumb.threeRegisters(operation === "+" ? "adds" : "subs", d, n, m));
  else {
    const mnemonic = MNEMONICS[operation as keyof typeof MNEMONICS];
    if (d === m && (commutes(operation) || n === m)) machine.emit(thumb.twoRegisters(mnemonic, d, n));
    else {
      const work = d === m ? machine.scratch() : d;
      if (work !== n) machine.emit(thumb.move(work, n));
      machine.emit(thumb.twoRegisters(mnemonic, work, m));
      machine.set(work, node);
      if (work !== d) machine.emit(thumb.move(d, work));
    }
  }
  return d;
}

function writeImmediate(machine: Machine, operation: string, d: number, n: number, value: number): void {
  if (isShift(operation)) machine.emit(thumb.shift(MNEMONICS[operation], d, n, value));
  else if (operation === "^") machine.emit(thumb.twoRegisters("mvns", d, n));
  else if (operation === "+") {
    if (d !== n && Math.abs(value) <= 7) {
      machine.emit(thumb.addSmall(d, n, value));
      return;
    }
    if (d !== n) machine.emit(thumb.move(d, n));
    machine.addByte(d, value);
  } else if (value === 0xff || value === 0xffff)
    machine.emit(thumb.twoRegisters(value === 0xff ? "uxtb" : "uxth", d, n));
  else {
    const count = value < 0 ? log2(-value) : 32 - log2(value + 1);
    machine.emit(thumb.shift(value < 0 ? "lsrs" : "lsls", d, n, count));
    machine.emit(thumb.shift(value < 0 ? "lsls" : "lsrs", d, d, count));
  }
}

/** Whether the last instruction of an operation sets the flags by its result. */
export const setsFlags = (code: number): boolean => code < 0x4400;

const SIGNED = { [LESS]: "lt", [EQUAL]: "eq", [GREATER]: "gt" } as const;
const UNSIGNED = { [LESS]: "lo", [EQUAL]: "eq", [GREATER]: "hi" } as const;
const BY_SIGN = { [LESS]: "mi", [EQUAL]: "eq" } as const;

/** The condition that holds for some outcomes, if a table has it or its opposite. */
function conditionIn(
  table: Partial<Record<number, (typeof thumb.CONDITIONS)[number]>>,
  outcomes: number,
  all: number,
): number | undefined {
  const [holds, fails] = [table[outcomes], table[all & ~outcomes]];
  return holds ? thumb.conditionCode(holds) : fails && thumb.opposite(thumb.conditionCode(fails));
}

const OF_DOUBLES = {
  [LESS]: "lo",
  [LESS | EQUAL]: "ls",
  [EQUAL]: "eq",
  [GREATER]: "gt",
  [GREATER | EQUAL]: "ge",
} as const;

/** The condition on which a branch takes its first edge, once its operands have been compared. */
export function conditionOf({ domain, outcomes }: Exit): number {
  if (domain === "double") return conditionIn(OF_DOUBLES, outcomes, LESS | EQUAL | GREATER | UNORDERED)!;
  return conditionIn(domain === "signed" ? SIGNED : UNSIGNED, outcomes, LESS | EQUAL | GREATER)!;
}

/** Compares the words of a branch, and gives its condition. */
export function writeComparison(machine: Machine, exit: Exit): number {
  const [left, right] = exit.args as [Node, Node];
  if (machine.flagsOf === left && right === wordNode(0) && exit.domain === "signed") {
    const condition = conditionIn(BY_SIGN, exit.outcomes, LESS | EQUAL | GREATER);
    if (condition !== undefined) return condition;
  }
  const n = machine.obtain(left);
  if (isWord(right) && isByte(right.value)) machine.emit(thumb.withByte("cmp", n, right.value));
  else if (
    isWord(right) &&
    right.value < 0 &&
    right.value >= -7 &&
    exit.domain === "signed" &&
    machine.find(right) === undefined
  ) {
    const sum = machine.scratch();
    machine.emit(thumb.addSmall(sum, n, -right.value));
    machine.set(sum, undefined);
    return conditionOf(exit);
  } else machine.emit(thumb.twoRegisters("cmp", n, machine.obtain(right)));
  machine.compared = exit;
  return conditionOf(exit);
}
