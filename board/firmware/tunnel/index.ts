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
declare function setTimeout(code: string | (() => void), milliseconds: number): number;

export const settings = require("Storage").readJSON(chipdevs.slot + NETWORK_SUFFIX, true) as StoredKey;
export const stream = {} as Stream;

/** Joins a program to a radio that `transmit` writes to. Gives the function that takes what the radio receives. */
export function throughTunnel(program: Program, transmit: (text: string) => void): (text: string) => void {
  const tunnel = createTunnel(createHmac(hash, settings.key), crypt, isGenuine, FROM_NODE, FROM_HOST);
  let boot = 0;
  let sessions = 0;
  let unread = "";
  let unsent = "";

  /** What is written in one turn goes as one record, and is encrypted once the model's step is over. */
  function write(text: string): void {
    if (!unsent) setTimeout(flush, 0);
    unsent += text;
  }

  function flush(): void {
    const text = unsent;
    unsent = "";
    if (text) transmit(tunnel.close(text));
  }

  /** The salt is new with each flash, and the counts never go back, so no random number is relied upon. */
  function beginSession(hello: string): void {
    "rare";
    boot ||= countBoot();
    unsent = "";
    transmit(answerHello(tunnel, CIPHER, [settings.salt, boot, ++sessions, E.hwRand()].join("."), hello));
  }

  /** Gives the text of a genuine record. */
  function take(line: string): string | undefined {
    const comma = line.indexOf(",");
    const body = line.substring(comma + 1);
    try {
      if (!isHello(body)) return tunnel.open(line.substring(0, comma), body);
      beginSession(body);
    } catch {
      // Espruino throws at a number with too many digits, and nothing that arrives may stop the model.
    }
    return undefined;
  }

  stream.write = write;
  chipdevs.halt = () => halt(program);
  chipdevs.reply = (text) => {
    // A halt has cancelled any timer that would have sent it.
    unsent += text;
    flush();
  };
  return (fragment) => {
    unread += fragment;
    for (let end = unread.indexOf("\n"); end >= 0; end = unread.indexOf("\n")) {
      const line = unread.substring(0, end);
      unread = unread.substring(end + 1);
      const text = take(line);
      // An update may write to Storage, so it runs from a timer, when no function is running from flash.
      if (text && text[0] === UPDATE_MARK) setTimeout(text.substring(1), 0);
      else if (text) program.receive(text);
    }
    if (unread.length > LONGEST_RECORD) unread = "";
    flush();
  };
}
