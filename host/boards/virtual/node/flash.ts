import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import type { Flash } from "../../../../board/platform.ts";
import { UserError } from "../../../../runtime/errors.ts";

const PAGE_BYTES = 4096;
const ERASED = 0xff;
const FORMAT = 1;

export interface SimulatedFlash {
  readonly module: Flash;
  /** Loses power once so many more bytes have been written or erased, and keeps nothing more until `powerOn`. */
  readonly cutAfter: (bytes: number, onCut?: () => void) => void;
  readonly powerOn: () => void;
}

/** Espruino's Flash module. It has pages at every address, so that it stands in for any board's. */
export function createFlash(path: string | undefined): SimulatedFlash {
  const pages = new Map(path !== undefined && existsSync(path) ? load(path) : []);
  let cut: { left: number; readonly onCut: (() => void) | undefined } | undefined;

  function pageAt(address: number): Buffer {
    const start = address - (address % PAGE_BYTES);
    return pages.get(start) ?? pages.set(start, Buffer.alloc(PAGE_BYTES, ERASED)).get(start)!;
  }

  function change(address: number, length: number, byteAt: (old: number, index: number) => number): void {
    for (let index = 0; index < length; index++) {
      if (cut && cut.left-- <= 0) {
        if (cut.left === -1) cut.onCut?.();
        break;
      }
      const page = pageAt(address + index);
      const at = (address + index) % PAGE_BYTES;
      page[at] = byteAt(page[at]!, index);
    }
    if (path === undefined) return;
    const stored = [...pages].map(([start, page]) => [start, page.toString("base64")]);
    writeFileSync(`${path}.draft`, JSON.stringify({ format: FORMAT, pages: stored }));
    renameSync(`${path}.draft`, path);
  }

  return {
    module: {
      getPage: () => ({ length: PAGE_BYTES }),
      read: (length, address) =>
        Uint8Array.from({ length }, (_, index) => pageAt(address + index)[(address + index) % PAGE_BYTES]!),
      // Programming can only clear bits.
      write: (text, address) => change(address, text.length, (old, index) => old & text.charCodeAt(index)),
      erasePage: (address) => change(address - (address % PAGE_BYTES), PAGE_BYTES, () => ERASED),
    },
    cutAfter: (left, onCut) => void (cut = { left, onCut }),
    powerOn: () => (cut = undefined),
  };
}

function load(path: string): [number, Buffer][] {
  try {
    const { format, pages } = JSON.parse(readFileSync(path, "utf8")) as { format: number; pages: [number, string][] };
    if (format === FORMAT) return pages.map(([start, page]) => [start, Buffer.from(page, "base64")]);
  } catch {
    // The remedy is the same.
  }
  throw new UserError(`${path} is not a virtual board's flash that this version can read; delete it`);
}
