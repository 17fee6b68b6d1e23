import { readFileSync } from "node:fs";
import * as chipdevs from "chipdevs";
import { atomic, coupled, espruinoModule, f64, sensor } from "chipdevs";
import { describe, expect, it } from "vitest";
import { profileNamed } from "../../board/profiles/index.ts";
import greenhouse from "../../examples/greenhouse/model.ts";
import tank from "../../examples/tank/model.ts";
import { buildFitting } from "../../host/build/fit/index.ts";
import { packageFile } from "../../host/support/package-files.ts";
import { POLL, READ, REWIND, TRACE } from "../../runtime/protocol/link.ts";
import { MARK, RECORDED, SELECT, SELECTION } from "../../runtime/protocol/trace.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { partition } from "../../runtime/network/partition.ts";
import { runOnEspruinoArm } from "../support/espruino-arm.ts";

function build(model, board: string, form?) {
  const parts = partition(flatten(model));
  return buildFitting(parts, [...parts.boards.keys()][0], profileNamed(board), "serial", form);
}

/** A component whose every step calls `work`, and whose state is nested. */
function calling(work: (value: number) => number) {
  const Worker = atomic({
    outputs: { out: f64 },
    state: { value: 1, nested: { lists: [[[0.5]], [[1.5]]] } },
    start: (m) => m.holdIn("waiting", 500),
    output: (m) => m.outputs.out.send(m.state.value),
    internal(m) {
      m.state.value = work(m.state.value) + m.state.nested.lists.length;
      m.holdIn("waiting", 500);
    },
  });
  return coupled({ outputs: { out: f64 } }, ({ add, connect, outputs }) => {
    connect(add("worker", Worker, { on: "unit" }).out, outputs.out);
  });
}

const pair = [1, 2];
const inCallbacks = (value: number) =>
  pair.reduce(
    (a) =>
      a + pair.map((b) => pair.filter((c) => pair.some((d) => pair.every((e) => e * d > c * b - value))).length)[0]!,
    0,
  );

class Stage {
  constructor(readonly next?: { level: number }) {}
  get level(): number {
    for (const item of pair) if (item > 1) return 1 + 2 * (item + 3 * Math.abs(item - Math.sqrt(item)));
    return 0;
  }
}
const inAccessor = (value: number) => pair.map(() => new Stage().level + value / 2)[0]!;

/** Runs a program from flash, one call deeper than the loader does, with a host that then watches everything. */
async function measure(code: string) {
  const printed = await runOnEspruinoArm(
    `${readFileSync(packageFile("test/fit/stack-rig.js"), "utf8")}
    function program() { ${code} }
    global.chipdevs && eval("program()");
    rig.play(1500, [
      () => rig.tell("H"),
      () => (rig.tell("${REWIND}"), rig.tell("${POLL}", "1,1")),
      () => rig.tell("${READ}", "2,${TRACE},0,0,${SELECT},0,${String(RECORDED).repeat(SELECTION)}"),
      () => rig.tell("${READ}", "3,${TRACE},0,60,${MARK},0"),
      () => rig.report(),
    ])`,
    60_000,
  );
  return JSON.parse(printed.split("\n").at(-1)!);
}

describe("the estimate of the stack is at least what is used, and at most half more,", { tags: "espruino-arm" }, () => {
  it.each([
    ["for the greenhouse", greenhouse],
    ["for the tank", tank],
    ["for callbacks within callbacks", calling(inCallbacks)],
    ["for a class's accessor", calling(inAccessor)],
  ])("%s", async (_, model) => {
    const { firmware, stackBytes } = await build(model, "virtual");
    const { bytes, heard } = await measure(firmware.code);
    expect(heard).toMatch(/,T,3,@\d+;/);
    expect(stackBytes / bytes).toBeGreaterThanOrEqual(1);
    expect(stackBytes / bytes).toBeLessThan(1.5);
  });
});

describe("on an MDBT42Q", () => {
  it("a handler that nests too deep is refused with its line, and fits a larger board", async () => {
    await expect(build(calling(inCallbacks), "mdbt42q", "script")).rejects.toThrow(
      /it needs about \d+ bytes of stack, at test\/fit\/stack.interpreter.test.ts:\d+, and there are 7670/,
    );
    await expect(build(calling(inCallbacks), "pico")).resolves.toHaveProperty("firmware");
  });

  it("so is a driver whose module does", async () => {
    const load = espruinoModule<{ read(): number }>({
      deep: `exports.read=function(){return ${"[1].map(function(){return ".repeat(7)}1${"})[0]".repeat(7)}}`,
    });
    const Deep = sensor({
      params: {},
      ports: ["value"],
      typical: 1,
      instant: true,
      driver: () => ({ perform: () => load().read() }),
    });
    const model = coupled(({ add }) => void add("deep", Deep, { on: "unit" }));
    await expect(build(model, "mdbt42q")).rejects.toThrow('bytes of stack, at the module "deep"');
  });
});

it.each([
  ["SHT3x", { scl: "D11", sda: "D12" }],
  ["DS18B20", { pin: "D11" }],
  ["DHT22", { pin: "D11" }],
  ["HCSR04", { trigger: "D11", echo: "D12" }],
])("the driver of the %s fits the smallest stack, as script and beside machine code", async (name, pins) => {
  const model = coupled({ outputs: { failure: chipdevs.failure } }, ({ add, connect, outputs }) => {
    connect(add("device", chipdevs[name], { on: "unit", ...pins }).failure, outputs.failure);
  });
  expect((await build(model, "virtual")).stackBytes).toBeLessThanOrEqual(profileNamed("mdbt42q").stackBytes);
  expect((await build(model, "mdbt42q")).firmware.machine).toBeDefined();
});
