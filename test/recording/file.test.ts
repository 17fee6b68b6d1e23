import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { PassThrough } from "node:stream";
import { parse } from "csv-parse/sync";
import { describe, expect, it } from "vitest";
import { chromeTrace } from "../../host/observe/recording/export/chrome.ts";
import { csv } from "../../host/observe/recording/export/csv.ts";
import { exportFile } from "../../host/cli/commands/export.ts";
import { findModel } from "../../host/cli/commands/replay/find-model.ts";
import { loadModel } from "../../host/load/load-model.ts";
import { writeWhole } from "../../host/observe/recording/files.ts";
import { formatRecord } from "../../host/observe/recording/format.ts";
import { RecordingReader } from "../../host/observe/recording/reader.ts";
import { recordingSource } from "../../host/observe/recording/recording-source.ts";
import { RecordingWriter } from "../../host/observe/recording/writer.ts";
import { packageFile } from "../../host/support/package-files.ts";
import model from "./fixture-model.ts";
import { folder, linesOf, newFile, replay, saved, sealed } from "./support.ts";

const fixture = packageFile("test/recording/version-1.rec");
const text = readFileSync(fixture, "utf8");
const lines = linesOf(fixture);
const [header] = lines;

async function exported(file, extension, options = {}) {
  const out = newFile(extension);
  await exportFile(file, { out, ...options }, { stdout: new PassThrough(), stderr: new PassThrough() });
  return { out, content: readFileSync(out, "utf8") };
}

describe("a recording's file", () => {
  it("of version 1 replays exactly, also with other line ends or a byte order mark", () => {
    for (const content of [text, text.replaceAll("\n", "\r\n"), `\ufeff${text}`]) {
      expect(replay(saved(content), model)).toEqual({
        verdict: "matches",
        said: expect.stringMatching(/unit: \d+ inputs replayed and [5-9] outputs matched/),
      });
    }
  });

  it("is readable wherever it is cut off, and shows no false difference", () => {
    for (let length = text.indexOf("\n") + 1; length < text.length; length += 13) {
      const { verdict, said } = replay(saved(text.slice(0, length)), model);
      expect([length, verdict, said.includes("was not closed")]).toEqual([length, "inexact", true]);
    }
    for (const length of [1, 8, 9, 20, 200, text.indexOf("\n")]) {
      expect(() => new RecordingReader(saved(text.slice(0, length)))).toThrow("cut short within its first line");
    }
  });

  it("is read up to a line that is changed, missing or senseless", () => {
    const rows = text.split("\n");
    const senseless = [[[99, 0, 1]], [[0, 0.5, 0]], [[0, 0, "text"]], [{ kind: "mark" }], { kind: "end" }, [null]];
    for (const file of [
      saved(rows.with(4, rows[4].replace("[", "[ ")).join("\n")),
      saved(rows.toSpliced(4, 1).join("\n")),
      ...senseless.map((line) => sealed(lines.with(4, line))),
    ]) {
      expect(replay(file, model)).toEqual({ verdict: "inexact", said: expect.stringContaining("damaged at line 5") });
    }
  });

  it.each([
    ["is not a recording", () => saved("")],
    ["is not a recording", () => saved("time,value\n")],
    ["version 3, and this chipdevs reads up to 2", () => sealed([{ ...header, version: 3 }])],
    ["damaged in its first line", () => sealed([{ ...header, channels: [{ kind: "inlet" }] }])],
    ["no such file", () => newFile()],
    ["it is a folder", () => folder],
  ])("is refused with: %s", (message, file) => {
    expect(() => new RecordingReader(file())).toThrow(message);
  });

  it("is not left half written by an export that fails", async () => {
    const out = newFile("csv");
    function* pieces() {
      yield "time_ms";
      throw new Error("cut short");
    }
    await expect(writeWhole(out, pieces())).rejects.toThrow("cut short");
    expect(readdirSync(folder).filter((name) => name.startsWith(basename(out)))).toEqual([]);
  });

  it("is not replaced by an export that began before it was there", async () => {
    const out = newFile("csv");
    function* pieces() {
      writeFileSync(out, "precious");
      yield "time_ms";
    }
    await expect(writeWhole(out, pieces())).rejects.toThrow("already exists");
    expect(readFileSync(out, "utf8")).toBe("precious");
  });

  it("is never overwritten, by a run or by an export", async () => {
    const file = saved("precious");
    expect(() => new RecordingWriter(file, header)).toThrow("already exists");
    await expect(exportFile(fixture, { out: file, format: "csv" }, process)).rejects.toThrow("already exists");
    expect(readFileSync(file, "utf8")).toBe("precious");
  });

  it("keeps the numbers that JSON cannot", () => {
    expect(formatRecord([0, 1, [NaN, -0, Infinity, 0.1]])).toBe('[0,1,["NaN","-0","Infinity",0.1]]');
  });
});

