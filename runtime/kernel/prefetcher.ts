import { FIELD, OBJECT, type Memory } from "./memory.ts";

const { OBJECTS, AFTER } = FIELD;
const { STATE, COUNT } = OBJECT;

/** Below this many atoms, a model stays in the processor's cache. */
const MIN_ATOMS = 16_384;
const DAYS = 64;

/**
 * In a large model a step waits for one cache miss after another. This reads the records and states of the atoms
 * that are due soon, many at a time, so that their misses overlap. It changes nothing.
 */
export class Prefetcher {
  /** Keeps the reads from being optimised away. */
  checksum = 0;
  private readonly atoms = new Int32Array(2 * DAYS);
  private batch = -1;

  static for(memory: Memory): Prefetcher | undefined {
    return memory.addresses.length < MIN_ATOMS ? undefined : new Prefetcher(memory);
  }

  private constructor(private readonly memory: Memory) {}

  lookAhead(dayOfYear: number): void {
    const batch = dayOfYear & -DAYS;
    if (batch !== this.batch) this.read((this.batch = batch));
  }

  /** The loops are short and do not branch on what they read, so that many reads are under way at once. */
  private read(firstDay: number): void {
    const { atoms } = this;
    const { words, objects, calendar } = this.memory;
    let count = 0;
    let sum = 0;
    for (let day = calendar.address + firstDay, end = day + DAYS; day < end; day++) {
      count += -(atoms[count] = words[day]!) >>> 31;
    }
    for (let index = 0, heads = count; index < heads; index++) {
      count += -(atoms[count] = words[atoms[index]! + AFTER]!) >>> 31;
    }
    for (let index = 0; index < count; index++) {
      const atom = atoms[index]!;
      sum ^= words[atom + 16]! ^ words[atom + 32]!;
      atoms[index] = words[atom + OBJECTS]! + STATE;
    }
    for (let index = 0; index < count; index++) sum += +(objects[atoms[index]!] === undefined);
    for (let index = 0; index < count; index++) {
      sum += +Array.isArray(objects[atoms[index]!]) + +Array.isArray(objects[atoms[index]! + COUNT]);
    }
    this.checksum = sum | 0;
  }
}
