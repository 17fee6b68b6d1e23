// Gives each value a home for all its life: a register if one is free, in order of merit, and otherwise a slot.
// Enough registers are always left for each instruction to load the operands that have none.

import type { Procedure } from "../graph.ts";
import { ALL_REGISTERS, FIRST_ON_STACK, REGISTER_COUNT, SAVED_REGISTERS, usualPositions } from "./convention.ts";
import type { Life, Slot } from "./life.ts";
import type { Lifetimes } from "./lifetimes.ts";

function lengthOf({ stretches }: Life): number {
  let length = 0;
  for (let index = 0; index < stretches.length; index += 2) length += stretches[index + 1]! - stretches[index]! + 1;
  return length;
}

/** Gives, for each moment, the set of registers that are homes. */
export function allocate({ start }: Procedure, lifetimes: Lifetimes, incoming: (index: number) => Slot): Uint8Array {
  const { lives, reserved, pressure } = lifetimes;
  const occupied = new Uint8Array(reserved.length);
  /** The registers that some value would like. */
  const coveted = new Uint8Array(reserved.length);

  const mark = ({ stretches }: Life, sets: Uint8Array, registers: number): void => {
    for (let index = 0; index < stretches.length; index += 2) {
      for (let moment = stretches[index]!; moment <= stretches[index + 1]!; moment++) sets[moment]! |= registers;
    }
  };
  const union = ({ stretches }: Life, sets: Uint8Array): number => {
    let registers = 0;
    for (let index = 0; index < stretches.length; index += 2) {
      for (let moment = stretches[index]!; moment <= stretches[index + 1]!; moment++) registers |= sets[moment]!;
    }
    return registers;
  };
  /** Adds to the pressure wherever a value is only waiting, and gives the most that there then is. */
  const press = ({ stretches, operandAt }: Life, change: number): number => {
    let most = 0;
    for (const moment of operandAt) pressure[moment]! -= change;
    for (let index = 0; index < stretches.length; index += 2) {
      for (let moment = stretches[index]!; moment <= stretches[index + 1]!; moment++) {
        if ((pressure[moment]! += change) > most) most = pressure[moment]!;
      }
    }
    return most;
  };
  const allowedFor = (life: Life): number => {
    const toggleKept = (): void => {
      for (let index = 0; index < life.keptIn.length; index += 2)
        reserved[life.keptIn[index]!]! ^= 1 << life.keptIn[index + 1]!;
    };
    toggleKept();
    const allowed = ALL_REGISTERS & ~union(life, reserved);
    toggleKept();
    return allowed;
  };

  const candidates = [...new Set(lives.values())].map((life) => {
    const allowed = allowedFor(life);
    const best = Math.max(...life.hints);
    if (best > 0) mark(life, coveted, allowed & (1 << life.hints.indexOf(best)));
    return { life, allowed, merit: life.weight / Math.sqrt(lengthOf(life) + 12) + (allowed & 0b1111 ? best : 0) };
  });

  for (const { life, allowed } of candidates.sort((a, b) => b.merit - a.merit)) {
    const free = allowed & ~union(life, occupied);
    if (free === 0) continue;
    if (press(life, 1) > REGISTER_COUNT) {
      press(life, -1);
      continue;
    }
    const scores = [...life.hints];
    for (const value of life.partners) {
      const partner = lives.get(value)!;
      if (typeof partner.home === "number") scores[partner.home]! += 0.9;
      else partner.hints.forEach((count, register) => (scores[register]! += count > 0 ? 0.5 : 0));
    }
    const avoided = union(life, coveted);
    let [home, bestScore] = [0, -Infinity];
    scores.forEach((score, register) => {
      const bit = 1 << register;
      score -= (avoided & bit && life.hints[register] === 0 ? 0.7 : 0) + (SAVED_REGISTERS & bit ? 0.2 : 0);
      if (free & bit && score > bestScore) [home, bestScore] = [register, score];
    });
    life.home = home;
    mark(life, occupied, 1 << home);
  }

  usualPositions(start.parameters.length).forEach((position, index) => {
    if (position >= FIRST_ON_STACK) lives.get(start.parameters[index]!)!.home ??= incoming(position - FIRST_ON_STACK);
  });
  for (const { life } of candidates) life.home ??= { area: "local", index: 0, isRead: false };
  return occupied;
}

/** Numbers the local slots that are read, sharing those that are never in use at once, and gives how many there are. */
export function numberSlots({ lives, starts }: Lifetimes): number {
  const extents = [...new Set(lives.values())].flatMap(({ home, stretches, values }) => {
    if (typeof home !== "object" || home.area !== "local" || !home.isRead) return [];
    // A parameter is written on the way out of the blocks before its own.
    const edges = values.flatMap(({ operation, block }) => (operation === "parameter" ? block!.incoming : []));
    const moments = [stretches[0]!, stretches.at(-1)!, ...edges.map(({ from }) => starts[from.index + 1]! - 1)];
    return { home, first: Math.min(...moments), last: Math.max(...moments) };
  });
  const busyUntil: number[] = [];
  for (const { home, first, last } of extents.sort((a, b) => a.first - b.first)) {
    const free = busyUntil.findIndex((moment) => moment < first);
    home.index = free < 0 ? busyUntil.length : free;
    busyUntil[home.index] = last;
  }
  return busyUntil.length;
}
