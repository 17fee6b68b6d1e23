import { describe, expect, it } from "vitest";
import { profileNamed } from "../../board/profiles/index.ts";
import { cabledBoard } from "../../host/boards/provider/boards.ts";
import { fittedProgram } from "../../host/boards/provider/programs.ts";
import { startVirtualBoard } from "../../host/boards/virtual/index.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { partition } from "../../runtime/network/partition.ts";
import { evaluateAt } from "../support/boards.ts";
import { ticking } from "./models.ts";

/** Flashes a model that needs more than an ESP32 is assumed to have, to a board that says that it is one. */
async function flashTo(context, total) {
  const board = await startVirtualBoard({ interpreter: "node" });
  context.onTestFinished(board.close);
  await evaluateAt(
    board.address,
    `process.env.BOARD="ESP32",process.env.VERSION="2v30",process.memory=()=>({total:${total}}),0`,
  );
  const parts = partition(flatten(ticking({ history: 1500 })));
  const settings = { profile: profileNamed("esp32"), link: "serial", estimate: async () => "not simulated" };
  await cabledBoard(board.address).install(await fittedProgram(parts, "unit", settings));
}

describe("flash measures the heap, and", () => {
  it("uses all that there is", async (context) => {
    await expect(flashTo(context, 6000)).resolves.toBeUndefined();
  });

  it("refuses a program that needs more", async (context) => {
    await expect(flashTo(context, 2000)).rejects.toThrow("blocks of RAM, and 1900 can be used");
  });
});
