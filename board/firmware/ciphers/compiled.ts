// For a board whose firmware has no hash at all. SHA-1 (FIPS 180-4) is compiled to machine code with the program.
import type { Bytes } from "../../../runtime/protocol/tunnel.ts";

export { CIPHER, crypt } from "./hmac-counter.ts";

export const IS_MACHINE_CODE = true;

const BLOCK = 64;
const LENGTH_BYTES = 8;
const ROUNDS = 80;

/** It holds the longest record with its key, its session and its padding. */
const message = new Uint8Array(18 * BLOCK);
const digest = new Uint8Array(20);
const state = new Int32Array(5);
const schedule = new Int32Array(ROUNDS);

/** Throws if the text is too long. */
export function hash(text: Bytes): Bytes {
  if (text.length + LENGTH_BYTES >= message.length) throw new Error("too long to hash");
  message.set(E.toUint8Array(text));
  digestMessage(text.length);
  return E.toString(digest);
}

const rotate = (word: number, bits: number): number => (word << bits) | (word >>> (32 - bits));

function digestMessage(length: number): void {
  "native 0 | 0";
  const end = (((length + LENGTH_BYTES) | (BLOCK - 1)) + 1) | 0;
  for (let at = length; at < end; at++) message[at] = 0;
  message[length] = 0x80;
  message[(end - 2) | 0] = (length >> 5) & 0xff;
  message[(end - 1) | 0] = (length << 3) & 0xff;

  state[0] = 0x67452301;
  state[1] = 0xefcdab89 | 0;
  state[2] = 0x98badcfe | 0;
  state[3] = 0x10325476;
  state[4] = 0xc3d2e1f0 | 0;
  for (let start = 0; start < end; start = (start + BLOCK) | 0) compress(start);
  for (let at = 0; at < digest.length; at++) digest[at] = (state[at >> 2]! >> (24 - 8 * (at & 3))) & 0xff;
}

function compress(start: number): void {
  for (let at = 0; at < BLOCK; at++) schedule[at >> 2] = (schedule[at >> 2]! << 8) | message[(start + at) | 0]!;
  for (let round = 16; round < ROUNDS; round++) {
    const mixed = schedule[round - 3]! ^ schedule[round - 8]! ^ schedule[round - 14]! ^ schedule[round - 16]!;
    schedule[round] = rotate(mixed, 1);
  }
  let a = state[0]!;
  let b = state[1]!;
  let c = state[2]!;
  let d = state[3]!;
  let e = state[4]!;
  for (let round = 0; round < ROUNDS; round++) {
    const next = (rotate(a, 5) + mix(round, b, c, d) + e + schedule[round]!) | 0;
    e = d;
    d = c;
    c = rotate(b, 30);
    b = a;
    a = next;
  }
  state[0] = (state[0]! + a) | 0;
  state[1] = (state[1]! + b) | 0;
  state[2] = (state[2]! + c) | 0;
  state[3] = (state[3]! + d) | 0;
  state[4] = (state[4]! + e) | 0;
}

/** A round's function of three words, plus its constant. */
function mix(round: number, b: number, c: number, d: number): number {
  if (round < 20) return (((b & c) | (~b & d)) + 0x5a827999) | 0;
  if (round < 40) return ((b ^ c ^ d) + 0x6ed9eba1) | 0;
  if (round < 60) return (((b & c) | (b & d) | (c & d)) + (0x8f1bbcdc | 0)) | 0;
  return ((b ^ c ^ d) + (0xca62c1d6 | 0)) | 0;
}