describe("an export", () => {
  it("as CSV holds every value, and no cell that a spreadsheet would run", async () => {
    const rows = parse((await exported(fixture, "csv")).content, { columns: true });
    const valuesOf = (name) => rows.filter((row) => row.name === name).map(({ value }) => value);
    expect(valuesOf("report.note").slice(0, 2)).toEqual(["'=1+1", `a,"b";'@c`]);
    expect(valuesOf("report.trend").slice(0, 3)).toEqual(["1", "0", "-1"]);
    expect(valuesOf("report.mean").slice(0, 3)).toEqual([valuesOf("gauge.read")[0], expect.any(String), "'-Infinity"]);
  });

  it("as a Chrome trace has processes, counters and instants, in microseconds", async () => {
    const { traceEvents } = JSON.parse((await exported(fixture, "json")).content);
    const { pid } = traceEvents.find(({ ph, args }) => ph === "M" && args.name === "unit");
    expect(traceEvents).toContainEqual(
      expect.objectContaining({ name: "report.trend", ph: "C", pid, ts: 200_000, args: { value: -1 } }),
    );
    expect(traceEvents).toContainEqual(expect.objectContaining({ ph: "i", ts: 0, args: { value: "calm" } }));
  });

  it("as VCD comes back from GTKWave's reader unchanged", { tags: "vcd2fst" }, async () => {
    const fst = newFile("fst");
    execFileSync("vcd2fst", [(await exported(fixture, "vcd")).out, fst]);
    const dump = execFileSync("fst2vcd", [fst], { encoding: "utf8" });
    const codeOf = (name) => new RegExp(`\\$var \\w+ \\d+ (\\S+) ${name} `).exec(dump)[1];
    const third = dump.split("#200000\n")[1].split("\n#")[0].split("\n");
    expect(dump).toMatch(/\$timescale\s+1us/);
    expect(third).toContain(`b11111111 ${codeOf("trend")}`);
    expect(third).toContain(`r-inf ${codeOf("mean")}`);
    expect(third).toContain(`b${Buffer.from("calm").readUInt32BE().toString(2).padStart(32, "0")} ${codeOf("mood")}`);
  });

  it("as CSV quotes all text, so that a reader can tell it from a number or a date", () => {
    const format = csv([{ node: "shed", kind: "output", name: "tags[0]", type: undefined, keys: [] }]);
    const cells = ["007", "1/2", "", 7, true, undefined].map((value) => format.value(0, 1500, value));
    expect(cells).toEqual(['"007"', '"1/2"', '""', 7, true, ""].map((cell) => `1.5,shed,output,tags[0],${cell}\r\n`));
  });

  it("as a Chrome trace gives a process to a node that has only remarks", () => {
    const { opening, remark, closing } = chromeTrace([]);
    const remarks = ["attic", "barn", "attic"].map((node) => remark(5, node, "lost", "data is missing"));
    const { traceEvents } = JSON.parse(opening + remarks.join("") + closing);
    expect(traceEvents.map(({ ph, pid, args }) => `${pid} ${ph === "M" ? args.name : ph}`)).toEqual([
      "1 attic",
      "1 i",
      "2 barn",
      "2 i",
      "1 i",
    ]);
  });

  it("keeps names as text", async () => {
    const channels = header.channels.map((channel) => ({ ...channel, node: "=a $end\nb" }));
    const file = sealed(lines.with(0, { ...header, channels }));
    expect((await exported(file, "vcd")).content).toContain("$scope module _u3d_a_u20__u24_end_ua_b $end");
    expect((await exported(file, "csv")).content).toContain(`,"'=a $end\nb",`);
  });
});

