import type { AtomList } from "./atom-list.ts";

const ABSENT = -1;

/** The atoms that have a deadline, earliest first. It reads their times from `due`, so no call boxes a number. */
export class Agenda {
  private readonly heap: Int32Array;
  private readonly places: Int32Array;
  private size = 0;

  constructor(private readonly due: Float64Array) {
    this.heap = new Int32Array(due.length);
    this.places = new Int32Array(due.length).fill(ABSENT);
  }

  /** An atom that no other comes before, or -1. */
  first(): number {
    return this.size > 0 ? this.heap[0]! : ABSENT;
  }

  /** Moves every atom that is due first to `list`. */
  takeFirst(list: AtomList): void {
    const { heap, due } = this;
    const time = due[heap[0]!]!;
    while (this.size > 0 && due[heap[0]!] === time) {
      list.push(heap[0]!);
      this.remove(heap[0]!);
    }
  }

  add(atom: number): void {
    this.settle(atom, this.size++);
  }

  remove(atom: number): void {
    const place = this.places[atom]!;
    if (place === ABSENT) return;
    this.places[atom] = ABSENT;
    if (place < --this.size) this.settle(this.heap[this.size]!, place);
  }

  private settle(atom: number, place: number): void {
    const { heap, places, due, size } = this;
    const time = due[atom]!;
    for (let parent = (place - 1) >> 1; place > 0 && due[heap[parent]!]! > time; parent = (place - 1) >> 1) {
      places[(heap[place] = heap[parent]!)] = place;
      place = parent;
    }
    for (let child = 2 * place + 1; child < size; child = 2 * place + 1) {
      if (child + 1 < size && due[heap[child + 1]!]! < due[heap[child]!]!) child++;
      if (due[heap[child]!]! >= time) break;
      places[(heap[place] = heap[child]!)] = place;
      place = child;
    }
    places[(heap[place] = atom)] = place;
  }
}
