import { FIELD, OBJECT, type Memory } from "./memory.ts";

const { OBJECTS, AFTER, RECEIVER } = FIELD;
const { STATE } = OBJECT;

/** Below this many atoms, a model stays in the processor's cache. */
const MIN_ATOMS = 16_384;
const DAYS = 64;
/** Words in a line of the cache. */
const LINE = 16;

/**
 * In a large model a step waits for one cache miss after another. This reads the records and states of the atoms
 * that are due soon, and of their first receivers, many at a time, so that their misses overlap. It changes nothing.
 */
export class Prefetcher {
  /** Keeps the reads from being optimised away. */
  checksum = 0;
  private readonly atoms = new Int32Array(4 * DAYS);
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
    // The first two atoms of each day. The shift gives 1 for an atom, and 0 for none.
    for (let day = calendar.address + firstDay, end = day + DAYS; day < end; day++) {
      count += -(atoms[count] = words[day]!) >>> 31;
    }
    for (let index = 0, heads = count; index < heads; index++) {
      count += -(atoms[count] = words[atoms[index]! + AFTER]!) >>> 31;
    }
    for (let index = 0; index < count; index++) atoms[count + index] = words[atoms[index]! + RECEIVER]!;
    count *= 2;
    for (let index = 0; index < count; index++) {
      const atom = atoms[index]!;
      sum ^= words[atom]! ^ words[atom + LINE]!;
      atoms[index] = words[atom + OBJECTS]! + STATE;
    }
    for (let index = 0; index < count; index++) sum += Number(objects[atoms[index]!] === undefined);
    // Asking what kind of object a state is reads its first word.
    for (let index = 0; index < count; index++) sum += Number(Array.isArray(objects[atoms[index]!]));
    this.checksum = sum | 0;
  }
}
