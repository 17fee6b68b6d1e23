import { expect, vi } from "vitest";
import { onePin } from "../../board/devices/wiring.ts";
import { bundle } from "../../host/build/bundle.ts";
import { packageFile } from "../../host/support/package-files.ts";
import { leaveConsole, openConsole } from "../../host/boards/flash/console.ts";
import { flash, type FlashOptions } from "../../host/boards/flash/index.ts";
import { startUploader } from "../../host/boards/flash/uploader.ts";
import { connect, listen, type Connection } from "../../host/boards/transport/index.ts";
import { hear } from "../../host/boards/transport/probe.ts";
import { startVirtualBoard, type VirtualBoardOptions } from "../../host/boards/virtual/index.ts";

// These tests mostly wait for a board's own timers. But each starts processes, and too many miss their deadlines.
vi.setConfig({ maxConcurrency: 8 });

export const PATIENTLY = { timeout: 60_000, interval: 10 };

export const DEVICES = {
  probe: onePin("analog input", "D30", "analog", { low: -50, high: 150 }),
  heater: onePin("digital output", "D1", "output", {}),
  door: onePin("digital input", "D2", "interrupt", { pull: "up" }),
};

const scripts = {};

export const SUPERVISOR_SETTINGS = { "chipdevs:settings": { code: "export const HAS_TELNET = true;" } };

/** A program for Espruino, in which "chipdevs:cipher" is the module of this name. */
export function scriptWith(cipher: string, path: string) {
  const code = `export * from ${JSON.stringify(packageFile(`board/firmware/ciphers/${cipher}.ts`))};`;
  const options = { entry: packageFile(path), modules: { "chipdevs:cipher": { code }, ...SUPERVISOR_SETTINGS } };
  const machine = cipher === "compiled" ? { scratchBytes: 64 } : undefined;
  return (scripts[cipher + path] ??= bundle({ ...options, machine }));
}

/** The program of programs/heater.ts. Its name is its manifest; "throws" and "hangs" do so as they start. */
export async function heater(name: string, { size = 0, entry = "wired" } = {}) {
  const { code } = await scriptWith("aes", `test/support/programs/${entry}.ts`);
  return { code: `${code}/*${"x".repeat(Math.max(0, size - code.length - 4))}*/`, manifest: name };
}

/** A board with the heater's devices that closes with the test, and every level that its heater has had. */
export async function heaterBoard(context, options: VirtualBoardOptions, start = startVirtualBoard) {
  const board = await start({ devices: DEVICES, ...options });
  context.onTestFinished(board.close);
  const levels = [];
  board.onEffect((_, level) => levels.push(level));
  const heaterIs = (level) => (context.expect ?? expect).poll(() => levels.at(-1), PATIENTLY).toBe(level);
  return { ...board, levels, heaterIs };
}

/** Repeats a command until the answer matches, and returns the first group. */
export async function ask(connection: Connection, command: string, answer: RegExp, attempts = 600) {
  for (let attempt = 0; connection.isOpen() && attempt < attempts; attempt++) {
    connection.write(`\n${command}\n`);
    const match = answer.exec(await hear(connection, answer, 100));
    if (match) return match[1];
  }
  throw new Error(`no answer to "${command}"`);
}

export async function withConnection<Result>(address: string, use: (connection: Connection) => Promise<Result>) {
  const connection = await connect(address);
  return use(connection).finally(connection.close);
}

const GREETING = /\nhello (\S+ (?:running|faulted).*)\n/;

/** Such as "first running", once the program has started. */
export const statusAt = (address: string) =>
  withConnection(address, (connection) => ask(connection, "hello", GREETING));

/** For `flash`. */
export const greetedBy = (name: string) => async (connection: Connection) => {
  const status = await ask(connection, "hello", GREETING);
  if (status !== `${name} running`) throw new Error(status);
};

/** Flashes the heater program of that name. */
export async function flashHeater(
  address: string,
  name: string,
  options: Partial<FlashOptions> & { size?: number } = {},
) {
  return flash({
    address,
    ...(await heater(name, options)),
    greeted: greetedBy(name),
    greetingTimeout: 60_000,
    ...options,
  });
}

/** Evaluates an expression at the board's console, and lets its program start again. */
export async function evaluateAt(address: string, expression: string) {
  const uploader = startUploader();
  const { connection } = await openConsole(address);
  try {
    return await uploader.attach(connection, 0).evaluate(expression);
  } finally {
    uploader.stop();
    await leaveConsole(connection);
    await connection.close();
  }
}

/** An expression that fills a board's Storage with trash, but for about so many bytes. */
export const leaveFree = (bytes: number) =>
  `(function(s){s.write("trash","x",0,s.getStats().freeBytes-${bytes}-32);s.erase("trash")})(require("Storage"))`;

type Filter = (text: string, hangUp?: () => void) => string;

/**
 * An address that leads to a board through a pair of filters, which return what to pass on. `hangUp` closes
 * both ends after that has gone.
 */
export async function relay(context, address: string, filters: { toBoard?: Filter; toHost?: Filter }) {
  const { toBoard = (text) => text, toHost = (text) => text } = filters;
  let free = Promise.resolve();
  const listener = await listen("0", (host) => {
    free = free.then(async () => {
      const board = await connect(address);
      host.onData((text) => board.write(toBoard(text, () => queueMicrotask(host.close))));
      board.onData((text) => host.write(toHost(text)));
      await Promise.race([host.closed, board.closed]);
      await Promise.all([host.close(), board.close()]);
    });
  });
  context.onTestFinished(listener.close);
  return listener.address;
}

const PORTS_PER_PROCESS = 64;
let nextPort = 10_000 + (process.pid % 320) * PORTS_PER_PROCESS;

/** A port on loopback that stays free: it is below those that the system hands out, and in this process's own block. */
export async function freePort() {
  for (;;) {
    const port = nextPort++;
    try {
      await (await listen(String(port), () => {})).close();
      return port;
    } catch (error) {
      if (error.reason !== "busy") throw error;
    }
  }
}
