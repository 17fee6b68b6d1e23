// For a board whose firmware has SHA-1 and no AES.
import type { Bytes } from "../../../runtime/protocol/tunnel.ts";
import type { Require } from "../../platform.ts";

export { CIPHER, crypt } from "./hmac-counter.ts";

declare const require: Require;

export const IS_MACHINE_CODE = false;

const crypto = require("crypto");

export function hash(text: Bytes): Bytes {
  return E.toString(crypto.SHA1(text));
}
