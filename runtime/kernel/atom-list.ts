import { FIELD } from "./memory.ts";

const { NEXT } = FIELD;

/** Atoms linked through their records, so each is in at most one list. 0 ends it. */
export class AtomList {
  first = 0;
  private last = 0;
  private shuffled = false;

  constructor(private readonly words: Int32Array) {}

  push(atom: number): void {
    const { words, last } = this;
    words[atom + NEXT] = 0;
    this.last = atom;
    if (last === 0) this.first = atom;
    else {
      words[last + NEXT] = atom;
      if (last > atom) this.shuffled = true;
    }
  }

  /** Empties the list, and returns the first of its atoms, which stay linked. */
  take(): number {
    const { first } = this;
    this.first = this.last = 0;
    return first;
  }

  /** Takes over the atoms of an ordered list. This one must be empty. */
  adopt(other: AtomList): void {
    this.last = other.last;
    this.first = other.take();
  }

  sort(): void {
    while (this.shuffled) this.mergeRuns();
  }

  /** One pass of a natural merge sort, which has little to do for a list that is nearly in order. */
  private mergeRuns(): void {
    const { words } = this;
    this.shuffled = false;
    for (let rest = this.take(); rest !== 0;) {
      let left = rest;
      let right = this.cutRun(left);
      rest = right && this.cutRun(right);
      while ((left | right) !== 0) {
        const atom = right === 0 || (left !== 0 && left < right) ? left : right;
        if (atom === left) left = words[atom + NEXT]!;
        else right = words[atom + NEXT]!;
        this.push(atom);
      }
    }
  }

  /** Ends a chain where its order first breaks, and returns what came after. */
  private cutRun(atom: number): number {
    const { words } = this;
    let next = words[atom + NEXT]!;
    while (next > atom) next = words[(atom = next) + NEXT]!;
    words[atom + NEXT] = 0;
    return next;
  }
}
