// Finds instructions that come in the same order in several places, and keeps one copy of them.

import { call, isBarrier, Item, jump, keyOf, Label, labelItem, plain, type Section, usualSize } from "../code.ts";
import * as thumb from "../instructions.ts";

const MOST_ITEMS = 32;
/** A second round finds what repeats among the calls that the first one made. */
const ROUNDS = 2;

/** What the one copy is. */
type Form =
  /** A routine that calls nothing. */
  | "leaf"
  /** A routine whose only call is its last instruction, and so becomes a jump. */
  | "prelude"
  /** A routine that saves lr. */
  | "framed"
  /** The end of a routine, which stays where it is and is jumped to. */
  | "ending";

/** The bytes that each use takes, and those that the copy takes besides the instructions. A far jump takes 4. */
const COSTS = { leaf: [4, 2], prelude: [4, -2], framed: [4, 4], ending: [3, -3] } as const;

interface Repeat {
  starts: number[];
  readonly length: number;
  readonly bytes: number;
  readonly form: Form;
}

const gainOf = ({ starts, bytes, form }: Repeat): number =>
  starts.length * (bytes - COSTS[form][0]) - bytes - COSTS[form][1];

const isCall = ({ kind, value }: Item): boolean =>
  kind === "call" || (kind === "plain" && thumb.isCallByRegister(value));

const usesStack = ({ kind, value, usesFrame }: Item): boolean =>
  usesFrame || (kind === "plain" && thumb.usesStack(value));

/** Whether an item would do something else in a routine of its own. */
const isRooted = ({ kind, value }: Item): boolean =>
  kind === "plain" && (thumb.stackGrowth(value) !== 0 || thumb.movesLink(value));

/** Gives the sections again, with the new routines among them. */
export function outline(sections: readonly Section[]): Section[] {
  let all = [...sections];
  for (let round = 0; round < ROUNDS; round++)
    all = withRoutines(all, outlineOnce(all.filter(({ savesLink }) => savesLink)));
  return all;
}

/** A prelude goes just before the routine that it leads to. The rest go last, and so just before the library. */
function withRoutines(sections: readonly Section[], routines: readonly Section[]): Section[] {
  const before = new Map<Label | undefined, Section[]>(sections.map(({ items }) => [items[0]!.target, []]));
  const [others, last] = [[] as Section[], [] as Section[]];
  for (const routine of routines) {
    const { kind, target } = routine.items.at(-1)!;
    (kind === "tailCall" ? (before.get(target) ?? last) : others).push(routine);
  }
  return [...others, ...sections.flatMap((section) => [...before.get(section.items[0]!.target)!, section]), ...last];
}

function outlineOnce(sections: readonly Section[]): Section[] {
  const items = sections.flatMap((section) => section.items);
  const isTaken = new Uint8Array(items.length);
  const replacements = new Map<Item, Item[]>();
  const routines: Section[] = [];

  // A repeat that has lost some of its places to a better one waits for its turn again.
  const byGain: Repeat[][] = [];
  const queue = (repeat: Repeat): unknown => gainOf(repeat) > 0 && (byGain[gainOf(repeat)] ??= []).push(repeat);
  findRepeats(items).forEach(queue);
  for (let gain = byGain.length - 1; gain > 0; gain--) {
    for (const repeat of byGain[gain] ?? []) {
      const { length } = repeat;
      let free = 0;
      repeat.starts = repeat.starts.filter((start) => {
        if (start < free || isTaken.subarray(start, start + length).includes(1)) return false;
        free = start + length;
        return true;
      });
      if (gainOf(repeat) < gain) {
        if (repeat.starts.length > 1) queue(repeat);
        continue;
      }
      for (const start of repeat.starts) isTaken.fill(1, start, start + length);
      const copies = repeat.starts.map((start) => items.slice(start, start + length));
      const routine = replace(copies, repeat.form, replacements);
      if (routine) routines.push(routine);
    }
  }
  for (const section of sections) section.items = section.items.flatMap((item) => replacements.get(item) ?? item);
  return routines;
}

function findRepeats(items: readonly Item[]): Repeat[] {
  const keys = items.map((item) => (item.usesFrame ? undefined : keyOf(item)));
  const repeats: Repeat[] = [];
  /** Splits places whose first items are the same by the item after those. */
  const extend = (starts: readonly number[], length: number): void => {
    const groups = new Map<number, number[]>();
    for (const start of starts) {
      const key = keys[start + length];
      if (key === undefined) continue;
      const group = groups.get(key);
      if (group) group.push(start);
      else groups.set(key, [start]);
    }
    for (const group of groups.values()) {
      if (group.length < 2) continue;
      const sequence = items.slice(group[0], group[0]! + length + 1);
      const form = length > 0 ? formOf(sequence) : undefined;
      if (form) repeats.push({ starts: group, length: length + 1, bytes: bytesOf(sequence), form });
      if (length < MOST_ITEMS && !isBarrier(sequence[length]!)) extend(group, length + 1);
    }
  };
  extend([...items.keys()], 0);
  return repeats;
}

/** A literal counts for some of its word in a pool, too. */
const bytesOf = (items: readonly Item[]): number =>
  items.reduce((sum, item) => sum + usualSize(item) + (item.kind === "literal" ? 1 : 0), 0);

function formOf(sequence: readonly Item[]): Form | undefined {
  const last = sequence.at(-1)!;
  if (isBarrier(last)) return "ending";
  if (sequence.some(isRooted)) return undefined;
  const firstCall = sequence.findIndex(isCall);
  if (firstCall < 0) return "leaf";
  if (firstCall === sequence.length - 1 && last.kind === "call") return "prelude";
  return sequence.every((item) => !usesStack(item) || belowFrame(item)) ? "framed" : undefined;
}

/** A load or store by sp, as it is in a routine that has pushed the smallest frame, if it still reaches. */
function belowFrame({ kind, value }: Item): Item | undefined {
  const words = thumb.countRegisters(thumb.SMALLEST_FRAME);
  return kind === "plain" && thumb.isSlotAccess(value) && (value & 0xff) + words <= 0xff
    ? plain(value + words)
    : undefined;
}

function replace(copies: readonly Item[][], form: Form, replacements: Map<Item, Item[]>): Section | undefined {
  const label = new Label();
  const kept = copies[copies.length >> 1]!;
  const usesFrame = kept.some(usesStack);
  for (const copy of copies) {
    const first = copy[0]!;
    if (form === "ending" && copy === kept) {
      replacements.set(first, [labelItem(label), first]);
      continue;
    }
    for (const item of copy) replacements.set(item, []);
    const use = form === "ending" ? jump(label) : call(label);
    replacements.set(first, [Object.assign(use, { owner: first.owner, usesFrame })]);
  }
  if (form === "ending") return undefined;

  const body = {
    leaf: () => [...kept, plain(thumb.bx(thumb.LR))],
    prelude: () => [...kept.slice(0, -1), new Item("tailCall", 0, kept.at(-1)!.target)],
    framed: () => [
      plain(thumb.push(thumb.SMALLEST_FRAME)),
      ...kept.map((item) => belowFrame(item) ?? item),
      plain(thumb.pop(thumb.SMALLEST_FRAME | (1 << thumb.PC))),
    ],
  }[form]();
  const { owner } = kept[0]!;
  const isOwned = copies.every(([first]) => first!.owner === owner);
  for (const item of body) item.owner = isOwned ? owner : undefined;
  return { name: "shared instructions", items: [labelItem(label), ...body], savesLink: form === "framed" };
}
