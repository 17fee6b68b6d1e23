// Machine code on its way through the flasher and the slot, on the chip and on its stand-in.
import { crc32 } from "node:zlib";
import { describe, expect, test, vi } from "vitest";
import { flash } from "../../host/boards/flash/index.ts";
import { hear } from "../../host/boards/transport/probe.ts";
import { startVirtualBoard } from "../../host/boards/virtual/index.ts";
import { tokenise } from "../../host/build/language/output/tokens.ts";
import { APPLY } from "../board/thumb.ts";

vi.setConfig({ testTimeout: 300_000 });

/** With every byte that a console takes for a command. */
const machine = Uint8Array.from([...APPLY, ...Array.from({ length: 3000 }, (_, index) => index % 256)]);
const code =
  'var f=E.nativeCall(chipdevs.machine|1,"JsVar(int,JsVar,JsVar)");' +
  'setInterval(function(){try{f(process.env.EXPTR,function(x){throw new Error("twice "+2*x)},21)}' +
  'catch(e){print(e.message,chipdevs.machine%4,chipdevs.manifest(),e.stack,"end")}},200)';

describe.for([
  { interpreter: "node", tags: [] },
  { interpreter: "rp2040", tags: ["espruino-rp2040"] },
])("machine code on $interpreter", ({ interpreter, tags }) => {
  test("is flashed by cable, and runs from its slot", { tags }, async (context) => {
    const board = await startVirtualBoard({ interpreter });
    context.onTestFinished(board.close);
    let heard = "";
    const greeted = async (connection) => void (heard = await hear(connection, /twice[^]*end/, 60_000));
    await flash({ address: board.address, code, machine, manifest: "manifest", greeted, greetingTimeout: 60_000 });
    expect(heard).toContain("twice 42 0 manifest");
    // Columns count from the start of the script, where Espruino takes a token for one.
    const reported = Number(/:2:(\d+)/.exec(heard)[1]);
    const column = interpreter === "node" ? reported : tokenise(code).places[reported - 1];
    expect(column).toBeGreaterThan(code.indexOf("new Error"));
    expect(column).toBeLessThanOrEqual(code.indexOf("},21"));
  });
});

test("the Linux interpreter takes a program with every byte in it", { tags: "espruino-linux" }, async (context) => {
  const board = await startVirtualBoard({ interpreter: "espruino" });
  context.onTestFinished(board.close);
  const manifest = btoa(String.fromCharCode(...machine.subarray(0, 1500)));
  let heard = "";
  const greeted = async (connection) => void (heard = await hear(connection, /sum \d+ end/, 60_000));
  const printing = 'setInterval(function(){print("sum",E.CRC32(chipdevs.manifest()),"end")},200)';
  await flash({ address: board.address, code: printing, manifest, greeted, greetingTimeout: 60_000 });
  expect(heard).toContain(`sum ${crc32(manifest)} end`);
});
