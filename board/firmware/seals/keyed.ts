// The seal of a link that others can reach. Every frame is authenticated with the key that the board was flashed with.
import { FROM_BOARD, FROM_HOST, isAdmitted, keyedSeal, type Seal } from "../../../runtime/protocol/seal.ts";
import { bestHash, createHmac, isGenuine } from "../hmac.ts";
import { readNetworkSettings } from "../network-settings.ts";

/** What a manifest begins with. The board's name follows, up to the next quotation mark. */
const BEFORE_NAME = '{"node":"';

let hmac: ((text: string) => string) | undefined;
let session: Seal | undefined;

export function sign(body: string): string | number {
  "script String()";
  return session!.sign(body);
}

export function verify(check: string, body: string): boolean {
  "script Boolean()";
  return isAdmitted(session, check, body);
}

export function openSession(hostNonce: string): readonly string[] {
  "rare";
  const manifest = chipdevs.manifest();
  const name = manifest.substring(BEFORE_NAME.length, manifest.indexOf('"', BEFORE_NAME.length));
  const ownNonce = `${getTime().toFixed(6)}:${E.hwRand()}`;
  hmac ||= createHmac(bestHash(), readNetworkSettings().key);
  session = keyedSeal(hmac, `${hostNonce},${ownNonce}`, FROM_BOARD, FROM_HOST, isGenuine);
  return [ownNonce, bestHash(), name];
}
