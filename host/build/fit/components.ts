// What each component takes of a board. Code that several share is divided among them.
import { relative } from "node:path";
import { isComponent } from "../../../runtime/network/hidden.ts";
import { isAtom, pathOf, type Atom } from "../../../runtime/network/network.ts";
import type { Firmware } from "../firmware.ts";
import { tokenise } from "../language/output/tokens.ts";
import type { Footprint } from "./footprint.ts";
import type { CycleCount } from "./load.ts";
import { ownersIn } from "./owners.ts";

export interface ComponentCost {
  readonly path: string;
  bytes: number;
  ramBytes: number;
  /** In each second. */
  cycles: number;
  form: "machine code" | "script" | "machine code and script";
  /** For script beside machine code: what made it so. */
  cause?: string | undefined;
}

/** @param transitions How many each atom has, by which instances share the cycles of their code. */
export function componentCosts(
  firmware: Firmware,
  footprint: Footprint,
  ramBlockBytes: number,
  counted: CycleCount | undefined,
  transitions: readonly number[] = [],
): ComponentCost[] {
  const { network, kinds, layout } = firmware;
  const costs = new Map<string, ComponentCost>();
  const places = new Map(network.atoms.map((atom, place) => [atom, place]));

  function costOf(atom: Atom): ComponentCost {
    const { parent } = atom;
    if (!isComponent(atom) && parent && isAtom(parent)) return costOf(parent);
    const path = pathOf(atom);
    if (!costs.has(path)) costs.set(path, { path, bytes: 0, ramBytes: 0, cycles: 0, form: "script" });
    return costs.get(path)!;
  }

  function divide(atoms: readonly Atom[] | undefined, figure: "bytes" | "ramBytes" | "cycles", amount: number): void {
    const weightOf = (atom: Atom): number => (figure === "cycles" ? (transitions[places.get(atom)!] ?? 0) + 1e-9 : 1);
    const whole = atoms?.reduce((sum, atom) => sum + weightOf(atom), 0);
    for (const atom of atoms ?? []) costOf(atom)[figure] += (amount * weightOf(atom)) / whole!;
  }

  for (const atom of network.atoms) costOf(atom);
  const instances = new Map(kinds.map(({ atoms }) => [String(atoms[0]), atoms.map((place) => network.atoms[place]!)]));
  for (const { owner, size } of layout?.spans ?? []) divide(instances.get(owner!), "bytes", size);
  for (const [owner, size] of Object.entries(layout?.ram ?? {})) divide(instances.get(owner), "ramBytes", size);
  for (const [owner, cycles] of counted?.byOwner ?? []) divide(instances.get(owner), "cycles", cycles);

  const scripted = kinds.filter(({ isScript }) => isScript || !layout).flatMap(({ atoms }) => atoms);
  const withScript = network.atoms.filter(({ activity }, place) => activity ?? scripted.includes(place));
  const owners = ownersIn(firmware, withScript);
  const characters = new Map<readonly Atom[] | undefined, number>();
  for (const place of tokenise(firmware.code).places) {
    const atoms = owners.ofCharacter[place];
    characters.set(atoms, (characters.get(atoms) ?? 0) + 1);
  }
  for (const [atoms, count] of characters) divide(atoms, "bytes", count);
  for (const [at, blocks] of footprint.blocksAt) divide(owners.ofCharacter[at], "ramBytes", blocks * ramBlockBytes);
  for (const { start, end, cycles } of counted?.statements ?? []) {
    divide(owners.ofStatement(start, end), "cycles", cycles);
  }
  for (const atom of scripted.map((place) => network.atoms[place]!).filter(({ activity }) => !activity)) {
    costOf(atom).ramBytes += ramBlockBytes * stateBlocks(atom.model.createState(atom.params), ramBlockBytes);
  }

  if (layout) {
    for (const cost of costs.values()) cost.form = "machine code";
    for (const { atoms, isScript, hasScriptDriver, reason } of kinds) {
      const line = layout.scripted.find(({ atom }) => atoms.includes(atom));
      for (const atom of atoms.map((place) => network.atoms[place]!)) {
        const cost = costOf(atom);
        if (isScript && isComponent(atom)) cost.form = "script";
        else if ((isScript || hasScriptDriver) && cost.form !== "script") cost.form = "machine code and script";
        if (line) cost.cause = `${relative(".", line.file)}:${line.line}: ${line.reason}`;
        else cost.cause ??= isScript ? reason : undefined;
      }
    }
  }
  return [...costs.values()];
}

/** A script keeps each field of a state in a variable, and each item of an array under a name. */
function stateBlocks(value: unknown, ramBlockBytes: number, seen = new Set<unknown>()): number {
  if (ArrayBuffer.isView(value)) return 3 + Math.ceil(value.byteLength / ramBlockBytes);
  if (typeof value !== "object" || value === null || seen.has(value)) return 1;
  seen.add(value);
  return Object.values(value).reduce((sum: number, item) => sum + 1 + stateBlocks(item, ramBlockBytes, seen), 0);
}
