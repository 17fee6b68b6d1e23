// Base64 and CRC-32, as `btoa` and `E.CRC32` give them.
import { itemsAddress, peekByte, pokeByte } from "../intrinsics.ts";
import { claimText, startOf, textLength } from "./text.ts";

const UPPER_A = 65;
const LOWER_A = 97;
const ZERO = 48;
const PLUS = 43;
const SLASH = 47;
const PADDING = 61;

function base64Digit(value: number): number {
  if (value < 26) return UPPER_A + value;
  if (value < 52) return LOWER_A + value - 26;
  return value < 62 ? ZERO + value - 52 : value === 62 ? PLUS : SLASH;
}

function base64(from: number, count: number): string {
  let length = 0;
  for (let left = count; left > 0; left -= 3) length += 4;
  const text = claimText(length);
  const start = startOf(text);
  for (let digit = 0; digit < length; digit++) {
    const bit = digit * 6;
    const at = bit >> 3;
    const pair = (peekByte(from + at) << 8) | (at + 1 < count ? peekByte(from + at + 1) : 0);
    pokeByte(start + digit, at < count ? base64Digit((pair >> (10 - (bit & 7))) & 63) : PADDING);
  }
  return text;
}

export const base64OfBytes = (bytes: Uint8Array): string => base64(itemsAddress(bytes), bytes.length);
export const base64OfText = (text: string): string => base64(startOf(text), textLength(text));

const POLYNOMIAL = 0xedb88320 | 0;

export function checksum(text: string): number {
  let crc = -1;
  const start = startOf(text);
  for (let index = 0; index < textLength(text); index++) {
    crc ^= peekByte(start + index);
    for (let bit = 8; bit > 0; bit--) crc = (crc >>> 1) ^ (-(crc & 1) & POLYNOMIAL);
  }
  return ~crc >>> 0;
}
