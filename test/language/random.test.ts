import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { hasEspruino, runOnEspruino } from "../support/espruino.ts";
import { build, runInNode } from "./differential.ts";
import { anyNumber, expressions, programs, source } from "./random.ts";

const SEED = Number(process.env.SEED ?? 1);

/** One build and one run for the whole sample, which is what keeps this quick. */
async function expectAgreement(arbitrary: fc.Arbitrary<string>, numRuns: number) {
  const bodies = fc.sample(arbitrary, { seed: SEED, numRuns });
  const { written, built } = await build(bodies);
  const [expected, actual] = [runInNode(written), await runOnEspruino(built)].map((text) => text.split("\n"));
  const results = (lines: string[]) => bodies.map((body, index) => ({ body, result: lines[index] }));
  expect(results(actual).filter(({ result }, index) => result !== expected[index])).toEqual(
    results(expected).filter(({ result }, index) => result !== actual[index]),
  );
}

describe.skipIf(!hasEspruino)("Espruino agrees with Node on random", () => {
  it("expressions", () => expectAgreement(expressions, 300));

  it("loops, switches, jumps, closures and exceptions", () => expectAgreement(programs, 120));

  it("number literals, and their text", () =>
    expectAgreement(
      anyNumber.map(
        (x) => `const x = opaque(${source(x)}); return [x, "" + x, x.toFixed(2), x.toFixed(15), Math.sqrt(x)]`,
      ),
      250,
    ));
});
