// The board's end of the tunnel, through which a radio carries the link and updates.
import { CIPHER, crypt, hash } from "chipdevs:cipher";
import { answerHello, createTunnel, FROM_HOST, FROM_NODE, isHello } from "../../../runtime/protocol/tunnel.ts";
import { LONGEST_RECORD } from "../../../runtime/protocol/tunnel.ts";
import type { Require, Stream } from "../../platform.ts";
import { NETWORK_SUFFIX, UPDATE_MARK, type StoredKey } from "../slots.ts";
import { halt, type Program } from "../supervisor.ts";
import { countBoot } from "./boot-count.ts";
import { createHmac, isGenuine } from "./hmac.ts";

declare const require: Require;
declare function setTimeout(action: string | ((text: string) => void), milliseconds: number, text?: string): number;

export const settings = require("Storage").readJSON(chipdevs.slot + NETWORK_SUFFIX, true) as StoredKey;
export const stream: Stream = { write };

let unsent = "";

/** What is written in one turn goes as one record, and is encrypted once the model's step is over. */
function write(text: string): void {
  "script";
  if (!unsent) setTimeout(chipdevs.reply, 0, "");
  unsent += text;
}

/** Joins a program to a radio that `transmit` writes to. Gives the function that takes what the radio receives. */
export function throughTunnel(program: Program, transmit: (text: string) => void): (text: string) => void {
  "rare";
  const tunnel = createTunnel(createHmac(hash, settings.key), crypt, isGenuine, FROM_NODE, FROM_HOST);
  let boot = 0;
  let sessions = 0;
  let unread = "";

  function flush(last: string): void {
    const text = unsent + last;
    unsent = "";
    if (text) transmit(tunnel.close(text));
  }

  /** The answer leaves at once, as a restart would cancel the timer. */
  function deliver(text: string): void {
    program.receive(text);
    flush("");
  }

  /** The salt is new with each flash, and the counts never go back, so no random number is relied upon. */
  function beginSession(hello: string): void {
    "rare";
    boot ||= countBoot();
    unsent = "";
    transmit(answerHello(tunnel, CIPHER, [settings.salt, boot, ++sessions, E.hwRand()].join("."), hello));
  }

  function take(line: string): void {
    const comma = line.indexOf(",");
    const body = line.substring(comma + 1);
    try {
      const text = tunnel.open(line.substring(0, comma), body);
      // From a timer, the program has all of the stack, and an update can write to Storage with no function running.
      if (text) setTimeout(text[0] === UPDATE_MARK ? text.substring(1) : deliver, 0, text);
      else if (isHello(body)) beginSession(body);
    } catch {
      // Espruino throws at a number with too many digits, and nothing that arrives may stop the model.
    }
  }

  chipdevs.halt = () => halt(program);
  chipdevs.reply = flush;
  return (fragment) => {
    unread += fragment;
    for (let end; (end = unread.indexOf("\n")) >= 0; unread = unread.substring(end + 1)) take(unread.substring(0, end));
    if (unread.length > LONGEST_RECORD) unread = "";
  };
}
