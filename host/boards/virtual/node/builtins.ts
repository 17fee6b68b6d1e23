// Espruino's own functions that keep no state, written for Node. Its strings hold one byte in each character.
import { createCipheriv, createHash, randomInt } from "node:crypto";
import { types } from "node:util";
import { crc32 } from "node:zlib";

/** Espruino takes text, numbers, buffers and arrays of them wherever it wants bytes. */
function bytesOf(data: unknown): Buffer {
  if (typeof data === "string") return Buffer.from(data, "latin1");
  if (types.isArrayBuffer(data)) return Buffer.from(data);
  if (Array.isArray(data)) return Buffer.concat(data.map(bytesOf));
  return Buffer.from(typeof data === "number" ? [data] : (data as Uint8Array));
}

export function textOf(...data: unknown[]): string {
  return data.map((item) => (typeof item === "string" ? item : bytesOf(item).toString("latin1"))).join("");
}

function hash(algorithm: string): (data: unknown) => ArrayBuffer {
  return (data) => Uint8Array.from(createHash(algorithm).update(bytesOf(data)).digest()).buffer;
}

/** In counter mode alone, which Espruino starts from 0 whatever IV it is given. */
function encrypt(data: unknown, key: unknown, options?: { mode?: string }): ArrayBuffer {
  if (options?.mode !== "CTR") throw new Error("this virtual board has AES only in CTR mode");
  const bytes = bytesOf(key);
  const cipher = createCipheriv(`aes-${8 * bytes.length}-ctr`, bytes, Buffer.alloc(16));
  return Uint8Array.from(cipher.update(bytesOf(data))).buffer;
}

export const CRYPTO = { SHA1: hash("sha1"), SHA256: hash("sha256"), SHA512: hash("sha512"), AES: { encrypt } };

export const FUNCTIONS = {
  btoa: (data: unknown): string => bytesOf(data).toString("base64"),
  atob: (text: string): string => Buffer.from(text, "base64").toString("latin1"),
};

/** Members of `E`. */
export const UTILITIES = {
  CRC32: (data: unknown): number => crc32(bytesOf(data)),
  clip: (value: number, low: number, high: number): number => Math.min(Math.max(value, low), high),
  hwRand: (): number => randomInt(-(2 ** 31), 2 ** 31),
  sum: (numbers: readonly number[]): number => numbers.reduce((sum, number) => sum + number, 0),
  toString: textOf,
  toUint8Array: (...data: unknown[]): Uint8Array => Uint8Array.from(bytesOf(data)),
  toArrayBuffer: (text: string): ArrayBuffer => Uint8Array.from(bytesOf(text)).buffer,
  getErrorFlags: (): string[] => [],
};
