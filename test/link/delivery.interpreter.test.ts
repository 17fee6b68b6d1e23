import { describe, expect, it } from "vitest";
import { array, atomic, bool, coupled, DigitalOutput, f64, LinkStatus, linkState, u16 } from "chipdevs";
import greenhouse from "../../examples/greenhouse/model.ts";
import { soak } from "../soak/soak.ts";
import { Site } from "../support/simulated/site.ts";
import { Counter, countsUp, echoAndCount, Relay } from "./models.ts";

describe("messages", () => {
  it("that were sent before any host was there arrive, with their own times", async () => {
    const site = await Site.build(greenhouse);
    await site.pass(2);
    await site.startHost();
    await site.pass(0.5);
    expect(site.values("door")).toEqual([false]);
    expect(site.outputs("door")[0].time).toBeLessThan(-2000);
    expect(site.of("gap")).toEqual([]);
  });

  it("that give a level still arrive after the queue has long been full", async () => {
    const site = await Site.build(greenhouse);
    for (let sample = 0; sample < 100; sample++) {
      site.board.pins.D30 = sample / 400;
      await site.pass(0.25);
    }
    await site.startHost();
    await site.pass(1);
    expect(site.lost("host")).toBeGreaterThan(100);
    expect(site.outputs("door")[0].time).toBeLessThan(-25_000);
    expect(site.values("door")).toEqual([false]);
  });

  it("arrive once and in order, both ways, when one frame in thirty is lost, repeated or damaged", async () => {
    const site = await Site.running(echoAndCount, { wire: { faultRate: 1 / 30 } });
    for (let value = 0; value < 100; value++) {
      site.host.inject("command", value);
      await site.pass(0.3);
    }
    await site.pass(3);
    expect(site.wire.frames.faulty).toBeGreaterThan(30);
    expect(site.values("echo")).toEqual(countsUp(100));
    expect(site.values("count").slice(0, 300)).toEqual(countsUp(300));
  });

  it("survive a byte vanishing from every full USB packet", async () => {
    const site = await Site.running(echoAndCount);
    let bytes = 0;
    site.wire.intercept.toHost = (text) => [...text].filter(() => ++bytes % (64 * 8) !== 0).join("");
    await site.pass(12);
    expect(site.values("count").slice(0, 100)).toEqual(countsUp(100));
  });

  it("are found again after boot text and noise", async () => {
    const site = await Site.build(echoAndCount);
    const noise = "ets Jan  8 2013,rst cause:2\r\n\xff\xfe\0 ____ 2v29 (c) G.Williams\r\n>";
    let frames = 0;
    site.wire.intercept.toHost = (text) => (frames++ % 20 === 0 ? noise + text : text);
    await site.startHost();
    await site.pass(6);
    expect(site.values("count").slice(0, 40)).toEqual(countsUp(40));
  });

  it("continue without loss across a reconnection", async () => {
    const site = await Site.running(echoAndCount);
    site.wire.unplug(true);
    await site.pass(0.2);
    site.host.inject("command", 7);
    await site.pass(1);
    site.wire.unplug(false);
    await site.pass(4);
    expect(site.states()).toEqual(["up", "down", "up"]);
    expect(site.values("echo")).toEqual([7]);
    expect(site.values("count").slice(0, 45)).toEqual(countsUp(45));
  });

  it.for([
    ["script", 15_000],
    ["machine", 1500],
  ])("are all accounted for in a soak: %s", async ([form, messages]) => {
    const { sent, delivered, reportedDropped, duplicated, reordered } = await soak(3, messages, form);
    expect(delivered).toBeGreaterThan(sent / 2);
    expect({ sent, duplicated, reordered }).toEqual({ sent: delivered + reportedDropped, duplicated: 0, reordered: 0 });
  });

  it.for(["script", "machine"])(
    "that are longer than the transmit buffer go in pieces that fit it: %s",
    async (form) => {
      const Spectrum = array(u16, 200);
      const Echo = atomic({
        inputs: { in: Spectrum },
        outputs: { out: Spectrum },
        state: { bins: [] },
        external(m) {
          m.state.bins = m.inputs.in.last;
          m.holdIn("echoing", 0);
        },
        output(m) {
          m.outputs.out.send(m.state.bins);
        },
      });
      const model = coupled(
        { inputs: { in: Spectrum }, outputs: { out: Spectrum } },
        ({ add, connect, inputs, outputs }) => {
          const echo = add("echo", Echo, { on: "board" });
          connect(inputs.in, echo.in);
          connect(echo.out, outputs.out);
        },
      );
      const site = await Site.running(model, { firmware: { form }, wire: { baud: 9600 } });
      site.host.inject("in", countsUp(200));
      await site.pass(5);
      expect(site.values("out")).toEqual([countsUp(200)]);
      expect(site.wire.fullestBuffer).toBeLessThanOrEqual(128.01);
    },
  );
});

