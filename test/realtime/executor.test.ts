import { coupled, f64 } from "chipdevs";
import { describe, expect, test } from "vitest";
import { Health } from "../../runtime/realtime/executor.ts";
import { hostClock } from "../../host/support/clocks/clock.ts";
import { runInRealTime } from "../../host/run/real-time.ts";
import { Kernel } from "../../runtime/kernel/kernel.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { startExecutor } from "../../runtime/realtime/executor.ts";
import { Recorder, Ticker } from "../support/models.ts";
import { seededRandom, TestClock } from "../support/simulated/clock.ts";

const Logged = coupled({ inputs: { in: f64 }, outputs: { out: f64 } }, ({ add, connect, inputs, outputs }) => {
  const [recorder, ticker] = [add("recorder", Recorder), add("ticker", Ticker)];
  connect(inputs.in, recorder.in);
  connect(ticker.out, recorder.in);
  connect(ticker.out, outputs.out);
});

/** `skew` changes the delay of each timer. */
function start({ skew = (delay) => delay, ...options } = {}) {
  const clock = new TestClock();
  const network = flatten(Logged);
  const began = clock.now();
  const ticks = [];
  const run = runInRealTime(network, {
    clock: { ...clock, setTimer: (action, delay) => clock.setTimer(action, skew(delay)) },
    outlet: (_, count, time) => ticks.push({ count, time, seconds: clock.now() - began }),
    onFault: (fault) => expect.unreachable(fault.message),
    capacity: 4096,
    ...options,
  });
  return { clock, run, ticks, bags: run.kernel.statusOf(network.atoms[0]).state.bags };
}

describe("the executor", () => {
  test.each([0, 2 ** 31 - 5000, 2 ** 32 - 5000])(
    "ends 10,000 periods of 10 ms exactly 100 s after tick %d, though timers fire early and late",
    async (startTime) => {
      const random = seededRandom(1);
      const clock = new TestClock();
      const began = clock.now();
      const ticks = [];
      const kernel = new Kernel(flatten(Logged), {
        outlet: (_, count, time) => ticks.push({ count, time, seconds: clock.now() - began }),
      });
      const setTimer = (action, delay) => clock.setTimer(action, delay - 1 + 4 * random());
      kernel.start(startTime);
      startExecutor(kernel.advance, clock.now, setTimer, clock.clearTimer, expect.unreachable, 1e6, startTime, 0);
      await clock.pass(100.005);
      expect(ticks.at(-1)).toMatchObject({ count: 10_000, time: startTime + 100e6 });
      const lateness = ticks.map(({ count, seconds }) => seconds - count / 100);
      expect(Math.min(...lateness)).toBeGreaterThan(-2e-6);
      expect(Math.max(...lateness)).toBeLessThan(0.0031);
    },
  );

  test("catches up in order after a stall, and says how late it was", async () => {
    let stall = 0;
    const { clock, run, ticks } = start({ skew: (delay) => delay + [stall, (stall = 0)][0] });
    await clock.pass(0.015);
    stall = 500;
    await clock.pass(0.99);
    expect(ticks.map(({ time }) => time)).toEqual(Array.from({ length: 100 }, (_, index) => (index + 1) * 10_000));
    expect(ticks[2].seconds).toBeCloseTo(0.53, 4);
    expect(ticks.at(-1).seconds).toBeCloseTo(1, 4);
    expect(run.executor.health[Health.worstLateness]! / 1000).toBeCloseTo(500, 1);
  });

  test("runs at a time scale", async () => {
    const { clock, ticks } = start({ scale: 60 });
    await clock.pass(1.0001);
    expect(ticks.at(-1).time).toBe(60e6);
  });

  test.each([0, -1, NaN, Infinity])("refuses a time scale of %d", (scale) => {
    expect(() => start({ scale })).toThrow("the time scale must be a number above 0");
  });

  test("gives each input an instant of its own, in the order posted", async () => {
    const { clock, run, bags } = start();
    await clock.pass(0.0050005);
    for (const value of [7, 8]) run.post(0, value);
    run.post(0, 9, clock.now() - 1);
    await clock.pass(0.001);
    expect(bags).toEqual([
      [5, 7],
      [5.001, 8],
      [5.002, 9],
    ]);
  });

  test("runs the events that an input follows before it", async () => {
    const { clock, run, bags } = start({ skew: (delay) => (delay > 0 ? 1000 : 0) });
    await clock.pass(0.0250005);
    run.post(0, 7, clock.now() - 0.01);
    await clock.pass(0.001);
    expect(bags).toEqual([
      [10, 1],
      [15, 7],
      [20, 2],
    ]);
  });

  test("counts the inputs that find its queue full, and takes more once it has room", async () => {
    const { clock, run, bags } = start({ capacity: 2 });
    expect([1, 2, 3].map((value) => run.post(0, value))).toEqual([true, true, false]);
    await clock.pass(0.001);
    expect(run.post(0, 4)).toBe(true);
    await clock.pass(0.001);
    expect([bags.map(([, value]) => value), run.executor.health[Health.lostInputs]]).toEqual([[1, 2, 4], 1]);
  });

  test("does nothing once stopped", async () => {
    const { clock, run, bags } = start();
    await clock.pass(0.015);
    run.stop();
    expect(run.post(0, 7)).toBe(false);
    await clock.pass(1);
    expect(bags).toEqual([[10, 1]]);
  });
});

describe("the host's clock", () => {
  const wait = (milliseconds) =>
    new Promise((resolve) => hostClock.setTimer(() => resolve(performance.now()), milliseconds));

  test("never fires early", async () => {
    for (const delay of [-5, 0, 0.05, 0.7, 1.9, 2.1, 7.5]) {
      const began = performance.now();
      expect(await wait(delay)).toBeGreaterThanOrEqual(began + delay);
    }
  });

  test("fires an earlier timer first, and a cleared one never", async () => {
    const fired = [];
    const distant = hostClock.setTimer(() => fired.push("distant"), 2 ** 40);
    hostClock.clearTimer(hostClock.setTimer(() => fired.push("cleared"), 0));
    hostClock.setTimer(() => fired.push("soon"), 1);
    await wait(5);
    hostClock.clearTimer(distant);
    expect(fired).toEqual(["soon"]);
  });

  test("lets other work have a turn while timers are always due", async () => {
    let served = false;
    setTimeout(() => (served = true), 5);
    const turns = await new Promise((resolve) => {
      const again = (count) =>
        served || count > 1e6 ? resolve(count) : hostClock.setTimer(() => again(count + 1), -1);
      again(0);
    });
    expect(turns).toBeLessThan(1e6);
  });
});
