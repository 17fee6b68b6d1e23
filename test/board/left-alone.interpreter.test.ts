// A board with nobody near it: what it does after a fault, and how seldom it wakes on a battery.
import { atomic, bool, coupled, f64, Relay, schedule, tunable } from "chipdevs";
import { describe, expect, test } from "vitest";
import { profileNamed } from "../../board/profiles/index.ts";
import { Site } from "../support/simulated/site.ts";

/** Switches on as it starts, and throws after so many milliseconds. */
const Failing = atomic({
  params: { after: 2000 },
  outputs: { on: bool },
  start: (m) => m.holdIn("starting", 0),
  output: (m) => m.outputs.on.send(true),
  internal(m) {
    if (m.phase === "running") throw new Error("worn out");
    m.holdIn("running", m.params.after);
  },
});

const failing = (after) =>
  coupled(({ add, connect }) => {
    connect(add("pump", Failing, { on: "board", after }).on, add("relay", Relay, { on: "board", pin: "D1" }).on);
  });
const SOON = failing(2000);

/** Seconds from each switching on to the next. */
function startsApart({ board }) {
  const starts = board.writes.filter(({ level }) => level).map(({ at }) => at);
  return starts.slice(1).map((at, index) => Math.round(at - starts[index]));
}

describe.for(["script", "machine"])("after a fault, a board with %s", (form) => {
  test("starts again later each time, then stays safe, and a power cut begins anew", async () => {
    const site = await Site.build(SOON, { firmware: { form } });
    await site.pass(4000);
    expect(startsApart(site)).toEqual([12, 42, 162, 642]);
    expect(site.board.pins.D1).toBe(false);
    site.board.boot();
    await site.pass(13);
    expect(startsApart(site).at(-1)).toBe(12);
  });

  test("tells a host that comes later, and one that was there only once", async () => {
    const site = await Site.build(SOON, { firmware: { form } });
    await site.pass(12.1);
    await site.startHost();
    await site.pass(50);
    const told = site.events.filter(({ kind }) => /fault/i.test(kind));
    expect(told.slice(0, 2)).toMatchObject([
      { kind: "earlierFault", path: "pump", message: "worn out" },
      { kind: "fault", path: "pump", restartsAfter: 40_000 },
    ]);
    expect(told.slice(2)).toMatchObject([{ kind: "fault", restartsAfter: 160_000 }]);
  });
});

test("faults that are hours apart never lead to safe mode", async () => {
  const site = await Site.build(failing(3_700_000), { firmware: { battery: true } });
  await site.pass(7 * 3710 - 1);
  expect(startsApart(site)).toEqual(Array(6).fill(3710));
});

test("a project can have its board stay stopped", async () => {
  const site = await Site.running(SOON, { firmware: { restart: false } });
  await site.pass(60);
  expect([startsApart(site), site.board.pins.D1]).toEqual([[], false]);
  expect(site.of("fault").map(({ restartsAfter }) => restartsAfter)).toEqual([undefined]);
});

