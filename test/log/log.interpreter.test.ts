import { appendFileSync, rmSync } from "node:fs";
import { AnalogSensor, atomic, coupled, f64, Generator, map, record, text, u16, u8 } from "chipdevs";
import { describe, expect, test } from "vitest";
import { NO_KEYS } from "../../host/boards/link/handshake.ts";
import { CellReader } from "../../host/boards/link/log/cells.ts";
import { tellTime } from "../../host/boards/link/log/description.ts";
import { FileLedger } from "../../host/boards/link/log/ledger.ts";
import { Session } from "../../host/boards/link/session.ts";
import { EventLines } from "../../host/observe/event-lines.ts";
import { convert } from "../../host/observe/recording/export/index.ts";
import { Selection } from "../../host/observe/recording/export/selection.ts";
import { table } from "../../host/observe/recording/export/table.ts";
import { RecordingReader } from "../../host/observe/recording/reader.ts";
import { Recorder } from "../../host/observe/recording/recorder.ts";
import { parseManifest } from "../../host/contracts/manifest.ts";
import { UserError } from "../../runtime/errors.ts";
import { FIRST_RECORD } from "../../board/firmware/slots.ts";
import { seededRandom } from "../support/simulated/clock.ts";
import { replay } from "../recording/support.ts";
import { Cellar, newFile } from "./cellar.ts";

const on = "board";
const PAGE_CELLS = 507;
const byIndex = (index) => index;
const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);

const Failing = atomic({
  params: { after: 0 },
  start: (m) => m.holdIn("running", m.params.after),
  internal() {
    throw new Error("worn out");
  },
});

/** It logs a reading each second, and sends a live message each `beat`. */
const counter = ({ log = PAGE_CELLS, beat = 1e9, failsAfter = 0 } = {}) =>
  coupled({ outputs: { count: u16, beat: f64 } }, ({ add, connect, outputs }) => {
    const whole = add("whole", map(f64, u16, Math.round), { on });
    connect(add("probe", AnalogSensor, { on, pin: "D2", every: 1000 }).value, whole.in);
    connect(whole.out, outputs.count, { log });
    connect(add("clock", Generator, { on, every: beat }).out, outputs.beat);
    if (failsAfter) add("pump", Failing, { on, after: failsAfter });
  });
const COUNTER = counter();

const values = (cellar) => cellar.entries.map(({ value }) => value);
const worstError = ({ entries, readings }) =>
  Math.max(...entries.map(({ utc, value }) => Math.abs(Date.parse(utc) - readings[value])));

test("a full log keeps at least its capacity, and says how many it has overwritten", async () => {
  const cellar = await Cellar.build(COUNTER, byIndex);
  await cellar.visit(5);
  const taken = cellar.entries.length;
  await cellar.site.pass(3 * PAGE_CELLS);
  await cellar.visit(10);
  const kept = values(cellar).slice(taken);
  expect(kept).toEqual(range(2 * PAGE_CELLS, kept.at(-1) + 1));
  expect(kept.length).toBeGreaterThan(PAGE_CELLS);
  expect(cellar.of("gap")).toMatchObject([{ cause: "overwritten", count: 2 * PAGE_CELLS - taken }]);
  expect(cellar.entries[taken].overwritten).toBe(2 * PAGE_CELLS - taken);
  expect(worstError(cellar)).toBeLessThan(20);
});

test("a cut at any byte of a cell loses that cell alone", async () => {
  const cellar = await Cellar.build(COUNTER, byIndex);
  const lost = [];
  for (let bytes = 0; bytes < 8; bytes++) {
    await cellar.site.pass(2.5);
    await cellar.cutPower(1, bytes);
    lost.push(cellar.readings.length - 1);
  }
  await cellar.visit(5);
  expect(values(cellar)).toEqual(range(0, values(cellar).at(-1) + 1).filter((index) => !lost.includes(index)));
  // The cut before the first byte leaves no trace.
  expect(cellar.of("gap").map(({ cause }) => cause)).toEqual(Array(7).fill("torn"));
});

