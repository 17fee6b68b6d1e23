import { describe, expect, test } from "vitest";
import { hasEspruinoArm } from "../support/espruino-arm.ts";
import { hasEspruino } from "../support/espruino.ts";
import { runCaseOnBoard } from "./board.ts";
import { cases } from "./cases.ts";

describe.skipIf(!hasEspruino)("compiled, on the real interpreter", () => {
  test.concurrent.for(cases)("%s gives the agreed results", async ([, testCase]) => {
    expect(await runCaseOnBoard(testCase)).toEqual(testCase.expected);
  });
});

// Emulating the JIT's code is slow, so the larger cases are left to `npm run conformance -- --jit`.
describe.skipIf(!hasEspruinoArm)("compiled, with the JIT on ARM firmware", () => {
  test.for(cases.slice(0, 4))("%s gives the agreed results", async ([, testCase]) => {
    expect(await runCaseOnBoard(testCase, true)).toEqual(testCase.expected);
  });
});
