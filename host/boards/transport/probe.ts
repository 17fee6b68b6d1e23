// Finds out what is at the other end of a connection, without disturbing a program that runs there.
import { isBluetooth } from "../../support/text/addresses.ts";
import { ConnectionError, type Connection } from "./connection.ts";

/** What an Espruino console says of itself. */
export interface Identity {
  /** Its `process.env.BOARD`. */
  readonly board: string;
  readonly version: string;
  /** The board's name for the port that it is answering on. */
  readonly port: string;
}

/** Clears a console's half-typed line. Ctrl-C would too, but would also break into running code. */
export const CLEAR_LINE = "\x1b[2H";

// Any version of Espruino understands this, and its echo does not look like its answer.
const QUESTION = `${CLEAR_LINE}\x10print("<"+"<",process.env.BOARD,process.env.VERSION,process.env.CONSOLE,">>")\n`;
const ANSWER = /<< (\w+) (\S+) (\w+) >>/;
const HEARD_LIMIT = 4096;

/** Collects what arrives until it matches, the time is up or the connection closes. */
export function hear(connection: Connection, pattern: RegExp, milliseconds: number): Promise<string> {
  return new Promise((resolve) => {
    let heard = "";
    const timer = setTimeout(finish, milliseconds);
    const stopListening = connection.onData((text) => {
      heard += text;
      if (pattern.test(heard)) finish();
      else heard = heard.slice(-HEARD_LIMIT);
    });
    void connection.closed.then(finish);

    function finish(): void {
      clearTimeout(timer);
      stopListening();
      resolve(heard);
    }
  });
}

/** Asks a console who it is, and returns all that was heard. */
export function askConsole(connection: Connection, milliseconds: number, answer = ANSWER): Promise<string> {
  connection.write(QUESTION);
  return hear(connection, answer, milliseconds);
}

export function identityIn(heard: string): Identity | undefined {
  const [, board, version, port] = ANSWER.exec(heard) ?? [];
  return board && version && port ? { board, version, port } : undefined;
}

/** Names the cause of hearing this, and no console. */
export function noConsoleError(address: string, heard: string): ConnectionError {
  if (isBluetooth(address)) {
    return new ConnectionError(
      "no espruino",
      `${address} is connected, but does not answer as Espruino or a model does`,
    );
  }
  // A UART that samples at the wrong rate makes mostly bytes that are not text.
  const noise = heard.replace(/[ -~\r\n]/g, "").length;
  if (noise > 1 && noise > heard.length / 3) {
    return new ConnectionError(
      "baud",
      `${address} sends only noise, so the baud rate is wrong; try --baud 9600 or --baud 115200`,
    );
  }
  const what = heard.trim() ? "answers, but not as Espruino does" : "does not answer";
  return new ConnectionError(
    "no espruino",
    `the device on ${address} ${what}: it has no Espruino on it, or is not powered, or uses another baud rate`,
  );
}

/** Names the reason why no firmware has greeted the host. */
export async function diagnose(connection: Connection, milliseconds = 1500): Promise<ConnectionError> {
  const heard = await askConsole(connection, milliseconds);
  const identity = identityIn(heard);
  if (!identity) return noConsoleError(connection.address, heard);
  return new ConnectionError(
    "no program",
    `the board on ${connection.address} has Espruino ${identity.version} but is running no model; use "chipdevs flash"`,
  );
}
