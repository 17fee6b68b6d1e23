import { activity, atomic, bool, coupled, f64, Simulation, u8 } from "chipdevs";
import { describe, expect, test } from "vitest";
import { Health } from "../../runtime/realtime/executor.ts";
import { runInRealTime } from "../../host/run/real-time.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { BAD_TIME_WINDOW, FAULTS } from "../../runtime/realtime/faults.ts";
import { Once } from "../support/models.ts";
import { TestClock } from "../support/simulated/clock.ts";

/** Holds `work` from the start, and logs what happens in whole milliseconds. An input makes it `react`. */
function worker(work, { deadline = 100, earliest = 0, argument = 0, react = undefined, log }) {
  return atomic({
    inputs: { poke: bool },
    activities: () => ({ work }),
    start: (m) => m.holdIn("working", deadline, m.activities.work.with(argument).after(earliest)),
    internal(m) {
      log.push([Math.round(m.now), "deadline", ...m.activities.work.result]);
      m.passivate();
    },
    external(m) {
      const { result, failure } = m.activities.work;
      for (const outcome of [...result, ...failure]) log.push([Math.round(m.now), outcome]);
      if (m.inputs.poke.size) react(m);
    },
  });
}

/** Work that gives `answer(argument)` after 30 ms and, if streaming, every 30 ms. Its twin does the same. */
function timedWork(clock, { answer = (argument) => argument + 1, streaming = false }) {
  const signal = Object.assign((_, argument) => answer(argument), { nextChange: (time) => time + 30 });
  return activity({
    argument: u8,
    result: u8,
    streaming,
    twin: { duration: 30, signal },
    start(job) {
      const report = () => {
        try {
          job.resolve(answer(job.argument));
        } catch (error) {
          job.fail(error.message);
        }
      };
      for (let count = 1; count <= (streaming ? 9 : 1); count++) clock.setTimer(report, 30 * count);
    },
  });
}

function startReal(model, clock) {
  const faults = [];
  return {
    faults,
    ...runInRealTime(flatten(model), { clock, capacity: 4096, onFault: (fault) => faults.push(fault) }),
  };
}

const ENGINES = {
  async "as a twin"(model, _, pokeAt) {
    const simulation = new Simulation(model);
    if (pokeAt) simulation.inject("poke", true, pokeAt);
    simulation.run(400);
  },
  async "for real"(model, clock, pokeAt) {
    const { post, faults } = startReal(model, clock);
    if (pokeAt) clock.setTimer(() => post(0, true), pokeAt);
    await clock.pass(0.4);
    expect(faults).toEqual([]);
  },
};

const fail = (cause) => () => {
  throw new Error(cause);
};

describe.each(Object.keys(ENGINES))("an activity run %s", (engine) => {
  const DEADLINE = [100, "deadline"];
  test.each([
    ["gives its result as an input", {}, [[30, 1], DEADLINE]],
    ["has its argument and its result narrowed", { argument: 999, answer: (n) => n - 0.5 }, [[30, 254], DEADLINE]],
    ["gives its failure as an input", { answer: fail("checksum") }, [[30, "checksum"], DEADLINE]],
    ["never delivers a result after the deadline", { deadline: 20 }, [[20, "deadline"]]],
    ["never delivers a result at the deadline", { deadline: 30 }, [[30, "deadline"]]],
    ["waits for the start of its window", { earliest: 50 }, [[80, 1], DEADLINE]],
    ["is cancelled by a change of phase", { react: (m) => m.holdIn("resting", 90) }, [DEADLINE]],
    ["is cancelled by passivate", { react: (m) => m.passivate() }, []],
    ["is cancelled before its window opens", { earliest: 50, react: (m) => m.passivate() }, []],
    [
      "goes on when its phase is held again",
      { react: (m) => m.holdIn("working", 50) },
      [
        [30, 1],
        [60, "deadline"],
      ],
    ],
    ["keeps its own deadline when its phase is prolonged", { deadline: 20, react: (m) => m.passivate("working") }, []],
    [
      "is replaced by a new request",
      { react: (m) => m.holdIn("working", 90, m.activities.work.with(5)) },
      [[40, 6], DEADLINE],
    ],
    ["streams until its deadline", { streaming: true }, [[30, 1], [60, 1], [90, 1], DEADLINE]],
    [
      "streams on after a failure",
      { streaming: true, deadline: 70, answer: fail("range") },
      [
        [30, "range"],
        [60, "range"],
        [70, "deadline"],
      ],
    ],
  ])("%s", async (_, options, expected) => {
    const [clock, log] = [new TestClock(), []];
    await ENGINES[engine](worker(timedWork(clock, options), { ...options, log }), clock, options.react && 10);
    expect(log).toEqual(expected);
  });

  test.each([
    [() => 7, 7],
    [fail("unready"), "unready"],
    [fail("anything else"), "error"],
  ])("that is instant answers at once (%#)", async (perform, outcome) => {
    const log = [];
    const work = activity({ result: u8, perform, twin: { signal: perform } });
    await ENGINES[engine](worker(work, { earliest: 5, log }), new TestClock());
    expect(log).toEqual([[5, outcome], DEADLINE]);
  });

  test("that answers at the deadline is heard by external, not by internal", async () => {
    const log = [];
    const work = activity({ result: u8, perform: () => 7, twin: { signal: () => 7 } });
    await ENGINES[engine](worker(work, { earliest: 100, log }), new TestClock());
    expect(log).toEqual([DEADLINE, [100, 7]]);
  });

  test.each([-1, 101, NaN])("cannot have a window that opens at %d of 100 ms", async (earliest) => {
    const model = worker(timedWork(null, {}), { earliest });
    await expect(ENGINES[engine](model, new TestClock())).rejects.toThrow(`model at 0 ms: ${FAULTS[BAD_TIME_WINDOW]}`);
  });
});

