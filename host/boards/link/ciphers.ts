// The ciphers of board/firmware/ciphers, as Node's library has them.
import { createCipheriv, createHmac, pbkdf2Sync } from "node:crypto";
import { createTunnel, type Bytes, type CipherName, type Tunnel } from "../../../runtime/protocol/tunnel.ts";
import { isGenuine } from "../transport/trust.ts";

interface Cipher {
  readonly hash: string;
  readonly crypt: (key: string, label: string, text: Buffer) => Uint8Array;
}

const FIRST_COUNTER = Buffer.alloc(16);

const CIPHERS: Readonly<Record<CipherName, Cipher>> = {
  aes: {
    hash: "sha256",
    crypt: (key, label, text) =>
      createCipheriv("aes-256-ctr", createHmac("sha256", key).update(label).digest(), FIRST_COUNTER).update(text),
  },
  sha1: {
    hash: "sha1",
    crypt: (key, label, text) => pbkdf2Sync(key, label, 1, text.length, "sha1").map((byte, at) => byte ^ text[at]!),
  },
};

export function isCipherName(name: string): name is CipherName {
  return Object.hasOwn(CIPHERS, name);
}

export function tunnelWith(cipher: CipherName, key: string, own: string, other: string): Tunnel {
  const { hash, crypt } = CIPHERS[cipher];
  const hmac = (text: Bytes): Bytes => createHmac(hash, key).update(text, "latin1").digest("binary");
  const cryptText = (_: unknown, label: string, text: Bytes): Bytes =>
    Buffer.from(crypt(key, label, Buffer.from(text, "latin1"))).toString("latin1");
  return createTunnel(hmac, cryptText, isGenuine, own, other);
}
