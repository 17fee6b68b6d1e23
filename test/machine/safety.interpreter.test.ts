// What machine code does when a model is wrong, and when it is wrong itself.
import { readFileSync } from "node:fs";
import { atomic, bool, coupled, DigitalOutput, f64 } from "chipdevs";
import { describe, expect, test } from "vitest";
import { devicesOf } from "../../host/run/devices.ts";
import { startSimulatedBoard } from "../../host/boards/virtual/simulated-board.ts";
import { buildForChip } from "../chip/support.ts";
import { runAsMachineCode, runOnKernel } from "../support/compiled.ts";
import { TestClock } from "../support/simulated/clock.ts";
import { Site } from "../support/simulated/site.ts";

const ticking = (parts) =>
  atomic({
    outputs: { out: f64 },
    start: (m) => m.holdIn("ticking", 100),
    internal: (m) => m.holdIn("ticking", 100),
    ...parts,
  });

test("an index out of range reads undefined, and writes nothing", async () => {
  const INDEXES = [-1, 4, 5, 2 ** 31, -(2 ** 31), 2 ** 32, 2 ** 32 + 1, 2 ** 30, 0.5, NaN, Infinity];
  const create = () =>
    ticking({
      state: () => ({ before: 7, words: new Int32Array(4), list: [1, 2], after: 8, turn: 0 }),
      output: ({ outputs, state }) =>
        outputs.out.send((state.words[INDEXES[state.turn]] ?? -1) + (state.list[INDEXES[state.turn]] ?? -1)),
      internal(m) {
        m.state.words[INDEXES[m.state.turn++]] = -1;
        m.holdIn("ticking", 100);
      },
    });
  const scenario = { until: 100 * INDEXES.length };
  expect(await runAsMachineCode(create(), scenario, "core")).toEqual({
    trace: runOnKernel(create(), scenario),
    scripted: [],
  });
});

test("a list whose items are all one value grows without touching its neighbours", async () => {
  const create = () =>
    ticking({
      state: () => ({ marks: [], times: [], last: 7 }),
      output: ({ outputs, state }) => outputs.out.send(state.marks.length + (state.times[0] ?? state.last)),
      internal(m) {
        m.state.times.push(m.now);
        if (m.state.marks.push(true) > 6) m.state.marks.shift();
        m.holdIn("ticking", 100);
      },
    });
  const trace = runOnKernel(create(), { until: 800 });
  expect(await runAsMachineCode(create(), { until: 800 }, "core")).toEqual({ trace, scripted: [] });
});

test("script that reads a typed array's buffer is shown none of the block", async () => {
  const create = () => {
    const samples = new Uint8Array(4);
    const reader = ticking({
      params: { samples },
      output: (m) => m.outputs.out.send(JSON.stringify([samples].map((each) => each.buffer.byteLength)).length),
    });
    const user = ticking({ output: (m) => m.outputs.out.send(samples[m.now % 3]) });
    return coupled({ outputs: { size: f64, sample: f64 } }, ({ add, connect, outputs }) => {
      connect(add("reader", reader).out, outputs.size);
      connect(add("user", user).out, outputs.sample);
    });
  };
  expect((await runAsMachineCode(create(), { until: 200 }, "core")).trace).toEqual(
    runOnKernel(create(), { until: 200 }),
  );
});

function overheat(m) {
  if (m.now > 150) throw new Error("too hot");
}

function sendLast(m) {
  m.outputs.out.send(m.now > 150 ? m.state.last.celsius : 0);
}

describe.for([
  ["a throw", /too hot/, overheat],
  ["a member of null", /celsius/, sendLast],
] as const)("%s in machine code", ([, message, output]) => {
  test("reaches the host with its component and line", async () => {
    const model = coupled(({ add }) => void add("boiler", ticking({ state: { last: null }, output }), { on: "board" }));
    const site = await Site.running(model, { firmware: { form: "machine" } });
    await site.pass(3);
    const [fault] = site.of("fault");
    expect(site.firmware[0].layout.scripted).toEqual([]);
    expect(fault).toMatchObject({ path: "boiler", message: expect.stringMatching(message) });
    const [, file, line] = /^(.*):(\d+):\d+$/.exec(fault.location);
    expect(readFileSync(file, "utf8").split("\n")[line - 1]).toMatch(message);
  });
});

test(
  "machine code that crashes leaves the heater off, and the board in safe mode",
  { tags: "espruino-rp2040" },
  async (context) => {
    const Controller = ticking({ outputs: { heat: bool }, output: (m) => m.outputs.heat.send(true) });
    const firmware = await buildForChip(
      coupled(({ add, connect }) => {
        connect(
          add("controller", Controller, { on: "board" }).heat,
          add("heater", DigitalOutput, { on: "board", pin: "D1" }).level,
        );
      }),
    );
    // Every instruction is an undefined one.
    const program = { ...firmware, machine: firmware.machine.map(() => 0xde) };
    const clock = new TestClock();
    const board = await startSimulatedBoard(clock, { interpreter: "rp2040", program });
    context.onTestFinished(board.close);
    const levels = [];
    board.onEffect((_, level) => levels.push(level));
    board.attach(devicesOf(firmware.network));
    await clock.pass(40);
    const boots = levels.length;
    await clock.pass(20);
    expect(levels).not.toContain(true);
    expect([levels.length, levels.at(-1)]).toEqual([boots, false]);
  },
);
