import { runInNewContext } from "node:vm";
import { describe, expect, it } from "vitest";
import { bundle } from "../../host/compiler/bundle.ts";
import { packageFile } from "../../host/package-files.ts";
import { hasEspruino, runOnEspruino } from "../support/espruino.ts";

const code = `
  import { startExecutor } from ${JSON.stringify(packageFile("runtime/realtime/executor.ts"))};
  const clock = { now: getTime, setTimer: setTimeout, clearTimer: clearTimeout };
  function advance(time) { print(time); return time < 2000 ? time + 1000 : Infinity; }
  startExecutor({ advance, clock, onFault: print, rate: 1e6, startTime: 0, capacity: 4 });`;
const executor = () => bundle({ entry: "main", modules: { main: { code } } });

describe("a bundle of the executor", () => {
  it.skipIf(!hasEspruino)("runs on Espruino", async () => {
    expect(await runOnEspruino((await executor()).code)).toBe("0\n1000\n2000");
  });

  it("runs in a Node context", async () => {
    const times = [];
    const globals = { getTime: () => Date.now() / 1000, setTimeout, clearTimeout, print: (time) => times.push(time) };
    runInNewContext((await executor()).code, globals);
    await expect.poll(() => times, { timeout: 60_000 }).toEqual([0, 1000, 2000]);
  });
});
