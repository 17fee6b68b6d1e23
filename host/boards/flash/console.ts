// Reaching a board's console, whatever it is running.
import { CRASH_LIMIT, ESCAPE } from "../../../board/firmware/slots.ts";
import { WATCHDOG_SECONDS } from "../../../board/platform.ts";
import { connect, ConnectionError, CONSOLE_BAUDS, DEFAULT_BAUD, type Connection } from "../transport/index.ts";
import { isBluetooth, isTcp } from "../../support/text/addresses.ts";
import { askConsole, CLEAR_LINE, hear, identityIn, noConsoleError, type Identity } from "../transport/probe.ts";

export interface OpenConsole {
  readonly connection: Connection;
  readonly identity: Identity;
  readonly baud: number;
}

/** Milliseconds in which a healthy board answers, even if opening the port resets it. */
const BRIEFLY = 2000;
/** Long enough for a watchdog to reset a stuck board, or for a console to give up on half a packet. */
const PATIENTLY = (WATCHDOG_SECONDS + 3) * 1000;
/** A board that hangs as it starts may not show its USB port again until it is in safe mode. */
const UNTIL_SAFE_MODE = CRASH_LIMIT * PATIENTLY;
/** One round of escape and question is shorter than the supervisor's grace at boot. */
const ESCAPE_TIME = 30;
const QUESTION_TIME = 150;

/**
 * Stops a chipdevs program, and leaves any other running.
 * @param likelyBaud Tried first when `baud` is not given.
 */
export async function openConsole(address: string, baud?: number, likelyBaud = DEFAULT_BAUD): Promise<OpenConsole> {
  const first = baud ?? likelyBaud;
  if (isBluetooth(address)) return { ...(await openBluetoothConsole(address)), baud: first };
  const rates = isTcp(address) ? [first] : [...new Set([first, ...CONSOLE_BAUDS])];
  const attempts = [
    ...(rates.length > 1 ? rates.map((rate) => ({ rate, time: BRIEFLY })) : []),
    ...(baud ? [baud] : rates).map((rate) => ({ rate, time: PATIENTLY })),
  ];
  let heardAtFirst = "";
  for (const { rate, time } of attempts) {
    const { connection, heard } = await tryConsole(address, rate, time);
    const identity = identityIn(heard);
    if (identity && rate === (baud ?? rate)) return { connection, identity, baud: rate };
    if (identity) await leaveConsole(connection);
    await connection.close();
    if (identity) {
      throw new ConnectionError("baud", `the board on ${address} uses ${rate} baud, not ${first}; use --baud ${rate}`);
    }
    if (rate === first) heardAtFirst = heard;
  }
  throw noConsoleError(address, heardAtFirst);
}

/** No escape is heard by radio, so the console has to be open already. */
async function openBluetoothConsole(address: string): Promise<Omit<OpenConsole, "baud">> {
  const connection = await connect(address, { toConsole: true });
  const identity = identityIn(await askConsole(connection, PATIENTLY));
  if (identity) return { connection, identity };
  await connection.close();
  throw new ConnectionError("no program", `${address} has no console open`);
}

async function tryConsole(
  address: string,
  baud: number,
  time: number,
): Promise<{ connection: Connection; heard: string }> {
  let connection = await connect(address, { baud });
  let heard = "";
  // Counting rounds gives a board its full time even when this process is held up.
  for (let round = 0; round < time / (ESCAPE_TIME + QUESTION_TIME) && !identityIn(heard); round++) {
    if (!connection.isOpen()) connection = await reconnect(address, baud);
    connection.write(CLEAR_LINE + ESCAPE);
    heard += await hear(connection, /<- /, ESCAPE_TIME);
    heard += await askConsole(connection, QUESTION_TIME);
  }
  return { connection, heard };
}

/** A board's own USB port goes away while the board resets. */
async function reconnect(address: string, baud: number): Promise<Connection> {
  if (isTcp(address)) {
    throw new ConnectionError("busy", `${address} hung up; it serves one host at a time, so close the other`);
  }
  for (let waited = 0; ; waited += QUESTION_TIME) {
    await new Promise((resolve) => setTimeout(resolve, QUESTION_TIME));
    try {
      return await connect(address, { baud });
    } catch (error) {
      if (waited > UNTIL_SAFE_MODE) throw error;
    }
  }
}

/** Restarts a program that the escape stopped, without waiting for it to do so by itself. */
export async function leaveConsole(connection: Connection): Promise<void> {
  connection.write(`${CLEAR_LINE}\x10print("<"+"left");global.chipdevs&&chipdevs.resume&&load()\n`);
  await hear(connection, /<left/, BRIEFLY / 2);
}

/** Espruino says where the console goes when the supervisor takes it, and a hello before that would be wasted. */
export async function restarted(connection: Connection): Promise<Connection> {
  await hear(connection, /-> /, BRIEFLY / 2);
  return connection;
}
