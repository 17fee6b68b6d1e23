import type { Ticks } from "../time.ts";
import type { AtomList } from "./atom-list.ts";
import { Heap } from "./heap.ts";
import { FIELD, ROLES, type Memory } from "./memory.ts";
import { Prefetcher } from "./prefetcher.ts";

const { ROLE, BEFORE, AFTER } = FIELD;
const { IMMINENT } = ROLES;

// In a day's list, AFTER is the next atom or 0, and BEFORE is the address of the word that leads to this one.
// Otherwise BEFORE is one of these.
const ABSENT = 0;
const TODAY = 1;

/** The wasted work that each step may cause before the length of a day is reconsidered. */
const ALLOWANCE = 6;
const DAYS_PER_STEP = 2;
/** In days per tick. With it, the heap does everything. */
const ENDLESS_DAY = 2 ** -64;

/**
 * The atoms that have a deadline, as a calendar queue. Each later day is an unordered list, and today is a heap.
 * A day is kept a little shorter than the gap between steps, so most operations take constant time. When times are
 * too uneven for that, it is about as good as the heap alone.
 */
export class Agenda {
  /** When the first atom is due, as of the last `findFirst`. */
  first: Ticks = Infinity;

  private readonly heap: Heap;
  private readonly prefetcher: Prefetcher | undefined;
  private readonly words: Int32Array;
  private readonly doubles: Float64Array;
  private readonly addresses: Int32Array;
  private readonly calendar: number;
  private readonly dayMask: number;
  /** How many atoms are in the lists. */
  private filed = 0;

  private daysPerTick = ENDLESS_DAY;
  private today = 0;
  private reviewedAt: Ticks = NaN;
  private steps = 0;
  private waste = 0;

  constructor(memory: Memory) {
    this.heap = new Heap(memory);
    this.prefetcher = Prefetcher.for(memory);
    this.words = memory.words;
    this.doubles = memory.doubles;
    this.addresses = memory.addresses;
    this.calendar = memory.calendar.address;
    this.dayMask = memory.calendar.days - 1;
  }

  findFirst(): void {
    const { heap } = this;
    if (heap.size === 0 && this.filed > 0) this.turnPages();
    if (this.waste > this.dayMask) this.review();
    // Not a ternary: V8 would box the time to merge it with the global Infinity.
    if (heap.size === 0) this.first = Infinity;
    else this.first = this.doubles[heap.items[0]! >> 1]!;
  }

  /** Makes every atom that is due at `first` imminent, and moves it to `list`, in order. */
  takeFirst(list: AtomList): void {
    const { heap, words, doubles, first } = this;
    this.steps = (this.steps + 1) | 0;
    do {
      // The last leaf costs nothing to remove, and is nearly always due too.
      let atom = heap.items[heap.size - 1]!;
      if (doubles[atom >> 1] === first) heap.size--;
      else if (doubles[(atom = heap.items[0]!) >> 1] === first) this.removeToday(atom);
      else break;
      words[atom + BEFORE] = ABSENT;
      words[atom + ROLE] = IMMINENT;
      list.push(atom);
    } while (heap.size > 0);
    list.sort();
  }

  add(atom: number): void {
    const { words } = this;
    const day = Math.floor(this.doubles[atom >> 1]! * this.daysPerTick);
    if (day <= this.today) {
      words[atom + BEFORE] = TODAY;
      this.heap.add(atom);
      return;
    }
    const link = this.calendar + (day & this.dayMask);
    const next = words[link]!;
    words[link] = atom;
    words[atom + BEFORE] = link;
    words[atom + AFTER] = next;
    // With no next atom this writes to the reserved words, which is quicker than to ask.
    words[next + BEFORE] = atom + AFTER;
    this.filed++;
  }

  /** Call it before the atom's time changes. */
  remove(atom: number): void {
    const { words } = this;
    const link = words[atom + BEFORE]!;
    if (link === ABSENT) return;
    words[atom + BEFORE] = ABSENT;
    if (link === TODAY) this.removeToday(atom);
    else {
      words[(words[link] = words[atom + AFTER]!) + BEFORE] = link;
      this.filed--;
    }
  }

  /** Forgets every atom, and what it has learnt of their pace. */
  clear(): void {
    const { words } = this;
    for (const atom of this.addresses) words[atom + BEFORE] = ABSENT;
    words.fill(0, this.calendar);
    this.filed = this.heap.size = this.today = this.steps = this.waste = 0;
    this.daysPerTick = ENDLESS_DAY;
    this.reviewedAt = NaN;
  }

  private removeToday(atom: number): void {
    this.waste += 2 * (32 - Math.clz32(this.heap.size));
    this.heap.remove(atom);
  }

  /** Goes on to the next day that has an atom, or gives up after too much wasted work. */
  private turnPages(): void {
    const { words, doubles, heap, calendar, dayMask, daysPerTick } = this;
    let { today, waste } = this;
    do {
      const link = calendar + (++today & dayMask);
      for (let atom = words[link]!, next; atom !== 0; atom = next) {
        next = words[atom + AFTER]!;
        if (doubles[atom >> 1]! * daysPerTick >= today + 1) waste++;
        else {
          const before = words[atom + BEFORE]!;
          words[before] = next;
          words[next + BEFORE] = before;
          words[atom + BEFORE] = TODAY;
          this.filed--;
          if (heap.size === 0) heap.start(atom);
          else heap.add(atom);
        }
      }
    } while (heap.size === 0 && ++waste <= 2 * dayMask);
    this.prefetcher?.lookAhead(today & dayMask);
    this.today = today;
    this.waste = waste;
  }

  private review(): void {
    const stuck = this.heap.size === 0 && this.filed > 0;
    if (stuck || this.waste > ALLOWANCE * this.steps) this.calibrate();
    this.reviewedAt = this.first;
    this.steps = this.waste = 0;
  }

  /** Sets the length of a day from the mean gap between the steps since the last review, and files every atom again. */
  private calibrate(): void {
    const { words, doubles, addresses, calendar } = this;
    let earliest = Infinity;
    for (const atom of addresses)
      if (words[atom + BEFORE] !== ABSENT) earliest = Math.min(earliest, doubles[atom >> 1]!);
    if (earliest === Infinity) return;
    this.daysPerTick =
      Math.min(1, (DAYS_PER_STEP * this.steps) / (earliest - this.reviewedAt), 2 ** 52 / earliest) || ENDLESS_DAY;
    this.today = Math.floor(earliest * this.daysPerTick);
    this.first = earliest;
    this.filed = this.heap.size = 0;
    words.fill(0, calendar);
    for (const atom of addresses) if (words[atom + BEFORE] !== ABSENT) this.add(atom);
  }
}