describe("on a battery", () => {
  const Reporter = atomic({
    outputs: { out: f64 },
    start: (m) => m.holdIn("waiting", 600_000),
    output: (m) => m.outputs.out.send(m.now),
    internal: (m) => m.holdIn("waiting", 600_000),
  });
  const logger = coupled({ outputs: { out: f64 } }, ({ add, connect, outputs }) => {
    connect(add("reporter", Reporter, { on: "board" }).out, outputs.out);
  });
  const commanded = coupled({ inputs: { on: bool } }, ({ add, connect, inputs }) => {
    connect(inputs.on, add("relay", Relay, { on: "board", pin: "D1" }).on);
  });

  /** A site whose board counts its timers' calls, and has a UART. */
  async function onBattery(model, form) {
    const seen = { wakes: 0, isUartOn: true };
    function prepare(globals) {
      for (const name of ["setTimeout", "setInterval"]) {
        const set = globals[name];
        globals[name] = (action, ...rest) => set((...given) => (seen.wakes++, action(...given)), ...rest);
      }
      const uart = { setup: () => (seen.isUartOn = true), unsetup: () => (seen.isUartOn = false) };
      globals.Serial1 = Object.assign(globals.USB, uart);
    }
    const firmware = { battery: true, form, profile: profileNamed("puckjs") };
    const site = await Site.build(model, { firmware, board: { prepare, header: { port: "Serial1" } } });
    async function wakesIn(seconds) {
      const { wakes } = seen;
      await site.pass(seconds);
      return seen.wakes - wakes;
    }
    return { site, seen, wakesIn };
  }

  test.for(["script", "machine"])("%s wakes only for its model and twice a minute", async (form) => {
    const { site, wakesIn } = await onBattery(logger, form);
    await site.pass(10);
    expect(await wakesIn(3600)).toBe(6 + 120);
  });

  test.for(["script", "machine"])("in %s a log and the time of day add no wake-up, and a store one", async (form) => {
    const Counter = atomic({
      params: { step: tunable(1, { min: 0, max: 9, persist: true }) },
      outputs: { out: f64 },
      state: { count: 0 },
      persist: { fields: ["count"], every: 1_800_000 },
      start: (m) => m.holdIn("waiting", 600_000),
      output: (m) => m.outputs.out.send(m.state.count),
      internal(m) {
        m.state.count += m.params.step;
        m.holdIn("waiting", 600_000);
      },
    });
    const Daylight = schedule(bool, { zone: "UTC", at: { "00:00": true }, unknown: false });
    const model = coupled({ outputs: { out: f64, day: bool } }, ({ add, connect, outputs }) => {
      connect(add("counter", Counter, { on: "board" }).out, outputs.out, { log: 100 });
      connect(add("daylight", Daylight, { on: "board" }).out, outputs.day);
    });
    const { site, wakesIn } = await onBattery(model, form);
    await site.startHost({ date: Date.UTC(2031, 2, 1, 12) });
    await site.pass(5);
    expect(site.values("day").at(-1)).toBe(true);
    site.wire.silence(true);
    await site.pass(40);
    expect(await wakesIn(3600)).toBe(6 + 120 + 2);
  });

  test("its UART is on only while an adapter holds RX high", async () => {
    const { site, seen } = await onBattery(logger, "script");
    await site.pass(31);
    expect(seen.isUartOn).toBe(false);
    site.board.pins.D29 = 1;
    await site.pass(0.01);
    expect(seen.isUartOn).toBe(true);
    await site.pass(90);
    expect(seen.isUartOn).toBe(true);
    site.board.pins.D29 = 0;
    await site.pass(61);
    expect(seen.isUartOn).toBe(false);
  });

  test("its link is polled every 10 s, stays up, and is down after 30 s of silence", async () => {
    const { site } = await onBattery(logger, "script");
    await site.startHost();
    await site.pass(10);
    let polls = 0;
    site.wire.intercept.toBoard = (text) => ((polls += text.includes(",P,")), text);
    await site.pass(600);
    expect(polls).toBeLessThanOrEqual(61);
    expect([site.states(), site.values("out")]).toEqual([["up"], [600_000]]);
    site.wire.silence(true);
    await site.pass(19);
    expect(site.states()).toEqual(["up"]);
    await site.pass(14);
    expect(site.states()).toEqual(["up", "down"]);
  });

  test.for(["script", "machine"])("in %s an output that depends on the link keeps its 3 s, each time", async (form) => {
    const { site, wakesIn } = await onBattery(commanded, form);
    await site.startHost();
    for (let outage = 0; outage < 2; outage++) {
      site.host.inject("on", true);
      await site.pass(20);
      expect(site.board.pins.D1).toBe(true);
      site.wire.silence(true);
      await site.pass(3.1);
      expect(site.board.pins.D1).toBe(false);
      await site.pass(1);
      expect(await wakesIn(120)).toBe(4);
      site.wire.silence(false);
      await site.pass(5);
    }
  });
});
