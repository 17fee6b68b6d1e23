import fc from "fast-check";
import { expect, test } from "vitest";
import { build, networks } from "../compiler/random-models.ts";
import { runAsMachineCode, runOnKernel } from "../support/compiled.ts";
import { PROCESSORS } from "../support/machine-code.ts";
import { randomCode } from "./random-code.ts";

const seed = Number(process.env.SEED ?? 1);

for (const { processor, tags } of PROCESSORS) {
  const numRuns = processor === "core" ? Number(process.env.RUNS ?? 40) : 3;

  test(`machine code follows the kernel on random models, on the ${processor}`, { tags }, async () => {
    const property = fc.asyncProperty(networks, async (description) => {
      const { model, scenario } = build(description);
      const { trace, scripted } = await runAsMachineCode(model, scenario, processor);
      expect(scripted).toEqual([]);
      expect(trace).toEqual(runOnKernel(model, scenario));
    });
    await fc.assert(property, { seed, numRuns, endOnFailure: true });
  });

  test(`so does a mixture of it and script, on the ${processor}`, { tags }, async () => {
    const property = fc.asyncProperty(
      networks,
      fc.uniqueArray(fc.nat(8), { minLength: 1, maxLength: 4 }),
      async (description, places) => {
        const { model, scenario } = build(description);
        expect((await runAsMachineCode(model, scenario, processor, places)).trace).toEqual(
          runOnKernel(model, scenario),
        );
      },
    );
    await fc.assert(property, { seed, numRuns, endOnFailure: true });
  });
}

test.for(Array.from({ length: Number(process.env.RUNS ?? 12) }, (_, index) => seed * 1000 + index))(
  "random statements mean in machine code what they mean in Node: %i",
  async (number) => {
    const { source, create } = randomCode(number);
    const { outputs } = runOnKernel(create(), { until: 5 });
    const { trace, scripted } = await runAsMachineCode(create(), { until: 5 }, "core");
    expect(outputs).not.toEqual([]);
    expect([trace.outputs, scripted], source).toEqual([outputs, []]);
  },
);
