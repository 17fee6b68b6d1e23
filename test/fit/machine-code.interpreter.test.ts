import { coupled, DS18B20, f64 } from "chipdevs";
import { expect, test, vi } from "vitest";
import { build, Chip, on } from "../../bench/chip/chip.ts";
import { profileNamed } from "../../board/profiles/index.ts";
import greenhouse from "../../examples/greenhouse/model.ts";
import { footprintOf } from "../../host/build/fit/footprint.ts";
import { buildFitting } from "../../host/build/fit/index.ts";
import { listingsOf } from "../../host/build/fit/listing.ts";
import { deepestStack } from "../../host/build/fit/stack.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { partition } from "../../runtime/network/partition.ts";
import { Ticker } from "./models.ts";

vi.setConfig({ testTimeout: 300_000 });

const heard = (component, params, port) =>
  coupled({ outputs: { out: f64 } }, ({ add, connect, outputs }) => {
    connect(add("only", component, { on, ...params })[port], outputs.out);
  });

test.for([
  ["much state", heard(Ticker, { history: 800 }, "out")],
  ["a driver in script", heard(DS18B20, { pin: "D2", every: 1000, simulate: () => 20 }, "celsius")],
] as const)(
  "with %s, the estimates of RAM and stack are at least what the chip uses, and at most half more",
  { tags: "espruino-rp2040" },
  async ([, model]) => {
    const firmware = await build(model);
    const used = await Chip.with(firmware, {}, async (chip) => {
      await chip.connect(model, firmware);
      await chip.clock.pass(1.5);
      return { blocks: await chip.blocks(), stack: chip.deepestStack };
    });
    const ratios = [
      footprintOf(firmware, profileNamed("rp2040")).ramBlocks / used.blocks,
      deepestStack(listingsOf(firmware), firmware.layout.entries).bytes / used.stack,
    ];
    expect(Math.min(...ratios)).toBeGreaterThanOrEqual(1);
    expect(Math.max(...ratios)).toBeLessThan(1.5);
  },
);

test("the greenhouse fits a Puck.js as machine code", async () => {
  const fitting = await buildFitting(partition(flatten(greenhouse)), "greenhouse", profileNamed("puckjs"), "serial");
  expect(fitting.whyScript).toBeUndefined();
  expect(fitting.firmware.machine).toBeDefined();
});
