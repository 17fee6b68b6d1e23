// AES-256 in counter mode with HMAC-SHA256, for a board whose firmware has both.
import type { Bytes, Hmac } from "../../../runtime/protocol/tunnel.ts";
import type { Require } from "../../platform.ts";

declare const require: Require;

export const CIPHER = "aes";
export const IS_MACHINE_CODE = false;

const crypto = require("crypto");

export function hash(text: Bytes): Bytes {
  return E.toString(crypto.SHA256(text));
}

/** Espruino starts the counter at 0 whatever IV it is given, so each record has a key of its own. */
export function crypt(hmac: Hmac, label: string, text: Bytes): Bytes {
  const key = hmac(label);
  return E.toString(crypto.AES.encrypt(text, key, { mode: "CTR" }));
}
