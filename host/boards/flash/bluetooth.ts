// Flashing with no cable at all: at Espruino's own console the first time, and from then on as an update.
import { UserError } from "../../../runtime/errors.ts";
import { newHello } from "../link/handshake.ts";
import { isOffer, openTunnel } from "../link/tunnel.ts";
import { connect } from "../transport/index.ts";
import { askConsole, identityIn, noConsoleError } from "../transport/probe.ts";
import { flash, type FlashOptions } from "./cable.ts";
import type { FlashResult } from "./options.ts";
import { TransferError } from "./remote.ts";
import { update } from "./update.ts";

/** One board's key on this computer. */
export interface KeyStore {
  readonly node: string;
  readonly file: string;
  readonly read: () => Promise<string | undefined>;
  readonly create: () => Promise<string>;
}

export interface BluetoothOptions extends Omit<FlashOptions, "baud" | "wifi" | "bluetooth" | "console"> {
  readonly keys: KeyStore;
  readonly note: (text: string) => void;
}

const ATTEMPTS = 3;
/** Milliseconds. */
const ANSWER_TIMEOUT = 5000;
const OFFER_OR_IDENTITY = /,K,.*\n|<< .* >>/;

export async function flashByBluetooth({ keys, note, ...options }: BluetoothOptions): Promise<FlashResult> {
  const { address } = options;
  const key = await keys.read();
  if (await isAtConsole(address, key)) {
    // Anything can take a board's name and play a console, so a key that has been in use is never sent to one.
    if (key !== undefined) {
      throw new UserError(
        `${address} is at Espruino's console, but "${keys.node}" already has a key. ` +
          `If this is your board, and new or reset, delete ${keys.file} and flash again`,
      );
    }
    note("This first flash is not encrypted: whoever records it nearby learns the program and the board's key.");
    return flash({ ...options, bluetooth: { address, key: keys.create } });
  }
  if (options.erase) throw new UserError("--erase would delete the program that takes the update; use a cable for it");
  for (let attempt = 1; ; attempt++) {
    try {
      return await update({ ...options, bluetooth: { address, key: () => Promise.resolve(key!) } });
    } catch (error) {
      if (!(error instanceof TransferError) || attempt === ATTEMPTS) throw error;
      note(`${error.message}; trying again`);
    }
  }
}

/** If it is not, it runs a program that has this key. */
async function isAtConsole(address: string, key: string | undefined): Promise<boolean> {
  const connection = await connect(address);
  try {
    const { nonce, line } = newHello();
    connection.write(line);
    const heard = await askConsole(connection, ANSWER_TIMEOUT, OFFER_OR_IDENTITY);
    if (identityIn(heard)) return true;
    if (!heard.split("\n").some((answer) => isOffer(answer.slice(answer.indexOf(",") + 1), nonce)))
      throw noConsoleError(address, "");
    await openTunnel(connection, key);
    return false;
  } finally {
    await connection.close();
  }
}
