import { readFileSync } from "node:fs";
import { atomic, coupled } from "chipdevs";
import { describe, expect, it } from "vitest";
import { buildWithoutTracer } from "../../bench/board/without-tracer.ts";
import { profileNamed } from "../../board/profiles/index.ts";
import greenhouse from "../../examples/greenhouse/model.ts";
import { footprintOf } from "../../host/build/fit/footprint.ts";
import { buildFitting } from "../../host/build/fit/index.ts";
import { loadProblems } from "../../host/build/fit/load.ts";
import { measureWorkloads } from "../../host/build/fit/workload.ts";
import { packageFile } from "../../host/support/package-files.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { partition } from "../../runtime/network/partition.ts";
import { RECORDED, ROOM } from "../../runtime/protocol/trace.ts";
import { runOnEspruino } from "../support/espruino.ts";
import { loadOn, ticking } from "./models.ts";

const partsOf = (model) => partition(flatten(model));
const puck = profileNamed("puckjs");

describe(
  "the estimate of RAM is at least what the interpreter uses, and at most a third more,",
  { tags: "espruino-linux" },
  () => {
    it.each([
      ["for the greenhouse", greenhouse, "greenhouse"],
      ["for a small model", ticking({}), "unit"],
      ["for a model with much state", ticking({ history: 800 }), "unit"],
    ])("%s", async (_, model, node) => {
      const firmware = await buildWithoutTracer(model, node);
      // With no host, the queue fills.
      const printed = await runOnEspruino(`
      var storage = require("Storage"), readings = [];
      storage.write("program", ${JSON.stringify(firmware.code)});
      ${readFileSync(packageFile("bench/board/greenhouse-rig.js"), "utf8")}
      while (readings.length < 40) readings.push(15 + readings.length);
      rig.sense(20); rig.watchMemory(); eval(storage.read("program"));
      rig.start(3); rig.run(readings, true); rig.poll(); rig.report({ ramBlockBytes: process.memory().blocksize })`);
      const { peak, ramBlockBytes } = JSON.parse(printed);
      // Nothing is traced here, so the room that the estimate keeps for a full trace is left out.
      const traceBlocks = Math.ceil((RECORDED * ROOM) / (ramBlockBytes - 3));
      const ratio = (footprintOf(firmware, { ramBlockBytes }).ramBlocks - traceBlocks) / peak;
      expect(ratio).toBeGreaterThanOrEqual(1);
      expect(ratio).toBeLessThan(4 / 3);
    });
  },
);

describe("a build is refused", () => {
  it("if its state cannot fit in RAM", async () => {
    await expect(buildFitting(partsOf(ticking({ history: 5000 })), "unit", puck, "serial")).rejects.toThrow(
      /blocks of RAM, and 2498 can be used/,
    );
  });

  it("if Storage cannot hold it twice", async () => {
    const cramped = { ...puck, storageBytes: 9000 };
    await expect(buildFitting(partsOf(ticking({})), "unit", cramped, "serial")).rejects.toThrow(
      "of Storage, which has 9000",
    );
  });

  it("for Wi-Fi on a board with none", async () => {
    await expect(buildFitting(partsOf(ticking({})), "unit", puck, "wifi")).rejects.toThrow("the Puck.js has no Wi-Fi");
  });
});

describe("the workload", () => {
  const workloadOf = (every: number) => measureWorkloads(partsOf(ticking({ every }))).get("unit");

  it.each([100, 0.1])("of a period of %d ms is counted for each second", (every) => {
    const { sent, received } = workloadOf(every);
    expect([sent.messages, sent.payload / 24, received.messages].map(Math.round)).toEqual([
      1000 / every,
      1000 / every,
      0,
    ]);
  });

  it.each([
    [250, 9600, []],
    [25, 9600, ["whole link"]],
    [25, 115_200, []],
    [2, undefined, ["whole processor"]],
  ])("of a period of %d ms at %s baud has the problems %j", async (every, baud, expected) => {
    expect(loadProblems(await loadOn(ticking({ every }), "unit", puck, baud, "script"))).toEqual(
      expected.map((text) => expect.stringContaining(text)),
    );
  });

  it("of a model that stops is the reason why", () => {
    const Broken = atomic({ start: (m) => m.holdIn("waiting", 5), internal: (m) => m.holdIn("waiting", -1) });
    const model = coupled(({ add }) => void add("broken", Broken, { on: "unit" }));
    expect(measureWorkloads(partsOf(model))).toContain("broken at 5 ms");
  });
});
