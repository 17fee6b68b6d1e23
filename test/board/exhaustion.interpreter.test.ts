import { expect, it } from "vitest";
import { INTERRUPTED, OUT_OF_MEMORY } from "../../board/firmware/faults.ts";
import { bundle } from "../../host/build/bundle.ts";
import { SUPERVISOR_SETTINGS } from "../support/boards.ts";
import { packageFile } from "../../host/support/package-files.ts";
import { runOnEspruinoArm } from "../support/espruino-arm.ts";

// The emulator has no watchdog and cannot write its flash.
const SURROUNDINGS = `var chipdevs = { port: E.getConsole(), console: null };
  global.E = E; E.enableWatchdog = E.kickWatchdog = function () {};
  var require = function () { return { readJSON: function () {}, write: function () {} }; };`;

// The supervisor takes the console away, so the run ends only when the program says so.
const PROGRAM = `import { port, supervise } from ${JSON.stringify(packageFile("board/firmware/supervisor.ts"))};
  let heating = false;
  supervise({
    makeSafe: () => (heating = false),
    start() {
      heating = true;
      const hoard = [];
      while (hoard.push(new Array(50).fill(0.5)) > 0) port.write("");
    },
    receive() {},
    fault: (thrown) => port.write("\\n" + [thrown, heating] + "\\n-- end --\\n"),
  });`;

it("a fixed heap that really runs out leaves the outputs safe, and is reported", { tags: "espruino-arm" }, async () => {
  const { code } = await bundle({ entry: "main", modules: { ...SUPERVISOR_SETTINGS, main: { code: PROGRAM } } });
  expect(await runOnEspruinoArm(SURROUNDINGS + code, 100_000)).toContain(`${OUT_OF_MEMORY},false`);
});

const OVERFLOWING = `import { supervise } from ${JSON.stringify(packageFile("board/firmware/supervisor.ts"))};
  const seen = [];
  const descend = () => descend() + 1;
  supervise({
    makeSafe: () => seen.push("safe"),
    start() {},
    receive: (text) => (text === "D" ? descend() : Serial1.write("\\n" + [seen, text] + "\\n-- end --\\n")),
    fault: (thrown, isStray) => seen.push(thrown + (isStray ? " (stray)" : "")),
  });
  setTimeout(() => LoopbackB.write("D"), 100);
  setTimeout(() => LoopbackB.write("H"), 3000);`;

it(
  "a stack that overflows in the port's handler leaves the board safe and listening",
  { tags: "espruino-arm" },
  async () => {
    const { code } = await bundle({ entry: "main", modules: { ...SUPERVISOR_SETTINGS, main: { code: OVERFLOWING } } });
    const printed = await runOnEspruinoArm(`${SURROUNDINGS}chipdevs.port = "LoopbackA";${code}`, 100_000);
    expect(printed).toMatch(
      new RegExp(`safe,Error: Too much recursion.* \\(stray\\),safe,${INTERRUPTED} \\(stray\\),H`),
    );
  },
);
