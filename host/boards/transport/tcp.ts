import { once } from "node:events";
import { createConnection, createServer, type AddressInfo, type Socket } from "node:net";
import { messageOf } from "../../../runtime/errors.ts";
import { formatTcp, parseTcp } from "../../support/text/addresses.ts";
import { ConnectionError, connectionOver, type Connection, type FailureReason } from "./connection.ts";

const CONNECT_TIMEOUT = 5000;

export interface Listener {
  /** With the port that was chosen, if 0 was asked for. */
  readonly address: string;
  /** Also closes the connections that it accepted. */
  readonly close: () => Promise<void>;
}

export interface TcpListener extends Listener {
  /** Frees the address for another program, and keeps the connections that it has. */
  readonly suspend: () => void;
  readonly resume: () => Promise<void>;
}

function connectionOverSocket(socket: Socket, address: string): Connection {
  // What was written still leaves, but a peer that has stopped reading cannot hold the socket open.
  return connectionOver(socket.setNoDelay(), address, () => {
    if (socket.writableLength) socket.setTimeout(1000, () => socket.destroy());
    socket.destroySoon();
  });
}

export async function connectTcp(address: string): Promise<Connection> {
  const socket = createConnection(parseTcp(address));
  try {
    await once(socket, "connect", { signal: AbortSignal.timeout(CONNECT_TIMEOUT) });
  } catch (error) {
    socket.destroy();
    throw socketError(address, error);
  }
  return connectionOverSocket(socket, address);
}

export function listen(address: string, onConnection: (connection: Connection) => void): Promise<TcpListener> {
  return listenForSockets(address, (socket) =>
    onConnection(connectionOverSocket(socket, formatTcp(socket.remoteAddress ?? "", socket.remotePort ?? 0))),
  );
}

export async function listenForSockets(address: string, onSocket: (socket: Socket) => void): Promise<TcpListener> {
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket.once("close", () => sockets.delete(socket)));
    onSocket(socket);
  });
  async function bind(at: string): Promise<void> {
    await once(server.listen(parseTcp(at)), "listening").catch((error: unknown) => {
      throw socketError(at, error);
    });
  }
  await bind(address);
  const { address: host, port } = server.address() as AddressInfo;
  const bound = formatTcp(host, port);
  return {
    address: bound,
    suspend: () => void server.close(),
    resume: () => bind(bound),
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        for (const socket of sockets) socket.destroy();
      }),
  };
}

type Problem = [reason: FailureReason, message: string];

export function socketError(address: string, cause: unknown): ConnectionError {
  const unknownHost: Problem = ["missing", `the host name in ${address} is unknown; check its spelling`];
  const problems: Record<string, Problem> = {
    ECONNREFUSED: ["refused", `nothing is listening at ${address}; start the board, or check the port number`],
    ENOTFOUND: unknownHost,
    EAI_AGAIN: unknownHost,
    EADDRINUSE: ["busy", `another program is listening at ${address}; stop it, or choose another port`],
    EADDRNOTAVAIL: ["missing", `${address} is not an address of this computer`],
    EACCES: ["permission", `no permission to use ${address}; choose a port above 1023`],
    ABORT_ERR: ["unreachable", `${address} does not answer; check the network and the firewall`],
  };
  const { code = "" } = cause as NodeJS.ErrnoException;
  const [reason, message] = problems[code] ?? ["unreachable", `cannot reach ${address}: ${messageOf(cause)}`];
  return new ConnectionError(reason, message, { cause });
}
