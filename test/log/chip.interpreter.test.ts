// The log on Espruino itself, and on the emulated flash of an RP2040.
import { coupled, Generator, u32 } from "chipdevs";
import { expect, test } from "vitest";
import { rp2040 } from "../../board/profiles/rp2040.ts";
import { startSimulatedBoard } from "../../host/boards/virtual/simulated-board.ts";
import { buildShare } from "../../host/build/firmware.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { partition } from "../../runtime/network/partition.ts";
import { TestClock } from "../support/simulated/clock.ts";
import { startHost } from "../support/simulated/start-host.ts";

const EVERY = 200;
const model = coupled({ outputs: { count: u32 } }, ({ add, connect, outputs }) => {
  connect(add("clock", Generator, { on: "board", every: EVERY }).out, outputs.count, { log: 10 });
});

test.for(["machine", "script"])(
  "a chip with %s finds its log again after a power cut",
  { tags: ["espruino-rp2040"], timeout: 300_000 },
  async (form, context) => {
    const clock = new TestClock();
    const firmware = await buildShare(partition(flatten(model)), "board", { profile: rp2040, form });
    const board = await startSimulatedBoard(clock, { interpreter: "rp2040", program: firmware });
    context.onTestFinished(board.close);
    await clock.pass(1.5);
    await clock.await(board.powerCycle());
    const events = [];
    const host = await startHost(model, firmware, board, clock, (run) => run.events.subscribe((it) => events.push(it)));
    await clock.pass(1.5);
    await clock.await(host.stop());

    const outputs = events.filter(({ kind }) => kind === "output");
    const [before, after] = [true, false].map((isOld) =>
      outputs.filter(({ logged }) => Boolean(logged.latest) === isOld),
    );
    for (const boot of [before, after]) {
      expect(boot.length).toBeGreaterThan(3);
      expect(boot.map(({ value }) => value)).toEqual([...boot.keys()]);
      for (const { time, value } of boot) expect(Math.abs(time - boot[0].time - value * EVERY)).toBeLessThan(10);
    }
    expect(outputs.map(({ logged }) => logged.number)).toEqual([...outputs.keys()]);
    expect(events.filter(({ kind }) => /gap|fault/.test(kind))).toEqual([]);
  },
);