const WIDE = coupled({ outputs: { level: f64 } }, ({ add, connect, outputs }) => {
  connect(add("probe", AnalogSensor, { on, pin: "D2", every: 1000 }).value, outputs.level, { log: 100 });
});

test.each([
  ["narrow", COUNTER],
  ["wide", WIDE],
])("a %s cell is refused, whichever of its bits a cut has left unwritten", async (_, model) => {
  const cellar = await Cellar.build(model, byIndex);
  await cellar.site.pass(20);
  const [{ manifest, claims }] = cellar.site.firmware;
  const reader = new CellReader(parseManifest(manifest).sends);
  const random = seededRandom(1);
  for (const number of range(0, 20)) {
    const address = claims[0].addresses[0] + FIRST_RECORD + number * reader.size;
    const whole = Buffer.from(cellar.flash.module.read(reader.size, address));
    expect(reader.read(number, whole, 0).value).toBe(number);
    const tear = () => whole.map((byte) => (random() < 0.3 ? byte | (random() * 256) : byte));
    const torn = Array.from({ length: 1000 }, tear).filter((bytes) => !whole.equals(bytes));
    expect(torn.filter((bytes) => reader.read(number, bytes, 0))).toEqual([]);
  }
});

// A renewal clears 4 bytes of the heading, erases 4,096 and writes 8.
test.each([0, 2, 4, 40, 3000, 4100, 4103, 4107])("a cut %i bytes into a renewal keeps the capacity", async (bytes) => {
  const cellar = await Cellar.build(COUNTER, byIndex);
  await cellar.site.pass(2 * PAGE_CELLS - 0.5);
  await cellar.cutPower(1, bytes);
  await cellar.visit(10);
  const wanted = range(PAGE_CELLS, values(cellar).at(-1) + 1).filter((index) => index !== 2 * PAGE_CELLS);
  expect(values(cellar)).toEqual(wanted);
  expect(wanted.at(-1)).toBeGreaterThan(2 * PAGE_CELLS);
});

