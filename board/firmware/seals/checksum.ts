import type { Seal } from "../../../runtime/protocol/seal.ts";

export const sign: Seal["sign"] = E.CRC32;

export function verify(check: string, body: string): boolean {
  return +check === sign(body);
}
