import fc from "fast-check";
import { expect, test } from "vitest";
import { runGenerated, runOnBoard, runOnKernel } from "../support/compiled.ts";
import { hasEspruino } from "../support/espruino.ts";
import { build, networks } from "./random-models.ts";

const seed = Number(process.env.SEED ?? 1);

test("generated code follows the kernel on random models", () => {
  const property = fc.property(networks, (description) => {
    const { model, scenario } = build(description);
    expect(runGenerated(model, scenario)).toEqual(runOnKernel(model, scenario));
  });
  fc.assert(property, { seed, numRuns: 300 });
});

test.skipIf(!hasEspruino)("so does the whole build, on the real interpreter", async () => {
  const property = fc.asyncProperty(networks, async (description) => {
    const { model, scenario } = build(description);
    expect(await runOnBoard(model, scenario)).toEqual(runOnKernel(model, scenario));
  });
  await fc.assert(property, { seed: seed + 1, numRuns: 15, endOnFailure: true });
});