describe("times", () => {
  test("are corrected for a clock that has drifted since the host left", async () => {
    const cellar = await Cellar.build(COUNTER, byIndex);
    await cellar.visit(5);
    cellar.board.setRate(1.01);
    await cellar.site.pass(400);
    await cellar.visit(5);
    expect(cellar.entries.length).toBeGreaterThan(400);
    // It has gained 4 s.
    expect(worstError(cellar)).toBeLessThan(200);
  });

  test("that the board knew are still exact after a cut", async () => {
    const cellar = await Cellar.build(COUNTER, byIndex);
    await cellar.visit(2);
    await cellar.site.pass(50);
    await cellar.cutPower(100_000);
    await cellar.visit(2);
    expect(cellar.entries.filter(({ latest }) => latest)).toEqual([]);
    expect(worstError(cellar)).toBeLessThan(20);
  });

  test.each(["script", "machine"])("are kept through restarts after faults, in %s", async (form) => {
    const cellar = await Cellar.build(counter({ failsAfter: 20_500 }), byIndex, {
      firmware: { form },
      board: { keepsClock: true },
    });
    await cellar.visit(2);
    await cellar.site.pass(100);
    await cellar.cutPower(1000);
    await cellar.visit(4);
    expect(cellar.entries.length).toBeGreaterThan(50);
    expect(cellar.entries.filter(({ latest }) => latest)).toEqual([]);
    expect(worstError(cellar)).toBeLessThan(20);
  });

  test("are estimates if the clock went back in a restart, as it does at a power cut", async () => {
    const cellar = await Cellar.build(counter({ failsAfter: 20_500 }), byIndex);
    await cellar.visit(2);
    await cellar.site.pass(35);
    await cellar.cutPower(1000);
    await cellar.visit(4);
    expect(cellar.entries[22]).toHaveProperty("latest");
  });

  test("are known from the flash on, although no run has come", async () => {
    const cellar = await Cellar.build(COUNTER, byIndex);
    const { site } = cellar;
    await site.pass(0.5);
    const session = new Session(await site.wire.open(), NO_KEYS, site.clock);
    await site.clock.await(session.greet(5).then(() => tellTime(session)));
    session.release();
    await site.pass(5);
    await cellar.cutPower(1000);
    await cellar.visit(2);
    const told = cellar.entries.slice(1);
    expect(told.filter(({ latest }) => latest)).toEqual([]);
    expect(worstError({ entries: told, readings: cellar.readings })).toBeLessThan(20);
  });

  test("have only an upper bound if the board had never been told one", async () => {
    const cellar = await Cellar.build(COUNTER, byIndex);
    await cellar.site.pass(2.5);
    await cellar.cutPower(1000);
    await cellar.visit(2);
    const [first] = cellar.entries;
    expect(first).toMatchObject({ value: 0, latest: first.utc });
    expect(first).not.toHaveProperty("earliest");
    expect(Date.parse(first.latest)).toBeGreaterThan(cellar.readings[0]);
    const lines = [...cellar.of("log"), ...cellar.logged].map((event) => new EventLines(false).format(event));
    expect(lines[0]).toContain("has 3 messages from before the board was told the time");
    expect(lines[1]).toMatch(/^ +-[\d.]+s {2}count {2}0 {2}\[logged by 2031-03-01T/);
  });
});

describe("a host", () => {
  test("that crashed within a line has each message once", async () => {
    const cellar = await Cellar.build(COUNTER, byIndex);
    await cellar.visit(5);
    appendFileSync(cellar.file, '{"utc":"2031-03');
    await cellar.visit(5);
    expect(values(cellar)).toEqual(range(0, cellar.entries.length));
    expect(cellar.entries.length).toBeGreaterThan(10);
  });

  test("takes nothing from another", async () => {
    const cellar = await Cellar.build(COUNTER, byIndex);
    await cellar.visit(5, { ledger: new FileLedger(newFile()) });
    await cellar.visit(5);
    expect(values(cellar)).toEqual(range(0, cellar.entries.length));
  });

  test("shows nothing that it could not keep, and tries again", async () => {
    const cellar = await Cellar.build(COUNTER, byIndex);
    const ledger = new FileLedger(cellar.file);
    ledger.add = () => {
      throw new UserError("the disk is full");
    };
    await cellar.arrive({ ledger });
    await cellar.site.pass(70);
    expect(cellar.logged).toEqual([]);
    expect(cellar.of("log")).toMatchObject([{ message: "board's log stays on the board for now: the disk is full" }]);
    delete ledger.add;
    await cellar.site.pass(70);
    expect(values(cellar).slice(0, 130)).toEqual(range(0, 130));
    await cellar.leave();
  });

  test.each([2, 30])("reads a log from its start that was erased, and has run for %i s", async (seconds) => {
    const cellar = await Cellar.build(COUNTER, byIndex);
    await cellar.visit(10);
    const [taken, read] = [cellar.entries.length, cellar.readings.length];
    for (const page of cellar.site.firmware[0].claims[0].addresses) cellar.flash.module.erasePage(page);
    cellar.board.boot();
    await cellar.site.pass(seconds);
    await cellar.visit(3);
    expect(cellar.entries[taken]).toMatchObject({ number: 0, value: read });
    expect(cellar.of("log")[0].message).toContain("is a new one");
  });

  test("refuses a file that is something else", () => {
    const file = newFile();
    appendFileSync(file, "time,value\n1,2\n");
    expect(() => new FileLedger(file)).toThrow("does not end as a board's log does");
    rmSync(file);
  });

  test("has each message once over a line that damages frames", async () => {
    const cellar = await Cellar.build(COUNTER, byIndex);
    await cellar.site.pass(300);
    await cellar.arrive();
    cellar.site.wire.faultRate = 0.1;
    await cellar.site.pass(60);
    await cellar.leave();
    expect(values(cellar).slice(0, 350)).toEqual(range(0, 350));
  });
});

test("live messages go ahead of a backlog, which takes the rest of the link", async () => {
  const cellar = await Cellar.build(counter({ log: 1000, beat: 500 }), byIndex, { wire: { baud: 9600 } });
  await cellar.site.pass(1000);
  await cellar.arrive();
  const delays = [];
  cellar.host.events.subscribe(
    ({ port, time }) => port === "beat" && time > 3000 && delays.push(cellar.host.time - time),
  );
  await cellar.site.pass(120, () => cellar.of("output").some(({ port, value }) => port === "count" && value === 1000));
  expect(cellar.host.time).toBeLessThan(40_000);
  expect(delays.length).toBeGreaterThan(20);
  expect(Math.max(...delays)).toBeLessThan(250);
  await cellar.leave();
});

test.each(["script", "machine"])("several ports share a log, and one can also be live, in %s", async (form) => {
  const Note = record({ level: u8, label: text(60) });
  const model = coupled({ outputs: { note: Note, kept: f64, live: f64 } }, ({ add, connect, outputs }) => {
    const probe = add("probe", AnalogSensor, { on, pin: "D2", every: 1000 });
    const describer = map(f64, Note, (level) => ({ level, label: level > 1 ? "high" : "low" }));
    const notes = add("notes", describer, { on });
    connect(probe.value, notes.in);
    connect(notes.out, outputs.note, { log: 20 });
    connect(probe.value, outputs.kept, { log: 20 });
    connect(probe.value, outputs.live);
  });
  const cellar = await Cellar.build(model, byIndex, { firmware: { form } });
  await cellar.site.pass(3);
  await cellar.visit(2);
  const valuesOn = (port) => cellar.of("output").flatMap((event) => (event.port === port ? [event.value] : []));
  expect(valuesOn("kept").slice(0, 4)).toEqual([0, 1, 2, 3]);
  expect(valuesOn("live").slice(0, 4)).toEqual([0, 1, 2, 3]);
  expect(valuesOn("note").slice(1, 3)).toEqual([
    { level: 1, label: "low" },
    { level: 2, label: "high" },
  ]);
  expect(new Set(cellar.entries.map(({ port }) => port))).toEqual(new Set(["kept", "note"]));
});

test("a recording and its exports have each logged message once, with its own time", async () => {
  const cellar = await Cellar.build(COUNTER, byIndex);
  await cellar.visit(1);
  const first = cellar.entries.length;
  await cellar.site.pass(30);
  const file = newFile("rec");
  let recorder;
  const options = { file, model: { file: "model.ts", hash: "" }, warn: () => {} };
  await cellar.visit(8, { prepare: (host) => (recorder = new Recorder(host, options)) });
  await recorder.close();
  const entries = cellar.entries.slice(first);
  const rowsOf = (write) => {
    const reader = new RecordingReader(file);
    const rows = [...write(new Selection(reader, { names: ["count"], from: -Infinity, until: Infinity }))].join("");
    reader.close();
    return rows
      .trim()
      .split("\r\n")
      .slice(1)
      .map((row) => row.split(","));
  };

  const rows = rowsOf((selection) => convert(selection, "csv", [])).filter((row) => row[2] === "output");
  const start = cellar.host.calendar.origin;
  expect(rows.map((row) => [start + Number(row[0]), Number(row[4])])).toEqual(
    entries.map(({ utc, value }) => [Date.parse(utc), value]),
  );
  expect(Number(rows[0][0])).toBeLessThan(-29_000);

  const [[utc, , value]] = rowsOf((selection) => table(selection, 1e6));
  expect(Number(value)).toBe(entries[0].value);
  expect(Math.abs(Date.parse(`${utc}Z`) - 500 - cellar.readings[value])).toBeLessThanOrEqual(520);
  expect(replay(file, COUNTER).verdict).toBe("matches");
});
