import { expect } from "vitest";
import { onePin } from "../../board/devices/wiring.ts";
import { boardScript } from "../../host/board-scripts.ts";
import { connect, type Connection } from "../../host/transport/index.ts";
import { hear } from "../../host/transport/probe.ts";
import { startVirtualBoard, type VirtualBoardOptions } from "../../host/virtual/index.ts";
import { hasEspruino } from "./espruino.ts";

/** For `describe.for`, with `skip` for `describe.skipIf`. */
export const INTERPRETERS = [
  { interpreter: "node", skip: false },
  { interpreter: "espruino", skip: !hasEspruino },
] as const;

export const PATIENTLY = { timeout: 60_000, interval: 10 };

export const DEVICES = {
  probe: onePin("analog input", "D30", "analog", { low: -50, high: 150 }),
  heater: onePin("digital output", "D1", "output", {}),
  door: onePin("digital input", "D2", "interrupt", { pull: "up" }),
};

/** The program of programs/heater.ts. Its name is its manifest; "throws" and "hangs" do so as they start. */
export async function heater(name: string, { size = 0, entry = "wired" } = {}) {
  const code = await boardScript(`test/support/programs/${entry}.ts`);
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
  let open = true;
  void connection.closed.then(() => (open = false));
  for (let attempt = 0; open && attempt < attempts; attempt++) {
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
