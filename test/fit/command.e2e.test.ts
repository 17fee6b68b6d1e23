import { spawnSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { packageFile } from "../../host/support/package-files.ts";

function chipdevsOn(model: string, command: string, ...options: string[]) {
  return spawnSync(process.execPath, [packageFile("dist/host/cli/main.js"), command, packageFile(model), ...options], {
    encoding: "utf8",
  });
}

const chipdevs = (command: string, ...options: string[]) =>
  chipdevsOn("examples/greenhouse/model.ts", command, ...options);

describe("chipdevs build", () => {
  it("prints the footprint, the load and the wiring", () => {
    const { status, stdout } = chipdevs("build", "--board", "Puck.js");
    expect(status).toBe(0);
    expect(stdout).toMatch(/Program +[\d,]+ bytes/);
    expect(stdout).toMatch(
      /RAM +about [\d,]+ of 2,630 blocks\n +Stack +about [\d,]+ of 12,300 bytes\n +Processor +about \d+%\n +Link .* at 9600 baud/,
    );
    expect(stdout).toMatch(
      /D30 +probe +analog input.*\n +D1 +heater .* output +continue\n +D2 +door .*\n +D28 +\(link\)/,
    );
  });

  it("fails when the link cannot carry the messages", () => {
    const { status, stdout, stderr } = chipdevs("build", "--board", "puckjs", "--baud", "1200");
    expect(status).toBe(1);
    expect(stdout).toContain("which cannot be met");
    expect(stderr).toContain("raise the baud rate");
  });
});

it.each([["build"], ["flash", "--port", "never-opened"]])(
  "chipdevs %s names every pin that will not do",
  (...command) => {
    const { status, stderr } = chipdevs(...command, "--board", "esp32");
    expect(status).toBe(1);
    expect(stderr).toBe(
      `error: "greenhouse" does not fit the ESP32:\n` +
        `  probe: there is no pin "D30" on its connectors; use D32\n` +
        `  heater: D1 carries the link to the host; use D4\n`,
    );
  },
);

it("chipdevs flash refuses a load that cannot be met, before it opens the port", () => {
  const { status, stderr } = chipdevs("flash", "--port", "never-opened", "--board", "puckjs", "--baud", "1200");
  expect(status).toBe(1);
  expect(stderr).toContain("its messages need more than the whole link");
});

it("a driver reads Storage on the board, and its module's exception is blamed on no component", () => {
  const { stdout, stderr } = chipdevsOn("test/fit/stray-model.ts", "run", "--scale", "max", "--until", "6s", "--plain");
  expect(stdout).toMatch(/free +\d{5,}/);
  expect(stdout + stderr).toMatch(/fault on unit: I2C timeout/);
});

it("chipdevs build can be told the heap", () => {
  expect(chipdevs("build", "--board", "puckjs", "--heap", "4000").stdout).toMatch(/of 4,000 blocks/);
  expect(chipdevs("build", "--board", "puckjs", "--heap", "200").stderr).toContain("190 can be used");
});
