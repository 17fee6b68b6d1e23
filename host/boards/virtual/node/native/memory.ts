// All that machine code may touch on a Node interpreter. Regions lie close together, as in a chip's RAM, with an
// empty page after each.
import { Register } from "../../../../../board/machine/rp2040.ts";

/** What would stop a chip, or spoil memory that is not the program's. */
export class Crash extends Error {
  override name = "Crash";
}

interface Region {
  readonly number: number;
  readonly start: number;
  readonly view: DataView;
  readonly isWritable: boolean;
}

const PAGE_BITS = 10;
/** As on an RP2040, whose memory takes the same cycles at all of these addresses. */
const FIRST_PAGE = 0x10000000 >> PAGE_BITS;
const LAST_PAGE = 0x3fffffff >> PAGE_BITS;
/** Espruino aligns files and arrays to a word, and to no more. */
const MISALIGNMENT = 4;
/** Nothing here has interrupts, or keeps its time through a reset. */
const IGNORED: readonly number[] = Object.values(Register);

export const hex = (address: number): string => `0x${(address >>> 0).toString(16)}`;

/** Its methods for reading and writing are those that rp2040js's core asks of its chip. */
export class Memory {
  private readonly pages: (Region | undefined)[] = [];
  private count = 0;

  /** The bytes are shared, not copied. */
  map(bytes: Uint8Array, isWritable: boolean): Region {
    const first = FIRST_PAGE + this.pages.length;
    const last = first + ((MISALIGNMENT + bytes.length) >> PAGE_BITS);
    if (last > LAST_PAGE) throw new Error("too many addresses were taken");
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const region = { number: this.count++, start: (first << PAGE_BITS) + MISALIGNMENT, view, isWritable };
    for (let page = first; page <= last; page++) this.pages.push(region);
    this.pages.push(undefined);
    return region;
  }

  /** The region on the page of an address. */
  regionAt(address: number): Region | undefined {
    return this.pages[(address >>> PAGE_BITS) - FIRST_PAGE];
  }

  readUint8(address: number): number {
    const { view, start } = this.find(address, 1, false);
    return view.getUint8((address - start) | 0);
  }

  readUint16(address: number): number {
    const { view, start } = this.find(address, 2, false);
    return view.getUint16((address - start) | 0, true);
  }

  readUint32(address: number): number {
    const { view, start } = this.find(address, 4, false);
    return view.getUint32((address - start) | 0, true);
  }

  writeUint8(address: number, value: number): void {
    const { view, start } = this.find(address, 1, true);
    view.setUint8((address - start) | 0, value);
  }

  writeUint16(address: number, value: number): void {
    const { view, start } = this.find(address, 2, true);
    view.setUint16((address - start) | 0, value, true);
  }

  writeUint32(address: number, value: number): void {
    if (address >>> PAGE_BITS > LAST_PAGE && IGNORED.includes(address >>> 0)) return;
    const { view, start } = this.find(address, 4, true);
    view.setUint32((address - start) | 0, value, true);
  }

  /** Up to a NUL. */
  readText(address: number): string {
    let text = "";
    for (let byte; (byte = this.readUint8(address++));) text += String.fromCharCode(byte);
    return text;
  }

  private find(address: number, size: number, writes: boolean): Region {
    const region = this.regionAt(address);
    const offset = region ? (address - region.start) | 0 : -1;
    const isInside = offset >= 0 && offset + size <= region!.view.byteLength && (region!.isWritable || !writes);
    if (isInside && (address & (size - 1)) === 0) return region!;
    const problem = isInside ? "which is not aligned" : "which is outside its memory";
    throw new Crash(`it ${writes ? "wrote" : "read"} ${size} bytes at ${hex(address)}, ${problem}`);
  }
}