describe("a part of an export", () => {
  const rows = async (file, options) => (await exported(file, "csv", options)).content.trimEnd().split("\r\n");

  it("has the signals that are named, between two times", async () => {
    expect(await rows(fixture, { signal: ["report.trend"], from: "200ms", until: "0.3s" })).toEqual([
      "time_ms,node,kind,name,value",
      "200,unit,output,report.trend,-1",
      "300,unit,output,report.trend,-2",
    ]);
  });

  it("begins in VCD with the values that stand", async () => {
    const { content } = await exported(fixture, "vcd", { signal: ["report.high"], from: "210ms", until: "220ms" });
    expect(content.split("$enddefinitions $end\n")[1]).toBe("#0\n#210000\n1%\n");
  });

  it("is a table of the latest values, at the true time of day", async () => {
    const start = [{ kind: "epoch", node: "host", ticks: 0, utc: "2027-01-02T23:59:59.800Z" }];
    const options = { signal: ["report.note", "report.trend", "report.high"], from: "150ms", every: "150ms" };
    expect(await rows(sealed(lines.toSpliced(2, 0, start)), options)).toEqual([
      "utc,time_ms,report.trend,report.note,report.high",
      `2027-01-02 23:59:59.950,150,0,"a,""b"";'@c",1`,
      `2027-01-03 00:00:00.100,300,-2,"a,""b"";'@c",1`,
      `2027-01-03 00:00:00.250,450,-3,"'=1+1",1`,
    ]);
  });

  it("leaves a table's cells empty while a link is down", async () => {
    const link = (time, state) => [{ kind: "event", event: { kind: "link", time, node: "unit", state } }];
    const file = sealed(lines.toSpliced(5, 0, link(150, "down"), link(350, "up")));
    const table = await rows(file, { signal: ["report.trend"], every: "100ms" });
    expect(table.map((row) => row.split(",")[2])).toEqual(["report.trend", "1", "0", "", "", "-3", "-4"]);
  });

  describe("as a table", () => {
    const channel = (kind, path, outputs?) => ({
      node: "host",
      kind,
      path,
      outputs,
      type: { kind: "float", bits: 64 },
    });
    const table = async (channels, records, options = {}) => {
      const file = sealed([{ ...header, channels }, [...records, { kind: "end" }]]);
      return (await rows(file, { every: "1ms", ...options })).map((row) => row.split(",").slice(2).join());
    };

    it("goes on to the end of the run, however long nothing has changed", async () => {
      const records = [[0, 1000, 7], { kind: "mark", node: "host", ticks: 3999 }];
      expect(await table([channel("outlet", "a.out", ["level"])], records)).toEqual(["level", "", "7", "7", "7"]);
    });

    it("has one column for an output that several components send to", async () => {
      const channels = [channel("outlet", "a.out", ["level"]), channel("outlet", "b.out", ["level"])];
      const records = [0, 1, 0].map((sender, at) => [sender, at * 1000, at]);
      expect(await table(channels, records)).toEqual(["level", "0", "1", "2"]);
    });

    it("gives no two columns one name", async () => {
      const channels = ["start", "result", "failure"].map((kind) => channel(kind, "a.ask"));
      expect(await table(channels, [], { signal: ["a"] })).toEqual(["a.ask,a.ask.result,a.ask.failure"]);
    });
  });

  it.each([
    [{ signal: ["repor"] }, 'no signal "repor"; there are: report.mean, '],
    [{ every: "0" }, "above 0"],
    [{ every: "1s", format: "vcd" }, "goes with CSV"],
    [{ from: "2s", until: "1s" }, "later than"],
  ])("refuses %j", async (options, message) => {
    await expect(exported(fixture, "csv", options)).rejects.toThrow(message);
  });
});

describe("a recording as a source", () => {
  it("shows what was never recorded, by running the model again, at any time", async () => {
    const source = recordingSource(fixture, await loadModel(packageFile("test/recording/fixture-model.ts")));
    let events = [];
    source.subscribe((event) => (event.kind === "jump" ? (events = []) : events.push(event)));
    source.watch(["gauge"]);
    const counts = () => events.filter(({ kind }) => kind === "status").map(({ state }) => state.count);
    await source.playback.seek(450);
    expect(counts()).toEqual([0, 1, 2, 3, 4, 5]);
    await source.playback.seek(250, 100);
    expect(counts()).toEqual([2, 3]);
    expect(events.filter(({ kind }) => kind === "output").at(-1)).toMatchObject({ time: 200, value: { trend: -1 } });
    expect(events.filter(({ kind }) => kind === "notice")).toEqual([]);
    expect(() => source.inject("gauge.level", 1)).toThrow("cannot be changed");
    await source.stop();
  });

  it("never runs a file that it names, unless that is the recorded one", async () => {
    writeFileSync(join(folder, "other.ts"), "globalThis.wasRun = true;");
    const file = sealed(lines.with(0, { ...header, model: { ...header.model, paths: ["other.ts"] } }));
    const reader = new RecordingReader(file);
    await expect(findModel(reader, undefined, () => undefined)).rejects.toThrow("other.ts has changed since");
    reader.close();
    expect(globalThis.wasRun).toBeUndefined();
  });
});
