import { describe, expect, test } from "vitest";
import { runCaseOnBoard } from "./board.ts";
import { cases } from "./cases.ts";

describe("compiled, on the real interpreter", { tags: "espruino-linux" }, () => {
  test.concurrent.for(cases)("%s gives the agreed results", async ([, testCase]) => {
    expect(await runCaseOnBoard(testCase)).toEqual(testCase.expected);
  });
});