describe("a twin", () => {
  test("with no signal fails as disconnected", () => {
    const log = [];
    new Simulation(worker(activity({ result: u8, perform: fail("the real one ran") }), { log })).run(0);
    expect(log).toEqual([[0, "disconnected"]]);
  });

  test("reports what the world last supplied, and lets the world feel its argument", () => {
    const log = [];
    const work = activity({ argument: u8, result: f64, perform: () => 0, twin: { signal: () => -1 } });
    const model = coupled({ outputs: { felt: u8 } }, ({ add, connect, outputs }) => {
      const it = add("it", worker(work, { earliest: 9, argument: 3, log }));
      connect(add("weather", Once, { on: "world", at: 4, values: [21.5] }).out, it.work);
      connect(it.work, outputs.felt);
    });
    const simulation = new Simulation(model);
    simulation.onOutput(({ time, value }) => log.push([time, `felt ${value}`]));
    simulation.run(9);
    expect(log).toEqual([
      [9, "felt 3"],
      [9, 21.5],
    ]);
  });

  test("stands in on the host for an activity that needs a board", async () => {
    const [clock, log] = [new TestClock(), []];
    const hardware = { setup: fail("setup"), makeSafe: fail("makeSafe"), perform: fail("perform") };
    const work = activity({ result: u8, wiring: { device: "probe" }, twin: { signal: () => 4 }, ...hardware });
    startReal(worker(work, { log }), clock);
    await clock.pass(0.01);
    expect(log).toEqual([[0, 4]]);
  });
});

describe("a real driver", () => {
  function driven(options = {}) {
    const [clock, log, calls, jobs] = [new TestClock(), [], [], []];
    const note = (call) => () => void calls.push(call);
    const start = (job) => (jobs.push(job), note("release"));
    const work = activity({ result: u8, setup: note("setup"), makeSafe: note("safe"), start, ...options.work });
    return { clock, log, calls, jobs, run: startReal(worker(work, { log, ...options }), clock) };
  }

  test("is set up and made safe first, learns its deadline, and is released once", async () => {
    const { clock, calls, jobs } = driven();
    await clock.pass(0.01);
    expect([calls, jobs[0].deadline]).toEqual([["setup", "safe"], 100]);
    jobs[0].resolve(1);
    await clock.pass(1);
    expect(calls).toEqual(["setup", "safe", "release"]);
  });

  test("has a second or late outcome counted, not delivered", async () => {
    const { clock, log, jobs, run } = driven();
    await clock.pass(0.01);
    for (const result of [1, 2]) jobs[0].resolve(result);
    await clock.pass(1);
    jobs[0].fail("timeout");
    await clock.pass(1);
    expect([log, run.executor.health[Health.lateOutcomes]]).toEqual([
      [
        [10, 1],
        [100, "deadline"],
      ],
      2,
    ]);
  });

  test("dates a result by its stamp", async () => {
    const { clock, log, jobs } = driven();
    await clock.pass(0.05);
    jobs[0].resolve(1, clock.now() - 0.02);
    await clock.pass(0.001);
    expect(log).toEqual([[30, 1]]);
  });

  test("that throws as it starts gives a failure", async () => {
    const { clock, log } = driven({ work: { start: fail("unready") } });
    await clock.pass(0.01);
    expect(log).toEqual([[0, "unready"]]);
  });

  test.each([
    ["is stopped", (run) => run.stop(), []],
    [
      "faults",
      (run) => run.post(0, true),
      [expect.objectContaining({ message: expect.stringMatching(/^model at .* ms: broken/) })],
    ],
  ])("is released and made safe when the model %s", async (_, end, faults) => {
    const { clock, calls, log, run } = driven({ react: fail("broken") });
    await clock.pass(0.01);
    end(run);
    await clock.pass(1);
    expect([calls, run.faults, log]).toEqual([["setup", "safe", "release", "safe"], faults, []]);
  });

  test("is made safe even if another's makeSafe throws", () => {
    const safe = [];
    const valve = (name) =>
      activity({ perform() {}, makeSafe: () => safe.push(name) > 2 && name === "a" && fail("stuck")() });
    const run = startReal(atomic({ activities: () => ({ a: valve("a"), b: valve("b") }) }), new TestClock());
    expect(run.stop).toThrow("stuck");
    expect(safe).toEqual(["a", "b", "a", "b"]);
  });
});
