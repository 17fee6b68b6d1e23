// Arrays that grow. Each has a header: its length, the address of its items, and how many there is room for.
import { peekWord, pokeWord } from "../intrinsics.ts";
import { moveBytes, WORD } from "./bytes.ts";

const ITEMS = WORD;
const ROOM = 2 * WORD;
/** Espruino keeps a smaller array in pieces, and then it has no address. */
const SMALLEST_FLAT = 40;

/** Of each array that has outgrown its room in the block, the present items and those before them. */
let extensions: Record<number, [Uint32Array, Uint32Array | undefined]> | undefined;

function extend(header: number, bytes: number): number {
  "script 0 | 0";
  "rare";
  const items = new Uint32Array((bytes + SMALLEST_FLAT) >> 2);
  const address = E.getAddressOf(items, true);
  if (!address) throw new Error("out of memory");
  extensions ??= {};
  // The last ones are kept too, because they have yet to be copied.
  extensions[header] = [items, extensions[header]?.[0]];
  return address;
}

/** Takes so many items out at a place, and leaves a gap for others there. */
export function replaceItems(header: number, size: number, place: number, removed: number, added: number): void {
  const length = peekWord(header);
  let items = peekWord(header + ITEMS);
  if (length + added - removed > peekWord(header + ROOM)) {
    const room = (length + added) * 2;
    const larger = extend(header, room * size);
    moveBytes(larger, items, length * size);
    pokeWord(header + ITEMS, (items = larger));
    pokeWord(header + ROOM, room);
  }
  pokeWord(header, length + added - removed);
  moveBytes(items + (place + added) * size, items + (place + removed) * size, (length - place - removed) * size);
}