describe("a slow or absent host", () => {
  const chatty = coupled({ outputs: { count: f64 } }, ({ add, connect, outputs }) => {
    connect(add("counter", Counter, { on: "board", every: 5 }).out, outputs.count);
  });

  it("at 9600 baud never fills the transmit buffer, and is told what did not fit", async () => {
    const site = await Site.running(chatty, { wire: { baud: 9600 } });
    await site.pass(20);
    const counts = site.values("count");
    expect(site.wire.fullestBuffer).toBeLessThanOrEqual(128.01);
    expect(site.states()).toEqual(["up"]);
    expect(counts.length).toBeGreaterThan(200);
    expect(counts.length + site.lost("host")).toBe(counts.at(-1) + 1);
  });

  it("is written no more than one buffer's worth", async () => {
    const site = await Site.running(chatty);
    let bytes = 0;
    site.wire.cut.toBoard = true;
    await site.pass(0.002);
    site.wire.intercept.toHost = (text) => ((bytes += text.length), text);
    await site.pass(10);
    expect(bytes).toBeLessThanOrEqual(128);
  });

  it("finds after a long outage the newest messages, and a gap that counts the rest", async () => {
    const site = await Site.running(echoAndCount);
    site.wire.silence(true);
    await site.pass(600);
    site.wire.silence(false);
    await site.pass(10);
    const counts = site.values("count");
    expect(counts.length).toBeLessThan(150);
    expect(counts.at(-1)).toBeGreaterThan(6090);
    expect(counts.length + site.lost("host")).toBe(counts.at(-1) + 1);
  });
});

describe("a coupling that keeps the latest", () => {
  const model = coupled({ inputs: { set: f64 }, outputs: { level: f64, count: f64, echo: f64 } }, (b) => {
    const relay = b.add("relay", Relay, { on: "board" });
    b.connect(b.add("level", Counter, { on: "board", last: 30 }).out, b.outputs.level, { keep: "latest" });
    b.connect(b.add("counter", Counter, { on: "board" }).out, b.outputs.count);
    b.connect(b.inputs.set, relay.in, { keep: "latest" });
    b.connect(relay.out, b.outputs.echo);
  });

  it("delivers just that after an outage, both ways, however much else was pushed out", async () => {
    const site = await Site.running(model);
    await site.pass(0.5);
    site.wire.unplug(true);
    await site.pass(0.1);
    const before = site.values("level");
    for (const value of [1, 2, 3]) site.host.inject("set", value);
    await site.pass(20);
    site.wire.unplug(false);
    await site.pass(4);
    expect(site.values("level")).toEqual([...before, 30]);
    expect(site.values("echo")).toEqual([3]);
    expect(site.lost("board")).toBe(0);
  });

  it("gives a rebooted board its setting back", async () => {
    const site = await Site.running(model);
    site.host.inject("set", 24);
    await site.pass(10);
    site.board.boot();
    await site.pass(3);
    expect(site.states()).toEqual(["up", "down", "rebooted", "up"]);
    expect(site.values("echo")).toEqual([24, 24]);
  });
});

describe("a stale command", () => {
  it("that waited on the host is reported and not sent", async () => {
    const site = await Site.running(echoAndCount);
    site.wire.unplug(true);
    await site.pass(0.1);
    site.host.inject("command", 1);
    await site.pass(10);
    site.wire.unplug(false);
    await site.pass(3);
    site.host.inject("command", 2);
    await site.pass(1);
    expect(site.values("echo")).toEqual([2]);
    expect(site.of("gap").filter(({ to }) => to === "board")).toMatchObject([{ count: 1, cause: "stale" }]);
  });

  it("that was held up on its way is refused by the board", async () => {
    const site = await Site.running(echoAndCount);
    let held = "";
    site.wire.intercept.toBoard = (text) => ((held += text), "");
    site.host.inject("command", 1);
    await site.pass(5);
    site.wire.intercept.toBoard = (text) => text;
    site.board.receive(held);
    await site.pass(6);
    expect(site.values("echo")).toEqual([]);
    expect(site.lost("board")).toBe(1);
  });

  it("is not given to a board that has rebooted since it was sent", async () => {
    const site = await Site.running(echoAndCount);
    site.wire.silence(true);
    site.host.inject("command", 1);
    await site.pass(0.1);
    site.board.boot();
    site.wire.silence(false);
    await site.pass(3);
    expect(site.values("echo")).toEqual([]);
    expect(site.of("gap")).toMatchObject([{ count: 1, cause: "unconfirmed" }]);
  });
});

