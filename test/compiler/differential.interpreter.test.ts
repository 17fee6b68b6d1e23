import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { runGenerated, runOnBoard, runOnKernel } from "../support/compiled.ts";
import { runBoardInTime, runKernelInTime } from "../support/real-time.ts";
import { randomModel } from "./random-handlers.ts";
import { build, networks } from "./random-models.ts";

const seed = Number(process.env.SEED ?? 1);

/** Script, or the module for machine code with some of its atoms scripted. */
const FORMS = {
  script: fc.constant(undefined),
  "machine code": fc.uniqueArray(fc.nat(14), { maxLength: 5 }).map((places) => ({ scripted: new Set(places) })),
};

describe.for(Object.entries(FORMS))("generated for %s", ([, forms]) => {
  test("code follows the kernel on random models", () => {
    const property = fc.property(networks, forms, (description, machine) => {
      const { model, scenario } = build(description);
      expect(runGenerated(model, scenario, machine)).toEqual(runOnKernel(model, scenario));
    });
    fc.assert(property, { seed, numRuns: 300 });
  });

  test("so does the whole build, on the real interpreter", { tags: "espruino-linux" }, async () => {
    const property = fc.asyncProperty(networks, forms, async (description, machine) => {
      const { model, scenario } = build(description);
      expect(await runOnBoard(model, scenario, machine)).toEqual(runOnKernel(model, scenario));
    });
    await fc.assert(property, { seed: seed + 1, numRuns: 15, endOnFailure: true });
  });

  test.each([0, 1, 2, 3])(
    "and with random handlers and lasting activities: %i",
    { tags: "espruino-linux" },
    async (index) => {
      const { source, create } = randomModel(seed * 4 + index);
      const [machine] = fc.sample(forms, { seed: seed + index, numRuns: 1 });
      expect(await runBoardInTime(create(), 40, machine), source).toEqual(runKernelInTime(create(), 40));
    },
  );
});
