import { ControlField, PieceField } from "./fields.ts";
import { FRAME_OVERHEAD } from "./link.ts";
import { LAST_PIECE, NEXT_PIECE, PIECE } from "./lock-step.ts";
import { createResponder, type Accept, type Responder, type Stream } from "./responder.ts";
import type { Seal } from "./seal.ts";

/**
 * A lock-step node's end of the link, which has no messages. It joins the pieces of each request, carries that out
 * once however often its last piece comes, and gives the answer in pieces that fit the window.
 */
export function createLockStepResponder(
  window: number,
  stream: Stream,
  seal: Seal,
  accept: Accept,
  carryOut: (request: string) => string,
): Responder["hear"] {
  const pieceLength = window - FRAME_OVERHEAD;
  let lastToken: string | undefined;
  let request = "";
  let unsent = "";
  let reply = "";

  function answer(fields: readonly string[]): string {
    if (fields[ControlField.token] === lastToken) return reply;
    lastToken = fields[ControlField.token];
    const kind = fields[PieceField.kind];
    if (kind !== NEXT_PIECE) request += fields.slice(PieceField.text).join();
    if (kind === LAST_PIECE) {
      unsent = carryOut(request);
      request = "";
    }
    reply = `${unsent.length > pieceLength ? PIECE : LAST_PIECE},${unsent.substring(0, pieceLength)}`;
    unsent = unsent.substring(pieceLength);
    return reply;
  }

  function startSession(nonce: string): ReturnType<Accept> {
    lastToken = undefined;
    request = "";
    return accept(nonce);
  }

  return createResponder(0, 0, 0, window, stream, seal.sign, seal.verify, startSession, answer, () => false, undefined)
    .hear;
}
