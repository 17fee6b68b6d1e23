import { setImmediate as turn } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { NETWORK_SUFFIX } from "../../board/firmware/slots.ts";
import { openTunnel } from "../../host/boards/link/tunnel.ts";
import { listenForBoards } from "../../host/boards/transport/index.ts";
import { startSimulatedBoard } from "../../host/boards/virtual/simulated-board.ts";
import { DEVICES, freePort, heater } from "../support/boards.ts";
import { TestClock } from "../support/simulated/clock.ts";

const KEY = "0123456789abcdef".repeat(4);
/** Seconds. The heater's program looks at its probe every 10 ms. */
const STEP = 0.25;

/** A virtual ESP32 whose host is off. `first` is run before its program. */
async function esp32(context, first = "") {
  const clock = new TestClock();
  const port = await freePort();
  const settings = JSON.stringify({ host: "127.0.0.1", port, key: KEY, salt: "salt" });
  const { code, manifest } = await heater("lone", { entry: "wireless" });
  const store = `require("Storage").write(chipdevs.slot+"${NETWORK_SUFFIX}",${settings});`;
  const program = { code: first + store + code, manifest };
  const board = await startSimulatedBoard(clock, { isEsp32: true, devices: DEVICES, program });
  context.onTestFinished(board.close);
  let level;
  board.onEffect((_, value) => (level = value));

  /** The sockets are real, so they are given a turn. */
  const step = (seconds = STEP) => clock.pass(seconds).then(() => turn());

  /** The most seconds that the heater takes to follow its probe, over so many. */
  async function slowestAnswer(seconds: number) {
    let slowest = 0;
    for (const end = clock.now() + seconds; clock.now() < end;) {
      const [wanted, start] = [!level, clock.now()];
      board.set("probe", wanted ? 0 : 100);
      while (level !== wanted) await step();
      slowest = Math.max(slowest, clock.now() - start);
    }
    return slowest;
  }

  await clock.pass(0.5);
  return { port, step, slowestAnswer };
}

describe("an ESP32 whose host is off", () => {
  it("would hold its outputs for 20 s at a time if it dialled without knocking", async (context) => {
    const board = await esp32(context, "delete global.ESP32;");
    expect(await board.slowestAnswer(30)).toBeGreaterThan(19);
  });

  it("never keeps its model waiting, and dials once the host is back", async (context) => {
    const board = await esp32(context);
    expect(await board.slowestAnswer(90)).toBeCloseTo(STEP);

    let called;
    const listener = await listenForBoards(String(board.port), (connection) => (called ??= connection));
    context.onTestFinished(listener.close);
    while (!called) await board.step();
    const tunnel = await openTunnel(called, KEY);
    let heard = "";
    tunnel.onData((text) => (heard += text));
    tunnel.write("hello\n");
    while (!heard && tunnel.isOpen()) await board.step(0.001);
    expect(heard.trim()).toBe("hello lone running");
  });
});
