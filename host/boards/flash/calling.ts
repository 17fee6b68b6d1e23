import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../../runtime/errors.ts";
import { openTunnel } from "../link/tunnel.ts";
import { connect, type Connection } from "../transport/index.ts";
import type { Meeting } from "./dial-in.ts";

/** A board that the host connects to by Bluetooth. */
export interface Called {
  readonly address: string;
  /** It is asked for only once the board is about to hold it. */
  readonly key: () => Promise<string>;
}

/** Milliseconds between two calls. */
const PAUSE = 300;

/** A board hangs up as it starts a program, and only then is it called again. */
export function callBoard<Result>(
  { address, key }: Called,
  test: (tunnel: Connection) => Promise<Result>,
): Meeting<Result> {
  let whyNot = `${address} did not start again`;
  let current: Connection | undefined;
  let isClosed = false;

  async function expect(): Promise<Result> {
    await current?.closed;
    while (!isClosed) {
      try {
        current = await connect(address);
        if (!(isClosed as boolean)) return await test(await openTunnel(current, await key()));
      } catch (error) {
        whyNot = messageOf(error);
      }
      await current?.close();
      await sleep(PAUSE);
    }
    // Whoever waited has given up.
    return new Promise(() => undefined);
  }

  async function close(): Promise<void> {
    isClosed = true;
    await current?.close();
  }

  return { expect, close, whyNot: () => whyNot };
}
