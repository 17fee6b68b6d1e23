// The Node interpreter's imitation of what Espruino offers to machine code.
import { createContext, runInContext } from "node:vm";
import { describe, expect, test } from "vitest";
import { startBareBoard } from "../../host/boards/virtual/bare-board.ts";
import { Native } from "../../host/boards/virtual/node/native/index.ts";
import { TestClock } from "../support/simulated/clock.ts";
import { APPLY, CALL_OUT, INCREMENT, SPIN, SPOIL_R4 } from "./thumb.ts";

function contextWith(code, signature, options?) {
  const context = createContext({});
  const native = new Native(context, options);
  const address = native.place(code);
  const run = (script) => runInContext(script, context);
  run(`var f = E.nativeCall(${address} | 1, "${signature}"), table = process.env.EXPTR, block = new Uint32Array(10)`);
  return { native, address, run };
}

describe("machine code in Node", () => {
  test("shares an array with script, and has its cycles counted", () => {
    const { native, address, run } = contextWith(INCREMENT, "int(int)");
    expect(run("block[9] = 41; [f(E.getAddressOf(block.subarray(9), true)), block[9]]")).toEqual([42, 42]);
    expect([native.cycles, native.cyclesIn(address + 2, 4), native.entries]).toEqual([8, 3, 1]);
  });

  test("runs from an array", () => {
    const { run } = contextWith(INCREMENT, "int(int)");
    run(
      `new Uint8Array(block.buffer).set("${[...INCREMENT].map((byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join("")}")`,
    );
    expect(run('var at = E.getAddressOf(block, true); E.nativeCall(at | 1, "int(int)")(at + 36)')).toBe(1);
  });

  test.for([
    ["reads past an array", INCREMENT, "E.getAddressOf(block, true) + 40", /read 4 bytes .* outside/],
    ["reads an odd address", INCREMENT, "E.getAddressOf(block, true) + 2", /not aligned/],
    ["writes to flash", INCREMENT, "table", /wrote 4 bytes .* outside/],
    ["never returns", SPIN, "0", /stuck/],
    ["spoils a register of its caller's", SPOIL_R4, "0", /r4/],
  ])("crashes if it %s", ([, code, argument, cause]) => {
    const { run } = contextWith(code, "int(int)", { longestCall: 1000 });
    expect(() => run(`f(${argument})`)).toThrow(cause);
  });

  test("calls script, which may enter it again", () => {
    const { native, run } = contextWith(APPLY, "JsVar(int,JsVar,JsVar)");
    expect(run('f(table, (text) => f(table, (inner) => inner + "c", text + "b"), "a")')).toBe("abc");
    expect([native.locks, native.calls.get("jspeFunctionCall")]).toEqual([0, 2]);
  });

  test("has an exception thrown when it returns", () => {
    const { run } = contextWith(APPLY, "JsVar(int,JsVar,JsVar)");
    expect(() => run('f(table, () => { throw new Error("broken") })')).toThrow("broken");
    expect(run("f(table, Math.abs, -1.5)")).toBe(1.5);
  });

  test("has its locks counted", () => {
    const { native, run } = contextWith(CALL_OUT, "void(int,JsVar)");
    run("f(table, block)");
    expect(native.locks).toBe(1);
    expect(() => run('f(table + 4, "unlocked twice")')).toThrow("not a locked variable");
  });

  test("leaves a virtual board silent after a crash, until its watchdog fires", async (context) => {
    const clock = new TestClock();
    const code = `E.enableWatchdog(5, false); print("boot");
      try { E.nativeCall(chipdevs.machine | 1, "int(int)")(0) } catch (e) {} print("caught")`;
    let printed = "";
    const program = { code, machine: INCREMENT };
    const board = await startBareBoard({ interpreter: "node", clock, program }, (text) => (printed += text));
    context.onTestFinished(board.close);
    await clock.pass(4.9);
    expect(printed).toBe("boot\r\n");
    await clock.pass(0.2);
    expect(printed).toBe("boot\r\nboot\r\n");
  });
});
