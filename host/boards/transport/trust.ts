import { timingSafeEqual } from "node:crypto";
import { UserError } from "../../../runtime/errors.ts";
import { isBluetooth, isTcp, parseTcp } from "../../support/text/addresses.ts";

const SHORTEST_KEY = 16;

/** Whether a network address is one that needs no key. */
export function isLoopback(address: string): boolean {
  return /^(localhost|::1|(::ffff:)?127(\.\d+){3})$/i.test(parseTcp(address).host);
}

/** Whether a board's address is on a network or a radio that others can reach. */
export function isRemote(address: string): boolean {
  return isBluetooth(address) || (isTcp(address) && !isLoopback(address));
}

/** Compares a signature or a password, in a time that does not show how much of it is right. */
export function isGenuine(given: string | Buffer, due: string): boolean {
  const [theirs, ours] = [Buffer.from(given), Buffer.from(due)];
  return theirs.length === ours.length && timingSafeEqual(theirs, ours);
}

export function checkKey(key: string | undefined): void {
  if (key !== undefined && key.length < SHORTEST_KEY)
    throw new UserError(`a key has at least ${SHORTEST_KEY} characters`);
}
