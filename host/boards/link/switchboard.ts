// Turns connections into links. A board is known by what it runs, not by where it is plugged in.
import { crc32 } from "node:zlib";
import { UserError } from "../../../runtime/errors.ts";
import { MANIFEST } from "../../../runtime/protocol/link.ts";
import { LOCK_STEP_BOARD } from "../../../runtime/protocol/lock-step.ts";
import type { Clock } from "../../../runtime/realtime/program.ts";
import { LONGEST_MANIFEST } from "../../contracts/manifest.ts";
import { Refusal, type Greeting, type Keys } from "./handshake.ts";
import { Session, Silence } from "./session.ts";
import { Sleeper } from "../../support/clocks/waiting.ts";
import {
  connect,
  ConnectionError,
  CONSOLE_BAUDS,
  diagnose,
  listenForBoards,
  type Connection,
} from "../transport/index.ts";
import { findPort } from "../transport/discovery.ts";
import { isSamePort } from "../transport/serial.ts";
import type { TcpListener } from "../transport/tcp.ts";
import { isSerial, parseTcp } from "../../support/text/addresses.ts";
import { isRemote } from "../transport/trust.ts";
import type { BoardLink, Identity } from "./board-link.ts";

export interface Admitted {
  readonly link: BoardLink;
  readonly identity: Identity;
}

export interface SwitchboardOptions extends Keys {
  readonly clock: Clock;
  /** Finds the link for a board with this manifest, or throws a `UserError` that says why there is none. */
  readonly admit: (manifest: string) => Promise<Admitted>;
  readonly onFailure: (address: string, cause: string) => void;
}

/** Somewhere that a board can be reached, again and again. */
export interface Endpoint {
  readonly address: string;
  readonly open: () => Promise<Connection>;
  /** Says why a connection has not been greeted. */
  readonly diagnose: (connection: Connection) => Promise<UserError>;
  /** Changes to the next settings that a silent board might use. Returns false once it is back at the first. */
  readonly retune?: () => boolean;
}

/** Without a rate, a serial port is tried at each that boards use. */
export function endpointAt(address: string, baud?: number): Endpoint {
  const rates = baud !== undefined || !isSerial(address) ? [baud] : CONSOLE_BAUDS;
  let tried = 0;
  return {
    address,
    // A board that is plugged in again may come back as another port.
    open: async () => connect(await findPort(address), { baud: rates[tried % rates.length] }),
    diagnose,
    retune: () => ++tried % rates.length > 0,
  };
}

/** An endpoint that is kept open. */
interface Line {
  readonly endpoint: Endpoint;
  readonly sleeper: Sleeper;
  isLent: boolean;
  /** The latest attempt, which lasts for as long as its connection. */
  attempt?: Promise<unknown>;
  connection?: Connection;
}

/** What another program needs of the switchboard's, to reach a board. */
export interface Ways {
  readonly line: Line | undefined;
  readonly listener: TcpListener | undefined;
}

/** Seconds. Opening a port resets some boards, and they take a while to boot. */
const GREETING_TIME = 4;
const RETRY = { first: 0.1, longest: 2 };
/** Connections that have yet to show that they are boards. Beyond this, the oldest is dropped. */
const MOST_STRANGERS = 1024;

export class Switchboard {
  private readonly known = new Map<number, Admitted>();
  /** With its link, once it has one. */
  private readonly sessions = new Map<Session, BoardLink | undefined>();
  private readonly lines: Line[] = [];
  private readonly listeners: TcpListener[] = [];
  private readonly strangers = new Set<Connection>();
  private closed = false;

  constructor(private readonly options: SwitchboardOptions) {}

  /** Saves asking for the manifest of a board that greets with this id. */
  expect(admitted: Admitted): void {
    this.known.set(admitted.identity.id, admitted);
  }

  /**
   * Keeps an endpoint open for good, reopening it whenever it closes or falls silent. Resolves with the outcome of the
   * first attempt: the board's link, or why there is none.
   */
  dial(endpoint: Endpoint): Promise<BoardLink | UserError> {
    const line = { endpoint, sleeper: new Sleeper(this.options.clock), isLent: false };
    this.lines.push(line);
    return new Promise((settle) => void this.keepDialling(line, settle));
  }

  /** Takes boards that dial in. Returns the address. */
  async listen(address: string): Promise<string> {
    const listener = await listenForBoards(address, (connection) => void this.answer(connection));
    this.listeners.push(listener);
    return listener.address;
  }

  async answer(connection: Connection): Promise<void> {
    if (this.strangers.add(connection).size > MOST_STRANGERS) {
      const [oldest] = this.strangers;
      this.strangers.delete(oldest!);
      void oldest!.close();
    }
    try {
      await this.use(connection, () => this.strangers.delete(connection));
    } catch (error) {
      if (error instanceof UserError) this.report(connection.address, error);
      else if (!(error instanceof Silence)) throw error;
    } finally {
      this.strangers.delete(connection);
      await connection.close();
    }
  }

