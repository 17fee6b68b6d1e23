import { crc32 } from "node:zlib";
import type { Seal } from "../../../runtime/protocol/seal.ts";

export const CHECKSUM: Seal = {
  sign: crc32,
  verify: (check, body) => check === String(crc32(body)),
};
