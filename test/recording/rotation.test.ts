import { mkdirSync, readdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { PassThrough } from "node:stream";
import { activity, atomic, coupled, f64, Generator } from "chipdevs";
import { describe, expect, it } from "vitest";
import { exportFile } from "../../host/cli/commands/export.ts";
import { planRecording } from "../../host/cli/commands/run/recording.ts";
import { Recorder } from "../../host/observe/recording/recorder.ts";
import { recordingSource } from "../../host/observe/recording/recording-source.ts";
import { keepRotating, newFileIn, prune } from "../../host/observe/recording/rotation.ts";
import { Coordinator } from "../../host/run/coordinator.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { Site } from "../support/simulated/site.ts";
import { linesOf, newFile, replay, withValue } from "./support.ts";

const DATE = Date.parse("2030-05-01T00:00:00Z");

/** Each output depends on every reading so far. A reading takes most of the time, so a new file begins during one. */
const Totaliser = atomic({
  outputs: { total: f64 },
  state: { total: 0 },
  activities: () => ({
    sensed: activity({
      result: f64,
      start(job) {
        setTimeout(() => job.resolve(analogRead("D1")), 290);
      },
    }),
  }),
  start: (m) => m.holdIn("reading", 1000, m.activities.sensed),
  external(m) {
    m.state.total += m.activities.sensed.result.last;
    m.holdIn("sending", 0);
  },
  output: (m) => m.outputs.total.send(m.state.total),
  internal: (m) => m.holdIn("reading", 1000, m.activities.sensed.after(10)),
});

const summing = (state = () => ({ sum: 0 })) =>
  atomic({
    inputs: { in: f64 },
    outputs: { sum: f64 },
    state,
    external(m) {
      m.state.sum += m.inputs.in.last;
      m.holdIn("sending", 0);
    },
    output: (m) => m.outputs.sum.send(m.state.sum),
  });

const modelWith = (Sum) =>
  coupled({ outputs: { sum: f64, once: f64 } }, ({ add, connect, outputs }) => {
    const sum = add("sum", Sum);
    connect(add("meter", Totaliser, { on: "unit" }).total, sum.in, { latency: 450 });
    connect(sum.sum, outputs.sum);
    connect(add("once", Generator, { on: "unit", count: 1, after: 500 }).out, outputs.once);
  });
const model = modelWith(summing());

async function record(options, during, { recorded = model, copy = recorded, age = 1 } = {}) {
  const site = await Site.build(recorded, { firmware: { startDelay: 0 } });
  site.board.pins.D1 = 1 / 3;
  await site.pass(age);
  const host = (site.host = new Coordinator(flatten(recorded), { clock: site.clock, date: DATE }));
  const [folder, notes] = [newFile("d"), []];
  mkdirSync(folder);
  const warn = (text) => notes.push(text);
  const source = { file: "model.ts", hash: "" };
  const recorder = new Recorder(host, { file: newFileIn(folder, DATE), model: source, copy, warn });
  host.expect(site.firmware[0]);
  await site.attach(host);
  await site.clock.await(host.start());
  void keepRotating(host, recorder, planRecording({ record: folder, ...options }).rotation, warn);
  await during(site, folder);
  await site.clock.await(host.stop());
  await recorder.close();
  return { files: readdirSync(folder).map((name) => join(folder, name)), notes: notes.join("\n"), site };
}

async function exported(file, options) {
  const stdout = new PassThrough();
  await exportFile(file, options, { stdout, stderr: new PassThrough() });
  return String(stdout.read());
}

describe("a recording that rotates", async () => {
  const { files, site } = await record({ rotate: ["3s"] }, (site) => site.pass(14));

  it("begins a file at each multiple of the period in UTC", () => {
    const names = files.map((file) => basename(file).replace(/\.\d+Z.rec/, ""));
    expect(names).toEqual(["00", "03", "06", "09", "12"].map((second) => `2030-05-01T00-00-${second}`));
  });

  it("replays exactly in each file, on the host and on the board", () => {
    for (const file of files) {
      const { verdict, said } = replay(file, model);
      expect([verdict, said]).toEqual(["matches", expect.stringMatching(/^(\w+: [1-9]\d* inputs.* [1-9].*\n?){2}$/)]);
    }
  });

  it("shows a changed reading in a later file", () => {
    const { verdict, said } = replay(withValue(files[3], "meter.sensed", 0, 0.5).file, model);
    expect([verdict, said]).toEqual(["differs", expect.stringMatching(/meter.total on unit differs at [89]\.\d+s/)]);
  });

  it("has each output in exactly one file", async () => {
    const rows = (await Promise.all(files.map((file) => exported(file, { signal: ["sum"] })))).join("");
    const sums = [...rows.matchAll(/,output,sum,(.*)\r/g)].map(([, value]) => Number(value));
    expect(sums).toEqual(site.values("sum"));
  });

  it("exports a later file from where it begins, with the values that stand", async () => {
    const rows = (await exported(files[2], { every: "1s", signal: ["once.out"] })).trimEnd().split("\r\n");
    expect(rows.slice(1, 3)).toEqual(["2030-05-01 00:00:07.000,7000,0", "2030-05-01 00:00:08.000,8000,0"]);
    expect(await exported(files[2], { format: "vcd", signal: ["once"] })).toMatch(/#[56]\d{6}\nb0+ /);
  });

  it("plays a later file from where it begins", async () => {
    const source = recordingSource(files[2], model);
    const outputs = [];
    source.subscribe((event) => event.kind === "output" && outputs.push(event));
    expect(Math.round(source.time / 100)).toBe(60);
    await source.playback.seek(8000);
    await source.stop();
    expect(outputs.map(({ port }) => port)).toContain("once");
    expect(outputs.at(-1)).toMatchObject(site.outputs("sum").findLast(({ time }) => time <= 8000));
  });

  it("says that a model with other components cannot take up a later file", () => {
    const other = coupled({ outputs: { sum: f64, once: f64 } }, ({ add, connect, outputs }) => {
      connect(add("meter", Totaliser, { on: "unit" }).total, outputs.sum);
    });
    expect(replay(files[1], other)).toMatchObject({ verdict: "inexact", said: expect.stringContaining("not in the") });
  });
});

it("carries an instant that the link has yet to finish telling of into the next file", async () => {
  const { files } = await record({ rotate: ["1kB"] }, (site) => site.pass(25));
  const resumed = files.flatMap((file) => linesOf(file).flat()).filter(({ kind }) => kind === "resume");
  expect(resumed.some(({ pending }) => pending?.length > 0)).toBe(true);
  expect(new Set(files.map((file) => replay(file, model).verdict))).toEqual(new Set(["matches"]));
});

it("replays each file across an outage of the link", async () => {
  const { files } = await record({ rotate: ["2s"] }, async (site) => {
    await site.pass(3.5);
    site.wire.unplug(true);
    await site.pass(2);
    site.wire.unplug(false);
    await site.pass(6);
  });
  expect(files.map((file) => replay(file, model).verdict)).toEqual(Array(6).fill("matches"));
});

describe("a later file says what it cannot check:", () => {
  const last = async (options, checked = model) => {
    const { files, notes } = await record({ rotate: ["2s"] }, (site) => site.pass(5), options);
    return { ...replay(files.at(-1), checked), notes };
  };

  it("a board whose start was not recorded", async () => {
    const { verdict, said } = await last({ age: 70 });
    expect(verdict).toBe("inexact");
    expect(said).toMatch(/unit is not checked .*: it started before it could be recorded\nhost: [1-9]/);
  });

  it("a state that is not data", async () => {
    const recorded = modelWith(summing(() => ({ sum: 0, round: Math.round })));
    const { verdict, said, notes } = await last({ recorded }, recorded);
    expect([verdict, notes]).toEqual(["inexact", expect.stringContaining("state.round is a function")]);
    expect(said).toMatch(/host is not checked .*state.round is a function\nunit: [1-9]/);
  });

  it("a board that has differed from its model, which is told at once", async () => {
    const copy = coupled({ outputs: { once: f64 } }, ({ add, connect, outputs }) => {
      connect(add("once", Generator, { on: "unit", count: 1, after: 1 }).out, outputs.once);
    });
    const { verdict, said, notes } = await last({ copy });
    expect([verdict, notes]).toEqual(["inexact", expect.stringMatching(/on unit differs from its model/)]);
    expect(said).toContain("has differed from its model");
  });
});

it("stays in its file while no other can be made, says so once, and rotates when it can", async () => {
  const { files, notes } = await record({ rotate: ["10s"] }, async (site, folder) => {
    renameSync(folder, `${folder}.away`);
    await site.pass(80);
    renameSync(`${folder}.away`, folder);
    await site.pass(55);
  });
  expect(notes.match(/cannot create/g)).toHaveLength(1);
  expect(files.map((file) => replay(file, model).verdict)).toEqual(["matches", "matches"]);
});

describe("--keep", () => {
  it("holds the closed files to a size", async () => {
    const { files } = await record({ rotate: ["2kB"], keep: ["10kB"] }, (site) => site.pass(30));
    const closed = files.slice(0, -1).reduce((sum, file) => sum + statSync(file).size, 0);
    expect([closed > 5000, closed <= 10_000, basename(files[0]) > "2030-05-01T00-00-10"]).toEqual([true, true, true]);
  });

  it("deletes a file once all of it is too old, and no file of another name or that is being written", () => {
    const folder = newFile("d");
    mkdirSync(folder);
    const days = [0, 1, 2, 3, 4].map((day) => newFileIn(folder, DATE + day * 86_400_000));
    for (const file of [...days, join(folder, "2001-frost.rec")]) writeFileSync(file, "x");
    const { rotation } = planRecording({ record: folder, keep: ["36h"] });
    prune(rotation, days[0], DATE + 4 * 86_400_000);
    expect(readdirSync(folder)).toEqual(["2001-frost.rec", ...[0, 2, 3, 4].map((day) => basename(days[day]))]);
  });
});

it.for([
  [{ rotate: ["1d"] }, "--rotate goes with --record"],
  [{ record: "night.rec", keep: ["1d"] }, "need a folder"],
  [{ record: "runs/", keep: ["500M"] }, 'such as 1d or 50MB, not "500M"'],
  [{ record: "runs/", rotate: ["0"] }, "a time from 1s"],
])("refuses %j", ([options, problem]) => {
  expect(() => planRecording(options)).toThrow(problem);
});
