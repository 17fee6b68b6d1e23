import { expect, test } from "vitest";
import { cases } from "./cases.ts";
import { simulateCase } from "./simulate.ts";

test("all 40 cases are here", () => {
  expect(cases).toHaveLength(40);
});

test.each(cases)("the kernel reproduces %s", (_, testCase) => {
  expect(simulateCase(testCase)).toEqual(testCase.expected);
});
