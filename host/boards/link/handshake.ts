import { UserError } from "../../../runtime/errors.ts";
import { GreetingField, KIND, named } from "../../../runtime/protocol/fields.ts";
import { frame } from "../../../runtime/protocol/frames.ts";
import { GREETING, HELLO, PROTOCOL, SMALLEST_WINDOW } from "../../../runtime/protocol/link.ts";
import { CHECKSUM } from "./seals.ts";

export interface Greeting {
  /** The CRC-32 of the board's manifest. */
  readonly id: number;
  /** Differs after every reboot. */
  readonly boot: string;
  /** Bytes that the board can write without blocking. */
  readonly window: number;
  /** How many of its messages hosts have taken. */
  readonly acknowledged: number;
  /** The number of the next message that it will take. */
  readonly expected: number;
  /** On a keyed link, the board whose key it has proved to hold. */
  readonly node: string | undefined;
}

/** The line that answered a hello. */
export type Answer = readonly [check: string, body: string];

export interface Keys {
  /** The nodes that a board with a key may be. */
  readonly nodes: () => Promise<Iterable<string>> | Iterable<string>;
  readonly keyOf: (node: string) => Promise<string | undefined> | string | undefined;
}

export interface Trust extends Keys {
  /** Whether a board without a key is turned away, as it is on any network but loopback. */
  readonly needsKey: boolean;
}

export const NO_KEYS: Trust = { nodes: () => [], keyOf: () => undefined, needsKey: false };

const LONGEST_GREETING = 400;
const NONCE_BYTES = 9;

/** A board that answered, and that this host will not talk to. */
export class Refusal extends UserError {
  override name = "Refusal";
}

/** Whether a frame claims to answer the hello that carried `nonce`. Every version of the protocol starts so. */
export function answersHello(body: string, nonce: string): boolean {
  const fields = body.split(",");
  return fields[KIND] === GREETING && fields[GreetingField.nonce] === nonce;
}

export function newHello(): { nonce: string; line: string } {
  const nonce = Buffer.from(crypto.getRandomValues(new Uint8Array(NONCE_BYTES))).toString("base64url");
  // The newline ends whatever noise the board has heard so far.
  return { nonce, line: `\n${frame(CHECKSUM, `${HELLO},${nonce}`)}` };
}

/** Release 0.1.0 had no tunnel. With a key, it put a count and a tag in the place of each frame's checksum. */
export function refuseClearKeyedLink(check: string): void {
  if (!/^\d+:/.test(check)) return;
  throw new Refusal(
    "the board has a program of chipdevs 0.1.0, whose link is not encrypted; " +
      "flash it once by cable, with --wifi and --dial as before. It keeps its key",
  );
}

/**
 * Gives undefined if the greeting is damaged.
 * @param node The owner of the key, if the greeting came through a tunnel.
 */
export function readGreeting([check, body]: Answer, node: string | undefined, trust: Trust): Greeting | undefined {
  refuseClearKeyedLink(check);
  if (body.length > LONGEST_GREETING || !CHECKSUM.verify(check, body)) return undefined;
  const { protocol, window, acknowledged, expected, id, boot = "" } = named(GreetingField, body.split(","));
  if (Number(protocol) !== PROTOCOL) {
    throw new Refusal(
      `the board speaks protocol ${Number(protocol)} and this chipdevs speaks ${PROTOCOL}; flash it again with \`chipdevs flash\``,
    );
  }
  if (node === undefined && trust.needsKey) {
    throw new Refusal(
      "the board has no key, which every network link but loopback needs; flash it with --wifi or --bluetooth",
    );
  }
  const numbers = {
    id: Number(id),
    window: Number(window),
    acknowledged: Number(acknowledged),
    expected: Number(expected),
  };
  const sound = Object.values(numbers).every(Number.isSafeInteger) && numbers.window >= SMALLEST_WINDOW;
  return sound ? { ...numbers, boot, node } : undefined;
}
