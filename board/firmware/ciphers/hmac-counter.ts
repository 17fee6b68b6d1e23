import type { Bytes, Hmac } from "../../../runtime/protocol/tunnel.ts";

export const CIPHER = "sha1";

/** HMAC in counter mode, whose keystream is that of PBKDF2 (RFC 8018) with one iteration. A text has under 256 blocks. */
export function crypt(hmac: Hmac, label: string, text: Bytes): Bytes {
  let keystream = "";
  for (let block = 1; keystream.length < text.length; block++) keystream += hmac(label + E.toString(0, 0, 0, block));
  // A turn of a loop costs the same for a word as for a byte.
  const keys = new Int32Array(E.toArrayBuffer(keystream));
  const words = new Int32Array(E.toArrayBuffer(`${text}   `), 0, (text.length + 3) >> 2);
  return E.toString(words.map((word, index) => word ^ keys[index]!).buffer).substring(0, text.length);
}
