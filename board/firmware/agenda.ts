// The scheduler of a model that runs as machine code. Atoms are numbers, and every list has its room from the start.
// Those that are due in the next step are linked in the order of their turns, and later ones are in a binary heap.
import type { Ticks } from "../../runtime/time.ts";

/** What the agenda runs. */
export interface Scheduled {
  /** During a step its time, and between steps the time of the next. */
  now: Ticks;
  /** The atom whose handler is running. */
  atom: number;
  readonly beginStep: () => void;
  /** An imminent atom's output and internal transition. It may schedule only itself and atoms of a lower rank. */
  readonly takeTurn: (atom: number) => void;
  /** The transition of an atom that has been queued. */
  readonly receive: (atom: number) => void;
  /** Throws, because time does not advance. */
  readonly stall: () => void;
}

export interface Agenda {
  /** Makes an atom due at a time from now to Infinity. */
  readonly hold: (atom: number, time: Ticks) => void;
  /** The same for now, and for Infinity. */
  readonly wake: (atom: number) => void;
  readonly cancel: (atom: number) => void;
  readonly timeOf: (atom: number) => Ticks;
  /** Has the atom receive once, when all have had their turns in this step. */
  readonly enqueue: (atom: number) => void;
  /** Lets the queued atoms receive, and moves on to the time of the next step. */
  readonly endStep: () => void;
  /** Runs every step that is due by `limit`, and gives the time of the next. */
  readonly advance: (limit: Ticks) => Ticks;
}

/** The heap's first item is its size, and its second the earliest atom. */
const SIZE = 0;
const TOP = 1;
const IDLE = 0;

/**
 * @param order Each atom's rank, from 0. Within a step, a lower one has its turn earlier.
 * @param mostSteps In one instant.
 */
export function createAgenda(order: readonly number[], mostSteps: number, model: Scheduled): Agenda {
  /** Ends a linked list, and is also where its first link is kept. */
  const END = order.length;
  const READY = END + 1;
  const Numbers = READY < 256 ? Uint8Array : Uint16Array;
  const ranks = Numbers.from([...order, END]);
  /** IDLE, READY, or a place in the heap. */
  const places = new Numbers(END);
  const heap = new Numbers(END + TOP);
  const times = new Float64Array(END);
  const nextReady = new Numbers(END + 1).fill(END, END);
  const nextQueued = new Numbers(END + 1).fill(END, END);
  const isQueued = new Uint8Array(END);
  /** Atoms mostly wake in rising or falling order, so one belongs just after the latest or at the front. */
  const woken = { latest: END };

  function wake(atom: number): void {
    if (places[atom]) cancel(atom);
    places[atom] = READY;
    const rank = ranks[atom]!;
    let before = ranks[woken.latest]! < rank ? woken.latest : END;
    while (ranks[nextReady[before]!]! < rank) before = nextReady[before]!;
    nextReady[atom] = nextReady[before]!;
    nextReady[before] = woken.latest = atom;
  }

  function cancel(atom: number): void {
    const place = places[atom]!;
    if (place === READY) {
      let before = END;
      while (nextReady[before] !== atom) before = nextReady[before]!;
      nextReady[before] = nextReady[atom]!;
      woken.latest = before;
    } else if (place) {
      const size = heap[SIZE]!;
      heap[SIZE] = size - 1;
      if (place < size) settle(heap[size]!, place);
    }
    places[atom] = IDLE;
  }

  function hold(atom: number, time: Ticks): void {
    if (time === model.now) {
      wake(atom);
      return;
    }
    if (places[atom]) cancel(atom);
    if (time === Infinity) return;
    times[atom] = time;
    heap[SIZE] = heap[SIZE]! + 1;
    settle(atom, heap[SIZE]);
  }

  /** Moves a gap in the heap up or down to where the atom belongs, and fills it. */
  function settle(atom: number, gap: number): void {
    const time = times[atom]!;
    const size = heap[SIZE]!;
    for (;;) {
      let other = gap >> 1;
      if (!other || time >= times[heap[other]!]!) {
        other = gap << 1;
        if (other < size && times[heap[other | 1]!]! < times[heap[other]!]!) other |= 1;
        if (other > size || time <= times[heap[other]!]!) break;
      }
      places[(heap[gap] = heap[other]!)] = gap;
      gap = other;
    }
    heap[gap] = atom;
    places[atom] = gap;
  }

  function timeOf(atom: number): Ticks {
    return places[atom] === READY ? model.now : places[atom] ? times[atom]! : Infinity;
  }

  function enqueue(atom: number): void {
    if (isQueued[atom]) return;
    isQueued[atom] = 1;
    nextQueued[atom] = nextQueued[END]!;
    nextQueued[END] = atom;
  }

  function endStep(): void {
    for (let atom = nextQueued[END]!; atom !== END; atom = nextQueued[atom]!) {
      isQueued[atom] = 0;
      model.atom = atom;
      model.receive(atom);
    }
    nextQueued[END] = END;
    if (nextReady[END] === END) model.now = heap[SIZE] ? times[heap[TOP]!]! : Infinity;
  }

  function advance(limit: Ticks): Ticks {
    while (model.now <= limit) {
      while (heap[SIZE] && times[heap[TOP]!] === model.now) wake(heap[TOP]!);
      for (let steps = 0; nextReady[END] !== END; steps = (steps + 1) | 0) {
        let atom = nextReady[END]!;
        model.atom = atom;
        if (steps >= mostSteps) model.stall();
        model.beginStep();
        // Whatever wakes from here on is for the next step.
        nextReady[END] = woken.latest = END;
        while (atom !== END) {
          const following = nextReady[atom]!;
          places[atom] = IDLE;
          model.atom = atom;
          model.takeTurn(atom);
          atom = following;
        }
        endStep();
      }
    }
    return model.now;
  }

  return { hold, wake, cancel, timeOf, enqueue, endStep, advance };
}
