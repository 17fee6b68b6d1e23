import { describe, expect, it } from "vitest";
import { atomic, bag, bool, coupled, DigitalInput, DigitalOutput, f64, record } from "chipdevs";
import { Site } from "../support/simulated/site.ts";
import { Counter, echoAndCount, Relay, simulate } from "./models.ts";

/** Writes to a pin every 100 ms of its model time, which shows what that time truly is. */
const Metronome = atomic({
  outputs: { level: bool },
  start(m) {
    m.holdIn("beating", 100);
  },
  output(m) {
    m.outputs.level.send(true);
  },
  internal(m) {
    m.holdIn("beating", 100);
  },
});
const beating = coupled({ outputs: { beat: bool } }, ({ add, connect, outputs }) => {
  const metronome = add("metronome", Metronome, { on: "board" });
  connect(metronome.level, add("pin", DigitalOutput, { on: "board", pin: "D1" }).level);
  connect(metronome.level, outputs.beat);
});

/** For each beat, the milliseconds between its timestamp and when it truly happened on the host's timeline. */
function errors(site) {
  const origin = site.clock.now() - site.host.time / 1000;
  const writes = site.board.writes.filter(({ level }) => level);
  return site.outputs("beat").map(({ time }, index) => Math.abs((writes[index].at - origin) * 1000 - time));
}

describe("a board's time", () => {
  it.each([1, 1.0001, 1.1, 0.9])(
    "is within 1 ms of the host's, with 5 ms of jitter each way and a rate of %d",
    async (rate) => {
      const site = await Site.running(beating, { board: { rate }, wire: { jitter: 0.005, seed: rate * 1e4 } });
      await site.pass(200);
      expect(Math.max(...errors(site).slice(100))).toBeLessThan(1);
      expect(site.of("health").at(-1).clockRate).toBeCloseTo(rate, 4);
      expect(site.of("clock")).toEqual([]);
    },
  );

  it("never goes backwards while its clock runs 50% fast and then slow, and recovers", async () => {
    const site = await Site.running(beating, { wire: { jitter: 0.002 } });
    for (const rate of [1, 1.5, 1, 0.5, 1]) {
      site.board.setRate(rate);
      await site.pass(rate === 1 ? 20 : 4);
    }
    const times = site.outputs("beat").map(({ time }) => time);
    const writes = site.board.writes.filter(({ level }) => level);
    expect(times).toEqual(times.toSorted((a, b) => a - b));
    // Within the jitter. So soon after such a change, most seeds are within 0.1 ms, and this one is near 1 ms.
    expect(Math.max(...errors(site).slice(-20))).toBeLessThan(2);
    expect(Math.max(...writes.slice(1).map(({ at }, index) => at - writes[index].at))).toBeLessThan(0.5);
  });

  it("keeps its corrected rate, and its periods their length, while the host is away", async () => {
    const site = await Site.running(beating, { board: { rate: 1.1 } });
    await site.pass(30);
    site.wire.unplug(true);
    site.board.writes = [];
    await site.pass(100);
    expect(site.board.writes.length).toBe(1000);
  });

  it("is agreed before any message moves", async () => {
    const site = await Site.build(echoAndCount);
    const kinds = [];
    site.wire.intercept.toHost = (text) => (kinds.push(text.split(",")[1]), text);
    await site.pass(1);
    await site.startHost();
    await site.pass(0.1);
    expect(kinds.findIndex((kind) => /\d/.test(kind))).toBeGreaterThan(8);
  });

  it("stamps an edge that ends a sleep with the time of the edge", async () => {
    const site = await Site.running(
      coupled({ outputs: { door: bool } }, ({ add, connect, outputs }) => {
        connect(add("door", DigitalInput, { on: "board", pin: "D2" }).level, outputs.door);
      }),
    );
    await site.pass(60);
    const { time } = site.host;
    site.board.setLevel("D2", true);
    await site.pass(0.005);
    expect(site.values("door")).toEqual([false, true]);
    expect(Math.abs(site.outputs("door")[1].time - time)).toBeLessThan(0.2);
  });
});

describe("couplings with a latency", () => {
  const Seen = record({ at: f64, sum: f64, size: f64 });
  const Twice = atomic({
    outputs: { out: bag(f64, 2) },
    start(m) {
      m.holdIn("waiting", 0);
    },
    output(m) {
      m.outputs.out.send(m.now);
      m.outputs.out.send(1 / 3);
    },
    internal(m) {
      m.holdIn("waiting", 140);
    },
  });
  const Witness = atomic({
    inputs: { in: f64 },
    outputs: { seen: Seen },
    state: { at: 0, sum: 0, size: 0 },
    external(m) {
      m.state.at = m.now;
      m.state.size = m.inputs.in.size;
      for (const value of m.inputs.in) m.state.sum += value;
      m.holdIn("telling", 0);
    },
    output(m) {
      m.outputs.seen.send(m.state);
    },
  });
  const model = coupled({ outputs: { onBoard: Seen, onHost: Seen } }, ({ add, connect, outputs }) => {
    const relay = add("relay", Relay, { on: "a" });
    const onBoard = add("onBoard", Witness, { on: "b" });
    const onHost = add("onHost", Witness);
    connect(add("counter", Counter, { every: 70 }).out, relay.in, { latency: 35 });
    connect(relay.out, onBoard.in, { latency: 70 });
    connect(add("twice", Twice, { on: "a" }).out, onBoard.in, { latency: 105 });
    connect(relay.out, onHost.in, { latency: 20.001 });
    connect(onBoard.seen, outputs.onBoard);
    connect(onHost.seen, outputs.onHost);
  });

  it("give exactly the simulation's result, across two boards with bad clocks", async () => {
    const site = await Site.running(model, {
      board: { a: { rate: 1.03 }, b: { rate: 0.98 } },
      wire: { jitter: 0.003 },
    });
    await site.pass(10.5);
    for (const port of ["onBoard", "onHost"]) {
      const simulated = simulate(model, 10_000).filter((event) => event.port === port);
      expect(simulated.length).toBeGreaterThan(100);
      expect(site.outputs(port).filter(({ time }) => time <= 10_000)).toMatchObject(simulated);
    }
    expect(site.of("late")).toEqual([]);
  });

  it("deliver a message that misses its time, and report it as late", async () => {
    const site = await Site.running(model);
    await site.pass(2);
    site.wires.a.silence(true);
    await site.pass(0.3);
    site.wires.a.silence(false);
    await site.pass(3);
    const sums = site.values("onHost").map(({ sum }) => sum);
    expect(sums.at(-1)).toBe((sums.length * (sums.length - 1)) / 2);
    expect(site.of("late")).toContainEqual(expect.objectContaining({ node: "host", port: "relay.out" }));
    expect(site.of("late")).toContainEqual(expect.objectContaining({ node: "a" }));
  });
});
