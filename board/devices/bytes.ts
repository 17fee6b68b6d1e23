// What chips' replies have in common.
import { fail } from "../../runtime/model/activity.ts";

/** The big-endian word at an index. */
export const unsignedAt = (bytes: Uint8Array, index: number): number => (bytes[index]! << 8) | bytes[index + 1]!;
export const signedAt = (bytes: Uint8Array, index: number): number => (unsignedAt(bytes, index) << 16) >> 16;

/** Fails if a 16-bit converter is at either end of its scale, where the true value is unknown. */
export function unclipped(counts: number): number {
  return counts >= 0x7fff || counts <= -0x8000 ? fail("range") : counts;
}

/** What a bus reads when no chip drives it. */
export function isFloating(bytes: Uint8Array): boolean {
  return E.sum(bytes) === bytes.length * 0xff;
}

// Both checksums divide by x⁸ + x⁵ + x⁴ + 1, from opposite ends of the byte. A few shifts multiply by the inverse of
// that, and give many bits of the quotient at once, which saves the interpreter a loop over them.

/** The 1-Wire checksum, which is 0 for bytes that end in their own. */
export function oneWireCrc(bytes: Iterable<number>): number {
  let crc = 0;
  for (const byte of bytes) {
    crc ^= byte;
    crc = (crc ^ (crc << 3) ^ (crc << 4) ^ (crc << 6)) & 0xff;
    crc ^= (crc >> 4) ^ (crc >> 5);
  }
  return crc;
}

/** The word at an index, or -1 if Sensirion's checksum after it is wrong. The quotient then has more than 16 bits. */
export function checkedWordAt(bytes: Uint8Array, index: number): number {
  const word = (bytes[index]! << 8) | bytes[index + 1]!;
  let quotient = ((word ^ 0xff00) << 8) | bytes[index + 2]!;
  quotient ^= (quotient << 4) ^ (quotient << 5) ^ (quotient << 8);
  quotient ^= (quotient << 8) ^ (quotient << 10) ^ (quotient << 16);
  return (quotient ^ (quotient << 16) ^ (quotient << 20)) & 0xff0000 ? -1 : word;
}
