// What a new flash does with what the program before it has left on the board.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, it, vi } from "vitest";
import { readKey } from "../../host/boards/keys.ts";
import { NO_KEYS } from "../../host/boards/link/handshake.ts";
import { describeLog } from "../../host/boards/link/log/description.ts";
import { Session } from "../../host/boards/link/session.ts";
import { cabledBoard } from "../../host/boards/provider/boards.ts";
import { startVirtualBoard } from "../../host/boards/virtual/index.ts";
import { flashModel, programFor } from "../../host/cli/commands/flash.ts";
import { openLedger } from "../../host/cli/commands/run/logs.ts";
import { loadProject } from "../../host/load/project/load.ts";
import { run } from "../../host/run/run.ts";
import { linkClock } from "../../host/support/clocks/waiting.ts";
import { partition } from "../../runtime/network/partition.ts";
import { PATIENTLY, withConnection } from "../support/boards.ts";
import { air, SimulatedRadio } from "../support/simulated/radio.ts";

vi.mock("../../host/boards/transport/noble.ts", () => import("../support/simulated/radio.ts"));
vi.spyOn(console, "log").mockImplementation(() => {});
vi.spyOn(console, "error").mockImplementation(() => {});

/** Logs the three numbers from `from` as it starts. */
const modelText = ({ port = "count", from = 0, log = 100, persist = false, fails = false }) => `
  import { atomic, coupled, tunable, u16 } from "chipdevs";
  const Counter = atomic({
    params: { spare: tunable(false, { persist: ${persist} }) },
    outputs: { out: u16 },
    state: { count: 0 },
    start(m) {
      if (${fails}) throw new Error("broken");
      m.holdIn("counting", 0);
    },
    output: (m) => m.outputs.out.send(${from} + m.state.count),
    internal: (m) => (++m.state.count < 3 ? m.holdIn("counting", 0) : m.passivate()),
  });
  export default coupled({ outputs: { ${port}: u16 } }, ({ add, connect, outputs }) => {
    connect(add("counter", Counter, { on: "cellar" }).out, outputs.${port}, { log: ${log} });
  });`;

async function newBoard(context, interpreter, name?: string) {
  const folder = mkdtempSync(join(tmpdir(), "chipdevs-"));
  const [model, file] = [join(folder, "model.ts"), join(folder, "logs/cellar.jsonl")];
  const radio = name && new SimulatedRadio(linkClock, name);
  const board = await startVirtualBoard({ interpreter, radio });
  const port = radio ? `ble:${name}` : board.address;
  if (radio) air.add(radio);
  context.onTestFinished(async () => {
    air.delete(radio);
    await board.close();
    rmSync(folder, { recursive: true });
  });
  const lines = () => (existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : []);
  const kept = () => lines().map((line) => JSON.parse(line).value);

  function flash(changes, options = {}) {
    writeFileSync(model, modelText(changes));
    return flashModel(model, { port, script: true, ...options });
  }

  async function fetchUpTo(value: number) {
    const ledgers = new Map([["cellar", openLedger(model, "cellar")]]);
    const settings = { port: [port], ledgers, keyOf: (node) => readKey(model, node) };
    const loaded = await loadProject({ model, boards: new Map() });
    await run(loaded.model, settings, () => context.expect.poll(kept, PATIENTLY).toContain(value));
  }

  return { ...board, model, flash, fetchUpTo, kept };
}

describe.concurrent("a flash", () => {
  it.for([
    ["cable", undefined],
    ["radio", "Puck.js 9c9d"],
  ])(
    "by %s first fetches what the host lacks of a log that it cannot keep",
    async ([, name], context) => {
      const { expect } = context;
      const { flash, fetchUpTo, kept } = await newBoard(context, "node", name);
      await flash({ from: 0 });
      await fetchUpTo(2);
      await flash({ from: 3, log: 1000 }, name && { board: "puckjs", battery: true });
      expect(kept()).toEqual([0, 1, 2]);
      // The persistent values take the log's first pages.
      await flash({ from: 6, persist: true });
      expect(kept()).toEqual([0, 1, 2, 3, 4, 5]);
      await flash({ from: 9, persist: true, port: "renamed" });
      await fetchUpTo(11);
      expect(kept()).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
    },
    240_000,
  );

  it("for a battery tells the time again after the reset that it leads to", async (context) => {
    const { flash, model, address, powerCycle } = await newBoard(context, "node");
    await flash({});
    const { network } = await loadProject({ model, boards: new Map() });
    const options = { board: "puckjs", battery: true, script: true };
    const program = await programFor(partition(network), "cellar", options, async () => "not simulated");
    const { greeted } = program;
    // The virtual board's watchdog takes a new time, so this stands in for its firing.
    const reset = vi.fn().mockImplementationOnce(powerCycle);
    program.greeted = (connection) => greeted(connection).then(reset);
    await cabledBoard(address).install(program);
    await withConnection(address, async (connection) => {
      const session = new Session(connection, NO_KEYS, linkClock);
      await session.greet(30);
      context.expect((await describeLog(session)).origin).toBeGreaterThan(0);
      session.release();
    });
  });

  it("is not blamed for the fault of one that did not come up", async (context) => {
    const { flash, fetchUpTo, kept } = await newBoard(context, "node");
    await flash({ from: 0 });
    await context.expect(flash({ fails: true })).rejects.toThrow(/broken.*The previous program is running again/);
    await flash({ from: 3 });
    await fetchUpTo(5);
    context.expect(kept().slice(0, 3)).toEqual([0, 1, 2]);
  });
});
