import { targetsIn, type Atom, type Port } from "../../../../runtime/network/network.ts";
import type { Plan } from "./plan.ts";

/**
 * The order in which imminent atoms take their turns in one step. Atoms that feed one bag must keep the model's
 * order, and a task must precede its owner. Otherwise later atoms, which are mostly downstream, go first:
 * a receiver that has had its turn can take a message at once.
 */
export function turnOrder(plan: Plan, atoms: readonly Atom[]): Atom[] {
  const ordered = new Set<Atom>();
  const waiting = new Set(atoms);
  const sourcesOf = (atom: Atom): Port[] => {
    const { usage, atom: first } = plan.of(atom);
    return atom.outputs.filter((_, place) => usage.sends.has(first.outputs[place]!));
  };
  const ends = new Map(
    atoms.map((atom) => [atom, new Set(sourcesOf(atom).flatMap((port) => targetsIn(plan.network, port)))]),
  );
  const mustPrecede = (first: Atom, second: Atom): boolean =>
    first.parent === second ||
    (first.id < second.id && [...ends.get(first)!].some((end) => ends.get(second)!.has(end)));

  const place = (atom: Atom): void => {
    if (!waiting.delete(atom)) return;
    for (const other of atoms) if (mustPrecede(other, atom)) place(other);
    ordered.add(atom);
  };
  atoms.toReversed().forEach(place);
  return [...ordered];
}
