// All that a kernel remembers between two steps, as JSON. Atoms are named by their paths, so any kernel of the same
// model can go on from it.
import { append } from "../append.ts";
import { messageOf, ModelError, UserError } from "../errors.ts";
import type { Params } from "../model/params.ts";
import { pathOf, type Atom } from "../network/network.ts";
import type { Ticks } from "../time.ts";
import type { Context } from "./context.ts";
import type { Engine } from "./engine.ts";
import { OBJECT, type Memory } from "./memory.ts";
import { restoreState, saveState, type Saved } from "./saved-state.ts";

interface SavedAtom {
  readonly path: string;
  readonly phase: string;
  readonly state: Saved;
  readonly last: Ticks;
  /** Null if it is passive. */
  readonly due: Ticks | null;
}

export interface Snapshot {
  /** The time of the latest step, and how many have run at that time. */
  readonly now: Ticks;
  readonly steps: number;
  readonly atoms: readonly SavedAtom[];
}

export function takeSnapshot({ memory, stepsNow }: Engine, atoms: readonly Atom[]): Snapshot {
  const { objects, doubles, addresses, now } = memory;
  const saved = atoms.map((atom, index): SavedAtom => {
    const state = objects[index * OBJECT.COUNT + OBJECT.STATE] as object;
    const due = doubles[addresses[index]! >> 1]!;
    return {
      path: pathOf(atom),
      phase: objects[index * OBJECT.COUNT + OBJECT.PHASE] as string,
      state: blaming(atom, "saved", () => saveState(state, () => initialState(memory, index))),
      last: doubles[(addresses[index]! >> 1) + 1]!,
      due: due < Infinity ? due : null,
    };
  });
  return { now, steps: stepsNow, atoms: saved };
}

/** A snapshot that is damaged, or is of another model, is refused before anything has changed. */
export function applySnapshot(engine: Engine, atoms: readonly Atom[], snapshot: Snapshot): void {
  const { memory } = engine;
  const { objects, doubles, addresses } = memory;
  if (!isSnapshot(snapshot)) throw new UserError("the saved state is damaged");
  const saved = inOrderOf(atoms, snapshot);
  const states = saved.map(({ state }, index) =>
    blaming(atoms[index]!, "restored", () => restoreState(state, () => initialState(memory, index))),
  );
  saved.forEach(({ phase, last, due }, index) => {
    objects[index * OBJECT.COUNT + OBJECT.STATE] = states[index];
    objects[index * OBJECT.COUNT + OBJECT.PHASE] = phase;
    doubles[addresses[index]! >> 1] = due ?? Infinity;
    doubles[(addresses[index]! >> 1) + 1] = last;
  });
  engine.resume(snapshot.now, snapshot.steps);
}

export function initialState({ objects }: Memory, index: number): object {
  const { model } = objects[index * OBJECT.COUNT + OBJECT.CONTEXT] as Context;
  return model.createState(objects[index * OBJECT.COUNT + OBJECT.PARAMS] as Params);
}

function isSnapshot(given: unknown): boolean {
  const { now = NaN, steps, atoms } = (given ?? {}) as Partial<Snapshot>;
  const isAtom = (atom: Partial<SavedAtom> | null): boolean =>
    typeof atom?.path === "string" &&
    typeof atom.phase === "string" &&
    Number.isSafeInteger(atom.last) &&
    (atom.due === null || (Number.isInteger(atom.due) && atom.due! >= now));
  return Number.isSafeInteger(now) && Number.isSafeInteger(steps) && Array.isArray(atoms) && atoms.every(isAtom);
}

/** Hidden atoms may share a path, and then keep their order. */
function inOrderOf(atoms: readonly Atom[], snapshot: Snapshot): SavedAtom[] {
  const unclaimed = new Map<string, SavedAtom[]>();
  for (const atom of snapshot.atoms) append(unclaimed, atom.path, atom);
  const ordered = atoms.map((atom) => {
    const saved = unclaimed.get(pathOf(atom))?.shift();
    if (!saved) throw new ModelError(pathOf(atom), "is not in the saved state");
    return saved;
  });
  const [extra] = [...unclaimed.values()].flat();
  if (extra) throw new ModelError(extra.path, "is in the saved state, and not in the model");
  return ordered;
}

function blaming<Result>(atom: Atom, verb: string, work: () => Result): Result {
  try {
    return work();
  } catch (cause) {
    throw new ModelError(pathOf(atom), `cannot be ${verb}: ${messageOf(cause)}`, { cause });
  }
}
