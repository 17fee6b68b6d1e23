import { expect, test } from "vitest";
import { checkedWordAt, oneWireCrc } from "../../board/devices/bytes.ts";

/** Long division, a bit at a time, as the datasheets give it. */
function divide(bytes, initial, shift) {
  let crc = initial;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = shift(crc) & 0xff;
  }
  return crc;
}

const WORDS = Array.from({ length: 0x10000 }, (_, word) => [word >> 8, word & 0xff]);

test("the 1-Wire checksum of any two bytes is that of long division", () => {
  const shift = (crc) => (crc >> 1) ^ (crc & 1 ? 0x8c : 0);
  expect(WORDS.filter((bytes) => oneWireCrc(bytes) !== divide(bytes, 0, shift))).toEqual([]);
});

test("every word passes with Sensirion's checksum, and fails with another", () => {
  const shift = (crc) => (crc << 1) ^ (crc & 0x80 ? 0x31 : 0);
  const isMisjudged = (bytes, word) => {
    const crc = divide(bytes, 0xff, shift);
    const read = (checksum) => checkedWordAt(Uint8Array.of(...bytes, checksum), 0);
    return read(crc) !== word || read(crc ^ (1 + (word % 255))) !== -1;
  };
  expect(WORDS.filter(isMisjudged)).toEqual([]);
});
