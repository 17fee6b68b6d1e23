// The host's ends of a tunnel. Each makes a private connection of one that others can reach.
import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import { KIND, named } from "../../../runtime/protocol/fields.ts";
import { createReader } from "../../../runtime/protocol/frames.ts";
import { answerHello, FROM_HOST, FROM_NODE, isHello, LONGEST_PLAINTEXT } from "../../../runtime/protocol/tunnel.ts";
import { OFFER, OfferField, type Tunnel } from "../../../runtime/protocol/tunnel.ts";
import { ConnectionError, type Connection } from "../transport/index.ts";
import { hear } from "../transport/probe.ts";
import { isGenuine } from "../transport/trust.ts";
import { isCipherName, tunnelWith } from "./ciphers.ts";
import { newHello, Refusal, refuseClearKeyedLink, type Answer, type Keys } from "./handshake.ts";

export interface PrivateConnection extends Connection {
  /** Stops using the connection beneath, and leaves it open. */
  readonly leave: () => void;
}

/** A board puts up to its window in one record. */
const LONGEST_LINE = 4096;
/** Milliseconds. */
const OFFER_TIMEOUT = 8000;
const MOST_SESSIONS = 100;
const REMEDY = "use the .chipdevs folder that it was flashed from, or flash it again at its console";

/** Whether a line offers a session to the hello that carried `nonce`. */
export function isOffer(body: string, nonce: string): boolean {
  const fields = body.split(",");
  return fields[KIND] === OFFER && fields[OfferField.hostNonce] === nonce;
}

/** An offer does not name its node, which is known by the key that its tag was made with. */
export async function acceptOffer(
  connection: Connection,
  [tag, offer]: Answer,
  { nodes, keyOf }: Keys,
): Promise<PrivateConnection & { readonly node: string }> {
  const { cipher = "" } = named(OfferField, offer.split(","));
  if (!isCipherName(cipher)) throw new Refusal("the board's cipher is not known here; flash it again by cable");
  let keys = 0;
  for (const node of await nodes()) {
    const key = await keyOf(node);
    if (key === undefined) continue;
    const tunnel = tunnelWith(cipher, key, FROM_HOST, FROM_NODE);
    if (isGenuine(tag, tunnel.begin(offer))) return { ...through(tunnel, connection), node };
    keys++;
  }
  const problem = keys === 0 ? "there is no key here for the board" : "the board has a different key";
  throw new Refusal(`${problem}; ${REMEDY}`);
}

/** Resolves once the board has shown that it holds this key. */
export async function openTunnel(connection: Connection, key: string | undefined): Promise<PrivateConnection> {
  const { nonce, line } = newHello();
  const answer = new RegExp(`^([^,\\n]+),(\\w,.*${nonce}.*)\\n`, "m");
  connection.write(line);
  const [, check = "", body = ""] = answer.exec(await hear(connection, answer, OFFER_TIMEOUT)) ?? [];
  refuseClearKeyedLink(check);
  if (isOffer(body, nonce)) return acceptOffer(connection, [check, body], { nodes: () => [""], keyOf: () => key });
  throw new ConnectionError(
    "no program",
    `what is at ${connection.address} does not answer as a board with a key does`,
  );
}

/** The end of a process that plays a keyed board's part. */
export function serveTunnel(connection: Connection, key: string): Connection {
  const tunnel = tunnelWith("aes", key, FROM_NODE, FROM_HOST);
  let sessions = 0;
  return through(tunnel, connection, (hello) => {
    if (++sessions > MOST_SESSIONS) void connection.close();
    else connection.write(answerHello(tunnel, "aes", randomBytes(12).toString("base64url"), hello));
  });
}

function through(tunnel: Tunnel, connection: Connection, onHello?: (hello: string) => void): PrivateConnection {
  const received = new EventEmitter<{ text: [string] }>();
  const read = createReader(LONGEST_LINE, (tag, body) => {
    if (isHello(body)) onHello?.(body);
    const text = tunnel.open(tag, body);
    if (text) received.emit("text", text);
  });
  return {
    ...connection,
    leave: connection.onData(read),
    write(text) {
      for (let from = 0; from < text.length; from += LONGEST_PLAINTEXT)
        connection.write(tunnel.close(text.slice(from, from + LONGEST_PLAINTEXT)));
    },
    onData(listener) {
      received.on("text", listener);
      return () => received.off("text", listener);
    },
  };
}
