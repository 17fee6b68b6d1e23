import { FIELD, type Memory } from "./memory.ts";

/** An atom in the heap is in no list, so its link is free to hold its place. */
const PLACE = FIELD.AFTER;

/** A binary heap of atoms, earliest first. */
export class Heap {
  readonly items: Int32Array;
  size = 0;
  private readonly words: Int32Array;
  private readonly doubles: Float64Array;

  constructor({ words, doubles, addresses }: Memory) {
    this.items = new Int32Array(addresses.length);
    this.words = words;
    this.doubles = doubles;
  }

  /** Adds an atom to the empty heap. */
  start(atom: number): void {
    this.words[(this.items[0] = atom) + PLACE] = 0;
    this.size = 1;
  }

  add(atom: number): void {
    this.rise(atom, this.size++);
  }

  remove(vacated: number): void {
    const { items, words, doubles } = this;
    const size = --this.size;
    const atom = items[size]!;
    if (atom === vacated) return;
    let place = words[vacated + PLACE]!;
    for (let child = 2 * place + 1; child < size; child = 2 * place + 1) {
      if (child + 1 < size && doubles[items[child + 1]! >> 1]! < doubles[items[child]! >> 1]!) child++;
      if (doubles[items[child]! >> 1]! >= doubles[atom >> 1]!) break;
      words[(items[place] = items[child]!) + PLACE] = place;
      place = child;
    }
    this.rise(atom, place);
  }

  private rise(atom: number, place: number): void {
    const { items, words, doubles } = this;
    while (place > 0) {
      const parent = items[(place - 1) >> 1]!;
      if (doubles[parent >> 1]! <= doubles[atom >> 1]!) break;
      words[(items[place] = parent) + PLACE] = place;
      place = (place - 1) >> 1;
    }
    words[(items[place] = atom) + PLACE] = place;
  }
}
