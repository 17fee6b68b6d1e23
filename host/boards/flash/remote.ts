import { crc32 } from "node:zlib";
import { UserError } from "../../../runtime/errors.ts";

/** A board that does as the flasher says, over a cable or a network. */
export interface Remote {
  /** The value of an expression. Any promise here rejects with a `TransferError` if the board does not answer. */
  readonly evaluate: (expression: string) => Promise<unknown>;
  /** Replaces a file in Storage with one of this size, whose bytes are then appended. */
  readonly create: (file: string, size: number) => Promise<unknown>;
  readonly append: (bytes: string) => Promise<unknown>;
  /** The most bytes that `append` takes. */
  readonly chunkSize: number;
}

/** Bytes went astray, and trying again may help. */
export class TransferError extends UserError {
  override name = "TransferError";
}

/** In an expression for the board. */
export const STORAGE = 'require("Storage")';

/** In base64, they fit one record of a tunnel. */
const PIECE_BYTES = 240;

/** @param piece Gives an expression for a part of the text, which has one byte in each character. */
export async function readText(
  remote: Remote,
  length: number,
  piece: (from: number, count: number) => string,
): Promise<string> {
  let text = "";
  while (text.length < length) {
    const count = Math.min(length - text.length, PIECE_BYTES);
    const checked = `(function(text){return E.CRC32(text)+" "+btoa(text)})(${piece(text.length, count)})`;
    const [check, encoded = ""] = String(await remote.evaluate(checked)).split(" ");
    const bytes = Buffer.from(encoded, "base64");
    if (bytes.length !== count || crc32(bytes) !== Number(check))
      throw new TransferError("the bytes that were read differ from those stored");
    text += bytes.toString("latin1");
  }
  return text;
}
