import { describe, it } from "vitest";
import { VIRTUAL_PROFILE } from "../../board/profiles/index.ts";
import { cabledBoard } from "../../host/boards/provider/boards.ts";
import { fittedProgram } from "../../host/boards/provider/programs.ts";
import { startVirtualBoard } from "../../host/boards/virtual/index.ts";
import { run } from "../../host/run/run.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { partition } from "../../runtime/network/partition.ts";
import { evaluateAt, flashHeater, leaveFree } from "../support/boards.ts";
import { onEachInterpreter } from "../support/interpreters.ts";
import { counter, placed } from "./models.ts";

const [first, second] = [["unit"], ["unit", "more"]].map((names) =>
  placed(counter({ every: 600_000 }), "board", names),
);

async function install(board, model, options = {}) {
  const settings = { link: "serial", estimate: async () => "not simulated" };
  const program = await fittedProgram(partition(flatten(model)), "board", settings);
  await cabledBoard(board.address, options).install(program);
}

/** The board's setting, after it has been sent any new one. */
async function setting(board, model, sent?) {
  await run(model, { port: [board.address] }, async (host) => {
    const joined = host.time;
    let value;
    host.events.subscribe((event) => {
      if (event.kind === "output" && event.port === "setting" && event.time > joined) value = event.value;
    });
    if (sent !== undefined) host.inject("unit.target", sent);
    await host.wait(() => value !== undefined && value === (sent ?? value), 30);
    sent = value;
  });
  return sent;
}

describe.concurrent("the flasher", () => {
  it("refuses a firmware whose Storage is elsewhere", async (context) => {
    const board = await startVirtualBoard({ interpreter: "node" });
    context.onTestFinished(board.close);
    await evaluateAt(board.address, "process.memory=()=>({flash_code_start:4096}),0");
    await context.expect(install(board, first)).rejects.toThrow("Storage is not where its standard firmware has it");
  });

  onEachInterpreter((interpreter) => {
    it("leaves a setting alone as it compacts Storage, and gives its pages back", async (context) => {
      const { expect } = context;
      const board = await startVirtualBoard({ interpreter });
      context.onTestFinished(board.close);
      await install(board, first);
      await setting(board, first, 25);
      await evaluateAt(board.address, `[${leaveFree(12_000)}].length`);
      await install(board, second);
      await board.powerCycle();
      expect(await setting(board, second)).toBe(25);

      // The loader has to clear the trash before that reaches the pages.
      await evaluateAt(board.address, `[${leaveFree(8192 + 300)}].length`);
      expect(await setting(board, second)).toBe(25);
      expect(await evaluateAt(board.address, 'require("Storage").getFree()')).toBeGreaterThan(12_000);

      await install(board, second, { erase: true });
      expect(await setting(board, second)).toBe(18);

      await setting(board, second, 26);
      await flashHeater(board.address, "plain");
      const pages = VIRTUAL_PROFILE.flash.storageEnd - 8192;
      expect(await evaluateAt(board.address, `E.sum(require("Flash").read(8192,${pages}))`)).toBe(8192 * 255);
    });
  });
});
