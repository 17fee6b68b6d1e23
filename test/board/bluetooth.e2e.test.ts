// The commands, against a virtual board with a simulated radio. The library is never loaded.
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { ESCAPE } from "../../board/firmware/slots.ts";
import { ensureKey, keyFile, keysBeside, readKey } from "../../host/boards/keys.ts";
import { endpointAt } from "../../host/boards/link/switchboard.ts";
import { listBluetooth } from "../../host/boards/transport/bluetooth.ts";
import { connect } from "../../host/boards/transport/index.ts";
import { askConsole } from "../../host/boards/transport/probe.ts";
import { startVirtualBoard } from "../../host/boards/virtual/index.ts";
import { flashModel } from "../../host/cli/commands/flash.ts";
import { Monitor } from "../../host/run/monitor.ts";
import { linkClock } from "../../host/support/clocks/waiting.ts";
import { PATIENTLY } from "../support/boards.ts";
import { air, SimulatedRadio } from "../support/simulated/radio.ts";

vi.mock("../../host/boards/transport/noble.ts", () => import("../support/simulated/radio.ts"));
vi.spyOn(console, "log").mockImplementation(() => {});
vi.spyOn(console, "error").mockImplementation(() => {});

const modelThatSends = (value: number) => `
  import { atomic, coupled, f64 } from "chipdevs";
  const Steady = atomic({
    outputs: { level: f64 },
    start: (m) => m.holdIn("resting", 500),
    output: (m) => m.outputs.level.send(${value}),
    internal: (m) => m.holdIn("resting", 500),
  });
  export default coupled({ outputs: { level: f64 } }, ({ add, connect, outputs }) => {
    connect(add("barrel", Steady, { on: "cellar" }).level, outputs.level);
  });`;

async function newBoard(context, name: string) {
  const folder = await mkdtemp(join(tmpdir(), "chipdevs-"));
  const model = join(folder, "model.ts");
  const radio = new SimulatedRadio(linkClock, name);
  const board = await startVirtualBoard({ interpreter: "node", radio });
  const port = `ble:${name}`;
  air.add(radio);
  context.onTestFinished(async () => {
    air.delete(radio);
    await Promise.all([board.close(), rm(folder, { recursive: true })]);
  });

  async function flash(value: number, options = {}) {
    await writeFile(model, modelThatSends(value));
    await flashModel(model, { port, ...options });
  }

  async function watch() {
    const monitor = new Monitor(keysBeside(model));
    const values = [];
    monitor.events.subscribe((event) => "value" in event && values.push(event.value));
    try {
      const outcome = await monitor.switchboard.dial(endpointAt(port));
      if (outcome instanceof Error) throw outcome;
      await context.expect.poll(() => values.length, PATIENTLY).toBeGreaterThan(0);
      return values[0];
    } finally {
      await monitor.stop();
    }
  }

  return { ...board, radio, model, port, flash, watch };
}

describe.concurrent("a Bluetooth board", () => {
  it("is flashed at its console, then has none, and is updated in private across a drop-out", async (context) => {
    const board = await newBoard(context, "Puck.js 1a2b");
    const { radio } = board;
    await board.flash(1, { board: "puckjs", battery: true });
    const key = await readKey(board.model, "cellar");
    expect(radio.captured.toBoard).toContain("Storage");

    Object.assign(radio, { captured: { toBoard: "", toHost: "" }, fullest: 0 });
    expect(await board.watch()).toBe(1);
    const updating = board.flash(2, { board: "puckjs", battery: true });
    await context.expect.poll(() => radio.captured.toBoard.length, PATIENTLY).toBeGreaterThan(12_000);
    radio.disconnect();
    await updating;
    await board.powerCycle();
    expect(await board.watch()).toBe(2);
    expect(radio.wouldHaveBlocked).toBe(false);
    const { toBoard, toHost } = radio.captured;
    const decoded = (toBoard + toHost).split(/[^\w+/]/).map((run) => Buffer.from(run, "base64").toString("latin1"));
    expect(toBoard + toHost + decoded.join()).not.toMatch(new RegExp(`Storage|cellar|chipdevs|${key}`));

    const stranger = await connect(board.port);
    stranger.write(ESCAPE);
    expect(await askConsole(stranger, 1000)).not.toMatch(/<|>/);
    await stranger.close();
  });

  it("with no hash of its own is flashed by cable, and keeps its link private in machine code", async (context) => {
    const board = await newBoard(context, "Jolt.js 3c4d");
    await board.flash(3, { board: "joltjs", port: board.address, bluetooth: "Jolt.js 3c4d" });
    expect(await board.watch()).toBe(3);
    expect(board.radio.captured.toHost).toContain(",K,sha1,");
    expect(board.radio.captured.toBoard).not.toContain(await readKey(board.model, "cellar"));

    await writeFile(keyFile(board.model, "cellar"), JSON.stringify({ format: 1, key: "f".repeat(64) }));
    await expect(board.flash(4, { board: "joltjs" })).rejects.toThrow("has a different key");
    await expect(board.flash(4, { board: "joltjs", script: true })).rejects.toThrow("only in machine code");
  });

  it("that is at its console is not sent a key that has been in use", async (context) => {
    const board = await newBoard(context, "Pixl.js 5e6f");
    const key = await ensureKey(board.model, "cellar");
    await expect(board.flash(5)).rejects.toThrow(/already has a key.*delete .*board-cellar\.json/);
    expect(board.radio.captured.toBoard).not.toContain(key);
  });
});

describe("the library", () => {
  it("is not installed with chipdevs", async () => {
    const { dependencies, devDependencies, optionalDependencies, peerDependenciesMeta } = JSON.parse(
      await readFile("package.json", "utf8"),
    );
    expect({ ...dependencies, ...devDependencies, ...optionalDependencies }).not.toHaveProperty(["@stoprocent/noble"]);
    expect(peerDependenciesMeta["@stoprocent/noble"]).toEqual({ optional: true });
  });
});

describe("a scan", () => {
  it("lists the boards in range by an address that reaches them", async (context) => {
    await newBoard(context, "MDBT42Q 7a8b");
    (await newBoard(context, "Far away")).radio.isInRange = false;
    const [found, ...others] = await listBluetooth();
    expect([found.path, others]).toEqual(["ble:MDBT42Q 7a8b", []]);
    await (await connect(found.path)).close();
  });
});
