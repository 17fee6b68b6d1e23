// Where the compiled model's messages go. Espruino searches its globals in the order of their declaration, so this
// module is loaded before the model, which calls `send` for every message.
import type { Responder } from "../../../runtime/protocol/responder.ts";

export let send: Responder["send"];
export let pump: Responder["pump"];

export function sendThrough(link: Responder): void {
  "once";
  send = link.send;
  pump = link.pump;
}
