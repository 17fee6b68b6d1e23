import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import type { Storage } from "../../../../board/platform.ts";
import { VIRTUAL_PROFILE } from "../../../../board/profiles/index.ts";
import { UserError } from "../../../../runtime/errors.ts";
import { createFlash, type SimulatedFlash } from "./flash.ts";

const ERASED = "\xff";
const FORMAT = 1;

export interface SimulatedStorage extends Pick<Storage, "read" | "erase" | "getStats"> {
  readonly readJSON: (name: string, undefinedIfBroken?: boolean) => unknown;
  readonly write: (name: string, content: string | object, offset?: number, size?: number) => boolean;
  readonly list: () => string[];
  readonly writeJSON: (name: string, value: unknown) => boolean;
  readonly getFree: () => number;
  /** The bare pages beside the files. */
  readonly flash: SimulatedFlash;
}

/** Espruino's Storage module: a file is created at its full size, and each byte of it can be written once. */
export function createStorage(path: string | undefined): SimulatedStorage {
  const files = new Map(path !== undefined && existsSync(path) ? load(path) : []);

  function save(): void {
    if (path === undefined) return;
    writeFileSync(`${path}.draft`, JSON.stringify({ format: FORMAT, files: [...files] }));
    renameSync(`${path}.draft`, path);
  }

  function getStats(): ReturnType<Storage["getStats"]> {
    const fileBytes = [...files.values()].reduce((sum, file) => sum + file.length, 0);
    const totalBytes = VIRTUAL_PROFILE.storageBytes;
    return { totalBytes, fileBytes, freeBytes: totalBytes - fileBytes, trashBytes: 0 };
  }

  function write(name: string, content: string | object, offset = 0, size = 0): boolean {
    const text = typeof content === "string" ? content : JSON.stringify(content);
    if (offset === 0) {
      files.delete(name);
      if ((size || text.length) <= getStats().freeBytes) files.set(name, ERASED.repeat(size || text.length));
    }
    const file = files.get(name);
    if (file === undefined) throw new Error("Unable to find or create file");
    if (!file.startsWith(ERASED.repeat(text.length), offset)) throw new Error("File already written, or too small");
    files.set(name, file.slice(0, offset) + text + file.slice(offset + text.length));
    save();
    return true;
  }

  return {
    flash: createFlash(path && `${path}.pages`),
    write,
    getStats,
    writeJSON: (name, value) => write(name, JSON.stringify(value)),
    getFree: () => getStats().freeBytes,
    list: () => [...files.keys()],
    read: (name, offset = 0, length = 0) => files.get(name)?.slice(offset, length > 0 ? offset + length : undefined),
    readJSON(name, undefinedIfBroken) {
      try {
        return files.has(name) ? (JSON.parse(files.get(name)!) as unknown) : undefined;
      } catch (error) {
        if (undefinedIfBroken) return undefined;
        throw error;
      }
    },
    erase(name) {
      if (files.delete(name)) save();
    },
  };
}

function load(path: string): [string, string][] {
  try {
    const { format, files } = JSON.parse(readFileSync(path, "utf8")) as { format: number; files: [string, string][] };
    if (format === FORMAT) return files;
  } catch {
    // The remedy is the same.
  }
  throw new UserError(`${path} is not a virtual board's storage that this version can read; delete it and flash again`);
}
