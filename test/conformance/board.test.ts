import { describe, expect, test } from "vitest";
import { hasEspruino } from "../support/espruino.ts";
import { runCaseOnBoard } from "./board.ts";
import { cases } from "./cases.ts";

describe.skipIf(!hasEspruino)("compiled, on the real interpreter", () => {
  test.concurrent.for(cases)("%s gives the agreed results", async ([, testCase]) => {
    expect(await runCaseOnBoard(testCase)).toEqual(testCase.expected);
  });
});
