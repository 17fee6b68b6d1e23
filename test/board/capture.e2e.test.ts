import { atomic, coupled, f64 } from "chipdevs";
import { expect, it } from "vitest";
import { flash, update } from "../../host/boards/flash/index.ts";
import { awaitGreeting } from "../../host/boards/link/greeting.ts";
import { connect, listen } from "../../host/boards/transport/index.ts";
import { startVirtualBoard } from "../../host/boards/virtual/index.ts";
import { buildFirmware } from "../../host/build/firmware.ts";
import { Monitor } from "../../host/run/monitor.ts";
import { freePort, PATIENTLY } from "../support/boards.ts";
import { onEachInterpreter } from "../support/interpreters.ts";

const KEY = "0123456789abcdef".repeat(4);
const VALUE = 1234.56789;
const NODE = "wine-cellar";

const Steady = atomic({
  outputs: { level: f64 },
  state: {},
  start: (m) => m.holdIn("resting", 200),
  output: (m) => m.outputs.level.send(VALUE),
  internal: (m) => m.holdIn("resting", 200),
});
const model = coupled({ outputs: { vintage: f64 } }, ({ add, connect, outputs }) => {
  connect(add("barrel", Steady, { on: NODE }).level, outputs.vintage);
});

/** The text, with whatever in it may be base64 decoded from each offset, and the same again within that. */
function readings(text: string, depth = 2): string {
  const runs = depth > 0 ? (text.match(/[\w+/]{8,}/g) ?? []) : [];
  const decoded = runs.flatMap((run) => [0, 1, 2, 3].map((at) => Buffer.from(run.slice(at), "base64")));
  return [text, ...decoded.map((bytes) => readings(bytes.toString("latin1"), depth - 1))].join("\n");
}

onEachInterpreter((interpreter) => {
  it.concurrent("a capture of a Wi-Fi run and of an update holds no value, name or code", async (context) => {
    const firmware = await buildFirmware(model, NODE, { transport: "wifi" });
    const { code, manifest } = firmware;
    const program = { code, manifest, greeted: (connection) => awaitGreeting(connection, firmware) };
    const board = await startVirtualBoard({ interpreter });
    context.onTestFinished(board.close);
    const [dialled, hosting] = [await freePort(), await freePort()];
    const wifi = { ssid: "home", password: "secret", host: "127.0.0.1", port: dialled, key: KEY };
    await flash({ ...program, address: board.address, wifi, greetingTimeout: 60_000 });

    // From here on, the board reaches the host through a tap.
    const captured = ["", ""];
    const tap = await listen(String(dialled), async (caller) => {
      const host = await connect(`tcp://127.0.0.1:${hosting}`).catch(() => undefined);
      caller.onData((text) => ((captured[0] += text), host?.write(text)));
      host?.onData((text) => ((captured[1] += text), caller.write(text)));
      await Promise.race([host?.closed, caller.closed]);
      await Promise.all([host?.close(), caller.close()]);
    });
    context.onTestFinished(tap.close);
    await update({ ...program, wifi: { ...wifi, port: hosting } });
    const monitor = new Monitor({ nodes: () => [NODE], keyOf: () => KEY });
    context.onTestFinished(() => monitor.stop());
    const values = [];
    monitor.events.subscribe((event) => "value" in event && values.push(event.value));
    await monitor.switchboard.listen(String(hosting));
    await context.expect.poll(() => values, PATIENTLY).toContain(VALUE);

    const packed = Buffer.from(Float64Array.of(VALUE).buffer).toString("latin1");
    const pieces = (text: string) => text.match(/.{12}/gs);
    const secrets = [packed, NODE, "Storage", ...pieces(code), ...pieces(manifest), ...pieces(KEY)];
    const exposedBy = (text: string) => ((all) => secrets.filter((secret) => all.includes(secret)))(readings(text));
    expect(captured[1].length).toBeGreaterThan(code.length);
    expect(exposedBy(captured.join("\n"))).toEqual([]);
    // The search would find a value in a frame, even if a record's base64 were around that.
    expect(exposedBy(btoa(`7,0,0,0,${btoa(`a time..${packed}`)}`))).toEqual([packed]);
  });
});
