// Whether a component can be machine code shows only as it is compiled. One that cannot is generated again as script.
import { indexOfAtom, type Atom, type Network } from "../../runtime/network/network.ts";
import type { MachineLayout, Script } from "./language/output/minifier.ts";

/** A kind of component that has to be script, by its first atom. */
export type Scripted = MachineLayout["scripted"][number];

export class NeedsScript extends Error {
  constructor(readonly scripted: readonly Scripted[]) {
    super(scripted.map(({ reason }) => reason).join("; "));
  }
}

/** Builds with more and more of the network as script, until the rest is machine code. */
export async function withScripted<Built extends Script>(
  network: Network,
  build: (scripted: ReadonlySet<number>) => Promise<Built>,
): Promise<Built> {
  const found = new Map<number, Scripted>();
  for (;;) {
    try {
      const built = await build(new Set(found.keys()));
      return { ...built, layout: built.layout && { ...built.layout, scripted: [...found.values()] } };
    } catch (error) {
      if (!(error instanceof NeedsScript)) throw error;
      const { size } = found;
      for (const each of error.scripted) {
        // Of an instant activity only the work is left to script at first, and then its component too.
        const { parent } = network.atoms[each.atom]!;
        const atom = found.has(each.atom) ? indexOfAtom(network, parent as Atom) : each.atom;
        if (atom >= 0) found.set(atom, { ...each, atom });
      }
      if (found.size === size) throw error;
    }
  }
}
