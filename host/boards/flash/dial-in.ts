import { isIPv6 } from "node:net";
import type { WifiSettings } from "../../../board/firmware/slots.ts";
import { messageOf, UserError } from "../../../runtime/errors.ts";
import { openTunnel } from "../link/tunnel.ts";
import { listenForBoards, type Connection } from "../transport/index.ts";
import { formatTcp } from "../../support/text/addresses.ts";

/** Milliseconds in which a board joins its network and dials, even from its longest back-off. */
export const NETWORK_TIMEOUT = 45_000;

/** Where a board dials, and the key that it has. */
export interface Dialled extends Pick<WifiSettings, "host" | "port"> {
  readonly key: string;
}

/** How the flasher reaches a board by radio, each time that it has started. */
export interface Meeting<Result> {
  /** The outcome for the first connection from now on that passes the test. */
  readonly expect: () => Promise<Result>;
  /** The best guess at why none has passed. */
  readonly whyNot: () => string;
  readonly close: () => Promise<void>;
}

/** Listens where a board dials. Other boards may dial there too, so one that fails the test is only hung up on. */
export async function awaitBoard<Result>(
  { host, port, key }: Dialled,
  test: (tunnel: Connection) => Promise<Result>,
): Promise<Meeting<Result>> {
  let pass: ((result: Result) => void) | undefined;
  const address = formatTcp(host, port);
  if (isIPv6(host)) throw new UserError(`a board cannot dial ${address}, as Espruino has only IPv4`);
  let whyNot = `no board dialled ${address}; check its power, the network's name and password, and that the firewall admits TCP and UDP`;

  async function admit(connection: Connection): Promise<void> {
    const passed = pass;
    if (!passed) return connection.close();
    try {
      passed(await test(await openTunnel(connection, key)));
      pass = undefined;
    } catch (error) {
      whyNot = messageOf(error);
      await connection.close();
    }
  }

  const { close } = await listenForBoards(address, (connection) => void admit(connection));
  return { close, whyNot: () => whyNot, expect: () => new Promise((resolve) => (pass = resolve)) };
}
