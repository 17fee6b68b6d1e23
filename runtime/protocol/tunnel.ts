// A tunnel carries a stream in private between two ends that hold one key. Its records are lines of the same form
// as frames, `TAG,BODY`, and each is encrypted and then authenticated. docs/protocol.md has the construction.
import { HELLO } from "./link.ts";

/** Text of which each character is a byte. */
export type Bytes = string;

/** Under the key. */
export type Hmac = (text: Bytes) => Bytes;

/** Encrypts or decrypts, with a keystream that depends on the key and on a label that is never used again. */
export type Crypt = (hmac: Hmac, label: string, text: Bytes) => Bytes;

export type CipherName = "aes" | "sha1";

/** A keyed node's answer to a hello from outside the tunnel. Its text names the session that it begins. */
export const OFFER = "K";
export const OfferField = { cipher: 1, ownNonce: 2, hostNonce: 3 } as const;

// Each use of the key begins with a letter of its own, so that no result can stand for another.
export const FROM_HOST = "h";
export const FROM_NODE = "b";
const KEYSTREAM = "E";

/** Characters of base64: 96 bits. */
const TAG_LENGTH = 16;

/** The host puts no more text in one record, so that its line is no longer than this and fits a board's buffer. */
export const LONGEST_PLAINTEXT = 640;
export const LONGEST_RECORD = 900;

/** No hello is longer. It is the one line that a keyed node takes from anybody. */
const LONGEST_HELLO = 24;

export interface Tunnel {
  /** Begins the session of this offer, and gives the offer's tag. */
  readonly begin: (offer: string) => string;
  /** Gives the record's line. */
  readonly close: (text: Bytes) => string;
  /** Gives no text for a record that is forged, damaged, reflected, repeated or from another session. */
  readonly open: (tag: string, body: string) => Bytes;
}

/** @param isSame Takes a time that does not show how much of a guess is right. */
export function createTunnel(
  hmac: Hmac,
  crypt: Crypt,
  isSame: (given: string, due: string) => boolean,
  own: string,
  other: string,
): Tunnel {
  "rare";
  let session = "";
  let sent = 0;
  let heard = 0;
  const tagOf = (text: string): string => btoa(hmac(text)).substring(0, TAG_LENGTH);
  return {
    begin(offer) {
      session = `${offer},`;
      sent = heard = 0;
      return tagOf(offer);
    },
    close(text) {
      const encrypted = crypt(hmac, `${KEYSTREAM}${own}${session}${++sent}`, text);
      const body = `${sent},${btoa(encrypted)}`;
      return `${tagOf(own + session + body)},${body}\n`;
    },
    open(tag, body) {
      const count = parseInt(body, 10);
      // A board with no memory for a hash gets a short one, which anybody could guess.
      const isDue = session && count > heard && tag.length === TAG_LENGTH;
      if (!isDue || !isSame(tag, tagOf(other + session + body))) return "";
      heard = count;
      return crypt(hmac, `${KEYSTREAM}${other}${session}${count}`, atob(body.substring(body.indexOf(",") + 1)));
    },
  };
}

export function isHello(body: string): boolean {
  "rare";
  return body[0] === HELLO && body.length <= LONGEST_HELLO;
}

/** Begins a session, and gives the line that offers it. The node's nonce has no comma, and is never used again. */
export function answerHello(tunnel: Tunnel, cipher: CipherName, ownNonce: string, hello: string): string {
  "rare";
  const offer = `${OFFER},${cipher},${ownNonce}${hello.substring(HELLO.length)}`;
  return `${tunnel.begin(offer)},${offer}\n`;
}
