import type { Bytes, Hmac } from "../../../runtime/protocol/tunnel.ts";

/** HMAC (RFC 2104), for a key of 64 characters, which is one block of SHA-1 and of SHA-256. */
export function createHmac(hash: (text: Bytes) => Bytes, key: string): Hmac {
  "rare";
  const mask = (pad: number): Bytes => E.toString(E.toUint8Array(key).map((byte) => byte ^ pad));
  const inner = mask(0x36);
  const outer = mask(0x5c);
  return (text) => {
    const digest = hash(inner + text);
    return hash(outer + digest);
  };
}

/** `===` stops at the first difference, so its time would reveal a near guess. Comparing checksums first hides that. */
export function isGenuine(given: string, due: string): boolean {
  return E.CRC32(given) === E.CRC32(due) && given === due;
}
