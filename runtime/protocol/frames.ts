// A frame is a line of 7-bit text, `CHECK,BODY`. Whatever damage does to one line, the next starts clean.
import { integer, textOfAtMost } from "../reserve.ts";
import type { Seal } from "./seal.ts";

export function frame(seal: Pick<Seal, "sign">, body: string): string {
  return `${seal.sign(body)},${body}\n`;
}

/** Machine code is given a stream in pieces of at most so many characters. */
export const LONGEST_PIECE = 64;

/** Splits any fragments of a stream into frames. It holds at most `longest` characters between calls. */
export function createReader(longest: number, onFrame: (check: string, body: string) => void): (text: string) => void {
  "once";
  let unread = textOfAtMost(longest + LONGEST_PIECE);
  // These are outside the function because Espruino would make local variables anew for each fragment.
  let end = integer(0);
  let comma = integer(0);
  return (text) => {
    "native in pieces";
    unread += text;
    while (unread) {
      end = unread.indexOf("\n");
      if (end < 0) {
        if (unread.length > longest) unread = "";
        return;
      }
      const line = unread.substring(0, end);
      unread = unread.substring(end + 1);
      comma = line.indexOf(",");
      if (comma > 0) onFrame(line.substring(0, comma), line.substring(comma + 1));
    }
  };
}
