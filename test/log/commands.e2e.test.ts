import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { packageFile } from "../../host/support/package-files.ts";

// Within the package, so that the copies can import it.
mkdirSync(packageFile(".chipdevs"), { recursive: true });
const scratch = mkdtempSync(packageFile(".chipdevs/logger-"));
afterAll(() => rmSync(scratch, { recursive: true }));

/** Runs a command on the example, with some of its text replaced. */
function chipdevs(changes: Record<string, string>, ...command: string[]) {
  const cwd = mkdtempSync(join(scratch, "copy-"));
  cpSync(packageFile("examples/logger"), cwd, { recursive: true });
  const model = join(cwd, "model.ts");
  for (const [from, to] of Object.entries(changes)) writeFileSync(model, readFileSync(model, "utf8").replace(from, to));
  return {
    cwd,
    ...spawnSync(process.execPath, [packageFile("dist/host/cli/main.js"), ...command], { cwd, encoding: "utf8" }),
  };
}

test("the logger keeps a week on a Puck.js with Bluetooth, on its battery", () => {
  const { status, stdout, stderr } = chipdevs({}, "build");
  expect([status, stderr]).toEqual([0, ""]);
  expect(stdout).toMatch(/Log +1,014 messages of 8 bytes in 3 pages; at 144 a day that is 7 days/);
  expect(stdout).toMatch(/Link .*at 6600 baud/);
  expect(stdout).toMatch(/Awake +about 126 times an hour/);
});

test("a log that does not fit is refused", () => {
  const { status, stderr } = chipdevs({ "7 * DAY": "28 * DAY" }, "build", "--script");
  expect(status).toBe(1);
  expect(stderr).toMatch(/of Storage, which has 40960; 36864 of that is for its log/);
});

test.each([["build"], ["flash", "--port", "never-opened"]])(
  "%s refuses a pace that wears the flash out",
  (...command) => {
    const { status, stderr } = chipdevs({ "every: EVERY": "every: 15_000" }, ...command, "--script");
    expect(status).toBe(1);
    expect(stderr).toContain("its log would wear its flash out in 7.2 years");
  },
);

test("run prints what was logged, and keeps it in the folder", () => {
  const options = ["--scale", "max", "--until", "25m", "--json", "--logs", "kept", "--date", "2027-03-01"];
  const { cwd, status, stdout, stderr } = chipdevs({}, "run", ...options);
  const parsed = (text: string) =>
    text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  const printed = parsed(stdout).filter(({ port }) => port);
  expect(status).toBe(0);
  expect(stderr).toContain(`Keeping the log of logger in ${join("kept", "logger.jsonl")}`);
  expect(printed.map(({ utc }) => utc)).toEqual(["00", "10", "20"].map((minute) => `2027-03-01T00:${minute}:00.000Z`));
  expect(parsed(readFileSync(join(cwd, "kept/logger.jsonl"), "utf8"))).toMatchObject(
    printed.map(({ utc, port, value, number }) => ({ utc, port, value, number })),
  );
});
