// Gives code its addresses: places the pools of literals, lengthens the branches that do not reach, and encodes it all.

import type { Span } from "../../ir.ts";
import { isBarrier, type Item, type Section } from "../code.ts";
import * as thumb from "../instructions.ts";
import { alignedSize } from "../places.ts";
import { encodeForm, sizeOfForm } from "./forms.ts";

/** An item as it is laid out. */
interface Placed {
  readonly item: Item;
  readonly section: Section;
  readonly endsSection: boolean;
  address: number;
  /** For an item that has a target, how many times it has been lengthened. */
  form: number;
  pool: Pool | undefined;
}

/** Literals are told apart by their values, but each address is its own. */
class Pool {
  readonly indices = new Map<number | Placed, number>();
  /** The last address at which it can start. */
  deadline = Infinity;
  address = 0;
  /** Where a jump over it is, if code runs into it. */
  jumpAt: number | undefined;
}

const literalOf = (placed: Placed): number | Placed => (placed.item.kind === "address" ? placed : placed.item.value);

const needsLiteral = ({ item }: Placed): boolean => item.kind === "literal" || item.kind === "address";

/** Sections of data come after those of code, and are each aligned to a word. */
export function link(code: readonly Section[], data: readonly Section[]): { bytes: Uint8Array; spans: Span[] } {
  const placed = placedItems(code);
  const jumps = placed.filter(({ item }) => ["branch", "tailCall", "landing", "table"].includes(item.kind));
  let pools: Pool[];
  let end: number;
  for (;;) {
    ({ pools, end } = layOut(placed));
    let grew = false;
    for (const each of jumps) {
      if (encodeForm(each.item, each.form, each.address)) continue;
      each.form++;
      grew = true;
    }
    if (!grew) break;
  }
  const placedData = placedItems(data);
  for (const each of placedData) {
    end = each.address = alignedSize(end);
    if (each.item.kind === "label") each.item.target!.address = end;
    end += each.item.bytes?.length ?? 0;
  }
  const bytes = new Uint8Array(end);
  for (const { item, address } of placedData) bytes.set(item.bytes ?? [], address);
  encode(placed, pools, new DataView(bytes.buffer));
  return { bytes, spans: spansOf([...placed, ...placedData], end) };
}

function placedItems(sections: readonly Section[]): Placed[] {
  const placed: Placed[] = [];
  sections.forEach((section, index) => {
    const following = sections[index + 1]?.items[0]!.target;
    const last = section.items.at(-1)!;
    const runsOn = isBarrier(last) && (last.kind === "branch" || last.kind === "tailCall") && last.target === following;
    for (const item of runsOn ? section.items.slice(0, -1) : section.items) {
      placed.push({ item, section, endsSection: item === last, address: 0, form: 0, pool: undefined });
    }
  });
  return placed;
}

/** A pool is put off for as long as its loads still reach it, and goes where control does not pass if it can. */
function layOut(placed: readonly Placed[]): { pools: Pool[]; end: number } {
  const pools: Pool[] = [];
  let address = 0;
  for (let first = 0; first < placed.length;) {
    const { count, isOpen } = extentOfPool(placed, first, address);
    const pool = new Pool();
    for (const each of placed.slice(first, (first += count))) {
      each.address = address;
      if (each.item.kind === "label") each.item.target!.address = address;
      if (needsLiteral(each)) addLiteral((each.pool = pool), each, address);
      address += sizeOfForm(each.item, each.form);
    }
    if (pool.indices.size === 0) continue;
    if (isOpen) pool.jumpAt = address;
    pool.address = alignedSize(address + (isOpen ? 2 : 0));
    address = pool.address + 4 * pool.indices.size;
    pools.push(pool);
  }
  return { pools, end: address };
}

function addLiteral(pool: Pool, user: Placed, address: number): void {
  const { indices } = pool;
  if (indices.has(literalOf(user))) return;
  pool.deadline = Math.min(pool.deadline, ((address + 4) & ~3) + thumb.LITERAL_REACH - 4 * indices.size);
  indices.set(literalOf(user), indices.size);
}

/** How many items come before the next pool, and whether control runs into it. */
function extentOfPool(placed: readonly Placed[], first: number, address: number): { count: number; isOpen: boolean } {
  const trial = new Pool();
  let [anywhere, afterBarrier, afterSection] = [0, 0, 0];
  for (let index = first; index < placed.length; index++) {
    const each = placed[index]!;
    if (needsLiteral(each)) addLiteral(trial, each, address);
    address += sizeOfForm(each.item, each.form);
    const count = index + 1 - first;
    if (alignedSize(address + 2) > trial.deadline) {
      const closed = afterSection > afterBarrier - 100 ? afterSection || afterBarrier : afterBarrier;
      return { count: closed || anywhere, isOpen: closed === 0 };
    }
    if (trial.indices.size === 0) continue;
    if (isBarrier(each.item)) afterBarrier = count;
    if (each.endsSection) afterSection = count;
    // What follows a call may be found by its return address.
    if (each.item.kind !== "call" && each.item.kind !== "label" && !each.item.usesFrame) anywhere = count;
  }
  return { count: placed.length - first, isOpen: false };
}

function encode(placed: readonly Placed[], pools: readonly Pool[], view: DataView): void {
  const write = (at: number, codes: readonly number[]): void =>
    codes.forEach((code, index) => view.setUint16(at + 2 * index, code, true));
  for (const each of placed) {
    const { item, address, pool } = each;
    if (item.kind === "plain") view.setUint16(address, item.value, true);
    else if (pool) {
      const at = pool.address + 4 * pool.indices.get(literalOf(each))!;
      write(address, [thumb.loadLiteral(item.register, at - ((address + 4) & ~3))]);
      if (item.target) write(address + 2, [thumb.anyRegisters("add", item.register, thumb.PC)]);
      view.setInt32(at, item.value + (item.target ? item.target.address - address - 6 : 0), true);
    } else if (item.kind !== "label") write(address, encodeForm(item, each.form, address)!);
  }
  for (const { jumpAt, address, indices } of pools) {
    if (jumpAt !== undefined) write(jumpAt, [thumb.branch(thumb.ALWAYS, address + 4 * indices.size - jumpAt - 4)]);
  }
}

/** A pool or padding counts with what comes before it. */
function spansOf(placed: readonly Placed[], end: number): Span[] {
  const starts: Placed[] = [];
  for (const each of placed) {
    const last = starts.at(-1);
    if (each.item.kind === "label" || (last?.section === each.section && last.item.owner === each.item.owner)) continue;
    starts.push(each);
  }
  return starts.map(({ section, item, address }, index) => {
    const size = (starts[index + 1]?.address ?? end) - address;
    return { name: section.name, owner: item.owner, start: address, size };
  });
}
