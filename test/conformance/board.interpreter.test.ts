import { describe, expect, test } from "vitest";
import { runAsMachineCode } from "../support/compiled.ts";
import { PROCESSORS } from "../support/machine-code.ts";
import { runCaseOnBoard } from "./board.ts";
import { cases } from "./cases.ts";

describe("compiled, on the real interpreter", { tags: "espruino-linux" }, () => {
  test.concurrent.for(cases)("%s gives the agreed results", async ([, testCase]) => {
    expect(await runCaseOnBoard(testCase)).toEqual(testCase.expected);
  });
});

for (const { processor, tags } of PROCESSORS) {
  async function run(model, scenario) {
    const { trace, scripted } = await runAsMachineCode(model, scenario, processor);
    expect(scripted).toEqual([]);
    return trace;
  }

  // A whole firmware takes minutes over them all, which ALL_CASES=1 asks for.
  const chosen = processor === "core" || process.env.ALL_CASES ? cases : cases.filter((_, index) => index % 16 === 4);

  describe(`as machine code, on the ${processor}`, { tags }, () => {
    test.for(chosen)("%s gives the agreed results", async ([, testCase]) => {
      expect(await runCaseOnBoard(testCase, run)).toEqual(testCase.expected);
    });
  });
}