describe("a lost link", () => {
  const model = coupled({ inputs: { pump: bool }, outputs: { seenByHost: linkState, seenByBoard: linkState } }, (b) => {
    b.connect(b.inputs.pump, b.add("pump", DigitalOutput, { on: "board", pin: "D1" }).level, { keep: "latest" });
    b.connect(b.add("here", LinkStatus, { node: "board" }).state, b.outputs.seenByHost);
    b.connect(b.add("there", LinkStatus, { node: "host", on: "board" }).state, b.outputs.seenByBoard);
  });

  async function pumping() {
    const site = await Site.running(model);
    site.host.inject("pump", true);
    await site.pass(10);
    expect(site.board.pins.D1).toBe(true);
    return site;
  }

  it.each([
    ["both ways", { toHost: true, toBoard: true }],
    ["towards the host", { toHost: true, toBoard: false }],
    ["towards the board", { toHost: false, toBoard: true }],
  ])("that is silent %s is noticed at both ends, reopened, and leaves the pump off meanwhile", async (_, cut) => {
    const site = await pumping();
    site.wire.cut = cut;
    await site.pass(4.5);
    expect(site.board.pins.D1).toBe(false);
    await site.pass(2);
    expect(site.wire.opened).toBeGreaterThan(1);
    site.wire.silence(false);
    await site.pass(4);
    expect(site.values("seenByHost")).toEqual(["up", "down", "up"]);
    expect(site.values("seenByBoard")).toEqual(["up", "down", "up"]);
    expect(site.board.pins.D1).toBe(true);
  });

  it("that only the board noticed is made good by the host", async () => {
    const site = await pumping();
    await site.pass(60);
    // To the board, the second between two polls is then a long silence.
    site.board.setRate(8);
    await site.pass(2);
    site.board.setRate(1);
    await site.pass(3);
    expect(site.states()).toEqual(["up"]);
    expect(site.values("seenByBoard")).toContain("down");
    expect([site.values("seenByBoard").at(-1), site.board.pins.D1]).toEqual(["up", true]);
  });

  it("is told from a reboot", async () => {
    const site = await pumping();
    site.board.boot();
    await site.pass(3);
    expect(site.values("seenByHost")).toEqual(["up", "down", "rebooted", "up"]);
    expect(site.board.pins.D1).toBe(true);
  });

  it("is announced by a host that stops, which a new host can follow", async () => {
    const site = await pumping();
    await site.clock.await(site.host.stop());
    expect(site.board.pins.D1).toBe(false);
    await site.startHost();
    site.host.inject("pump", true);
    await site.pass(0.1);
    expect(site.board.pins.D1).toBe(true);
  });

  it("does not let a new host inherit a running pump that it knows nothing of", async () => {
    const site = await pumping();
    await site.clock.await(site.host.switchboard.close());
    await site.startHost();
    await site.pass(0.1);
    expect(site.board.pins.D1).toBe(false);
  });

  it("keeps an output safe that a local component goes on driving", async () => {
    const Pulser = atomic({
      inputs: { run: bool },
      outputs: { level: bool },
      external(m) {
        m.holdIn("pulsing", 100);
      },
      output(m) {
        m.outputs.level.send(true);
      },
      internal(m) {
        m.holdIn("pulsing", 100);
      },
    });
    const site = await Site.running(
      coupled({ inputs: { run: bool } }, ({ add, connect, inputs }) => {
        const pulser = add("pulser", Pulser, { on: "board" });
        connect(inputs.run, pulser.run);
        connect(pulser.level, add("pump", DigitalOutput, { on: "board", pin: "D1", whenLost: "safe" }).level);
      }),
    );
    site.host.inject("run", true);
    await site.pass(1);
    expect(site.board.pins.D1).toBe(true);
    site.wire.silence(true);
    await site.pass(3.1);
    site.board.writes = [];
    await site.pass(5);
    expect([site.board.pins.D1, site.board.writes]).toEqual([false, []]);
  });

  it("leaves a local control loop at work", async () => {
    const site = await Site.running(greenhouse);
    site.wire.unplug(true);
    site.board.pins.D30 = 0.2;
    await site.pass(10);
    expect(site.board.pins.D1).toBe(true);
  });
});
