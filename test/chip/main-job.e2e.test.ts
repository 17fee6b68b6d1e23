// What a user does with a new board, on Espruino's unmodified firmware.
import { join } from "node:path";
import { atomic, bool, coupled, DigitalOutput } from "chipdevs";
import { describe, expect, test, vi } from "vitest";
import { ViewModel } from "../../host/observe/console/view/view-model.ts";
import { devicesOf } from "../../host/run/devices.ts";
import { flash } from "../../host/boards/flash/index.ts";
import { awaitGreeting } from "../../host/boards/link/greeting.ts";
import { loadModel } from "../../host/load/load-model.ts";
import { packageFile } from "../../host/support/package-files.ts";
import { liveSource } from "../../host/observe/tracing/index.ts";
import { findChipFirmware, startVirtualBoard } from "../../host/boards/virtual/index.ts";
import { startSimulatedBoard } from "../../host/boards/virtual/simulated-board.ts";
import { startNode } from "../docs/processes.ts";
import { PATIENTLY, withConnection } from "../support/boards.ts";
import { TestClock } from "../support/simulated/clock.ts";
import { buildForChip, exampleForChip, startHost } from "./support.ts";

// The emulator takes several times as long on a busy computer.
vi.setConfig({ testTimeout: 300_000 });

/** As a user does it, with two commands. Returns the folder that then holds the chip's Storage. */
async function flashByCommand(context, folder) {
  const chipdevs = (...args) => startNode(context, folder, [packageFile("dist/host/cli/main.js"), ...args]);
  const board = chipdevs("board", "--firmware", findChipFirmware(), "--storage", "storage", "--port", "0");
  const [, port] = /--port (\S+) /.exec((await board.says(/--controls .*\n/)).all);
  const flashed = await chipdevs("flash", "model.ts", "--port", port).ended;
  expect(flashed).toMatchObject({ status: 0, stdout: expect.stringMatching(/running on the Raspberry Pi Pico/) });
  expect((await board.interrupt()).stdout).toMatch(/worked for [\d,]{9,} cycles/);
  return join(folder, "storage");
}

/** What both consoles draw from and act through, with three components on screen. */
function openConsole(context, host) {
  const view = new ViewModel(liveSource(host), "greenhouse");
  const frame = () => view.frame({ paths: ["probe", "thermostat", "heater"], signals: [], span: 10_000 });
  context.onTestFinished(() => view.close());
  return {
    frame,
    set: async (path, value) => expect(await view.perform({ kind: "set", path, text: String(value) })).toEqual({}),
    thermostat() {
      const state = frame().components.find(({ path }) => path === "thermostat")?.state ?? [];
      return Object.fromEntries(state.map(([name, text]) => [name, Number(text)]));
    },
  };
}

/** Switches its heater on, and a moment later, if it is to, never returns. */
function heaterModel(hangs) {
  const Controller = atomic({
    params: { hangs },
    outputs: { heat: bool },
    start: (m) => m.holdIn("starting", 0),
    output: (m) => m.outputs.heat.send(true),
    internal(m) {
      while (m.phase === "heating" && m.params.hangs) continue;
      m.holdIn("heating", 500);
    },
  });
  return coupled({}, ({ add, connect }) => {
    const heater = add("heater", DigitalOutput, { on: "board", pin: "D1" });
    connect(add("controller", Controller, { on: "board" }).heat, heater.level);
  });
}

describe("on an emulated chip", { tags: "espruino-rp2040" }, () => {
  test("the greenhouse is flashed, runs alone and with a console open, and outlasts power cuts", async (context) => {
    const project = exampleForChip(context, "greenhouse");
    const folder = await flashByCommand(context, project);
    const model = await loadModel(join(project, "model.ts"));
    const firmware = await buildForChip(model);

    // From here on time is emulated, so a busy computer changes nothing.
    const clock = new TestClock();
    const board = await startSimulatedBoard(clock, { interpreter: "rp2040", folder });
    context.onTestFinished(board.close);
    const levels = [];
    board.onEffect((_, level) => levels.push(level));
    let screen;

    /** What the heater's pin does in so many seconds. */
    async function heaterDuring(seconds) {
      for (let tenth = 0; tenth < seconds * 10; tenth++) {
        screen?.frame();
        await clock.pass(0.1);
      }
      return levels.splice(0);
    }

    // With no host, it starts from its flash and keeps to the 21 °C that it was built with.
    board.set("probe.sensed", 19);
    board.set("door.sensed", false);
    board.attach(devicesOf(firmware.network));
    expect(await heaterDuring(1)).toEqual([false, true]);
    board.set("probe.sensed", 22);
    expect(await heaterDuring(1.5)).toEqual([false]);

    // The host's operator asks for 24 °C after three seconds.
    await startHost(model, firmware, board, clock, (host) => {
      screen = openConsole(context, host);
      host.devices.get("greenhouse").hold("probe.sensed", 22);
    });
    expect(await heaterDuring(4)).toEqual([true]);
    expect(screen.thermostat()).toMatchObject({ setpoint: 24, celsius: 22 });
    await screen.set("probe.sensed", 30);
    expect(await heaterDuring(1.5)).toEqual([false]);
    await screen.set("setpoint", 35);
    expect(await heaterDuring(0.5)).toEqual([true]);

    // At 30 °C, only the host's setpoint can switch it on again.
    await board.powerCycle();
    expect(await heaterDuring(6)).toEqual([null, false, true]);
    expect(screen.thermostat()).toMatchObject({ setpoint: 35, celsius: 30 });
    await screen.set("setpoint", 20);
    expect(await heaterDuring(0.5)).toEqual([false]);
    expect(screen.frame().nodes).toContainEqual(expect.objectContaining({ link: "up", fault: undefined }));
  });

  test("a stuck handler meets the watchdog, safe mode follows, and the board can be flashed again", async (context) => {
    const [stuck, mended] = await Promise.all([true, false].map((hangs) => buildForChip(heaterModel(hangs))));
    const clock = new TestClock();
    const devices = devicesOf(stuck.network);
    const board = await startVirtualBoard({ interpreter: "rp2040", program: stuck, devices, clock });
    context.onTestFinished(board.close);
    const changes = [];
    board.onEffect((_, level) => changes.push({ level, time: clock.time }));

    await clock.pass(30);
    const crash = [false, true, null];
    expect(changes.map(({ level }) => level)).toEqual([...crash, ...crash, ...crash, false]);
    // From each boot to the reset that ends it.
    for (const boot of [0, 3, 6]) expect(changes[boot + 2].time - changes[boot].time).toBeCloseTo(5, 0);

    // The flasher keeps true time.
    const playing = new AbortController();
    context.onTestFinished(() => playing.abort());
    void clock.play(() => 1, playing.signal);
    const greeting = withConnection(board.address, (connection) => awaitGreeting(connection, stuck));
    await expect(greeting).rejects.toThrow("is in safe mode");
    const { code, machine, manifest } = mended;
    const greeted = (connection) => awaitGreeting(connection, mended);
    await flash({ address: board.address, code, machine, manifest, greeted, greetingTimeout: 60_000 });
    await expect.poll(() => changes.at(-1).level, PATIENTLY).toBe(true);
  });
});