  /** Gives undefined unless it holds that port, or listens at the address that is dialled. */
  async waysTo({ port, dial }: { port?: string | undefined; dial?: string | undefined }): Promise<Ways | undefined> {
    const held = await Promise.all(this.lines.map(({ endpoint }) => findPort(endpoint.address).catch(() => "")));
    const line = port === undefined ? undefined : this.lines.find((_, place) => isSamePort(held[place]!, port));
    const listener = this.listeners.find(({ address }) => dial && parseTcp(address).port === parseTcp(dial).port);
    return (line ?? listener) && { line, listener };
  }

  /** Lets go of them, and hangs up on that link's board. Others stay. Returns the function that takes them back. */
  async lend({ line, listener }: Ways, link: BoardLink | undefined): Promise<() => void> {
    if (line) line.isLent = true;
    listener?.suspend();
    const served = [...this.sessions].flatMap(([{ connection }, its]) => (link && its === link ? [connection] : []));
    const connections = [line?.connection, ...served, ...(listener ? this.strangers : [])];
    await Promise.allSettled([line?.attempt, ...connections.map(async (connection) => connection?.close())]);
    return () => {
      if (line) line.isLent = false;
      line?.sleeper.wake();
      if (listener) void this.listenAgain(listener);
    };
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const { sleeper } of this.lines) sleeper.wake();
    const closing = [...this.sessions.keys()].map(({ connection }) => connection.close());
    await Promise.all([...closing, ...this.listeners.map((listener) => listener.close())]);
  }

  /** Whoever had the address may be slow to let go of it. */
  private async listenAgain(listener: TcpListener): Promise<void> {
    for (let isFirst = true; !this.closed; isFirst = false) {
      try {
        await listener.resume();
        return;
      } catch (error) {
        if (isFirst) this.report(listener.address, error as UserError);
        await new Sleeper(this.options.clock).sleep(RETRY.longest);
      }
    }
  }

  private async keepDialling(line: Line, settle: (outcome: BoardLink | UserError) => void): Promise<void> {
    const { endpoint, sleeper } = line;
    let pause = RETRY.first;
    let lastFailure: string | undefined;
    let first = true;
    let retune = endpoint.retune;
    while (!this.closed) {
      if (line.isLent) {
        await sleeper.sleep(Infinity);
        // It may have been given another rate.
        [pause, retune] = [RETRY.first, endpoint.retune];
        continue;
      }
      try {
        await (line.attempt = this.call(line, (link) => {
          [pause, lastFailure, retune] = [RETRY.first, undefined, undefined];
          settle(link);
        }));
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        const unheard = error instanceof ConnectionError && ["baud", "no espruino"].includes(error.reason);
        if (line.isLent as boolean) continue;
        if (unheard && retune?.()) continue;
        if (!first && error.message !== lastFailure) this.report(endpoint.address, error);
        lastFailure = error.message;
        settle(error);
      }
      first = false;
      await sleeper.sleep(pause);
      pause = Math.min(pause * 2, RETRY.longest);
    }
    settle(new UserError("the run has stopped"));
  }

  private async call(line: Line, onAdmitted: (link: BoardLink) => void): Promise<void> {
    const { endpoint } = line;
    const connection = (line.connection = await endpoint.open());
    try {
      if (!line.isLent) await this.use(connection, onAdmitted);
    } catch (error) {
      if (error instanceof Refusal) throw new Refusal(`${endpoint.address}: ${error.message}`);
      if (!(error instanceof Silence)) throw error;
      const lost = new ConnectionError(
        "lost",
        `${endpoint.address} closed before a board greeted the host; does another run or monitor have it?`,
      );
      throw await Promise.race([connection.closed.then(() => lost), endpoint.diagnose(connection)]);
    } finally {
      await connection.close();
    }
  }

  /** Throws `Silence` if the connection never became a link. */
  private async use(connection: Connection, onAdmitted: (link: BoardLink) => void): Promise<void> {
    if (this.closed) return;
    const { nodes, keyOf, clock } = this.options;
    const session = new Session(connection, { nodes, keyOf, needsKey: isRemote(connection.address) }, clock);
    this.sessions.set(session, undefined);
    try {
      const { greeting, link, identity } = await this.identify(session);
      if (greeting.node !== undefined && greeting.node !== identity.manifest.node) {
        throw new Refusal(`the board has the key of "${greeting.node}" and the program of "${identity.manifest.node}"`);
      }
      this.sessions.set(session, link);
      onAdmitted(link);
      await link.serve(session, greeting, identity);
    } finally {
      session.release();
      this.sessions.delete(session);
    }
  }

  private async identify(session: Session): Promise<Admitted & { greeting: Greeting }> {
    for (let attempts = 1; ; attempts++) {
      const greeting = await session.greet(GREETING_TIME);
      if (greeting.boot === LOCK_STEP_BOARD)
        throw new Refusal("the board is flashed for lock-step; flash it again with `chipdevs flash`");
      const known = this.known.get(greeting.id);
      if (known) return { ...known, greeting };
      try {
        const manifest = await session.read(MANIFEST, LONGEST_MANIFEST);
        if (crc32(manifest) !== greeting.id) throw new Refusal("the board's description of its program is damaged");
        return { ...(await this.options.admit(manifest)), greeting };
      } catch (error) {
        if (!(error instanceof Silence) || attempts === 5) throw error;
      }
    }
  }

  private report(address: string, error: UserError): void {
    if (!this.closed) this.options.onFailure(address, error.message);
  }
}
