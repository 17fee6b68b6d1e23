import { join } from "node:path";
import { it } from "vitest";
import { buildFirmware } from "../../host/build/firmware.ts";
import { Coordinator } from "../../host/run/coordinator.ts";
import { devicesOf } from "../../host/run/devices.ts";
import { endpointAt } from "../../host/boards/link/switchboard.ts";
import { flash } from "../../host/boards/flash/index.ts";
import { awaitGreeting } from "../../host/boards/link/greeting.ts";
import { loadModel } from "../../host/load/load-model.ts";
import { formatTcp, parseTcp } from "../../host/support/text/addresses.ts";
import { startVirtualBoard } from "../../host/boards/virtual/index.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { freePort, PATIENTLY } from "../support/boards.ts";
import { onEachInterpreter } from "../support/interpreters.ts";
import { skipWithout } from "../support/needs.ts";

const WIFI = { ssid: "shed", password: "secret" };
const KEY = "0123456789abcdef".repeat(4);

async function board(context, options) {
  const started = await startVirtualBoard(options);
  context.onTestFinished(started.close);
  return started;
}

function coordinate(context, model, options) {
  const run = new Coordinator(flatten(model), options);
  const events = [];
  run.events.subscribe((event) => events.push(event));
  context.onTestFinished(() => run.stop());
  const sees = (wanted) =>
    context.expect.poll(() => events, PATIENTLY).toContainEqual(context.expect.objectContaining(wanted));
  return { run, events, sees };
}

onEachInterpreter((interpreter) => {
  const test = it.concurrent;

  test.for(["pty", "tcp", "wifi"])(
    "the greenhouse over %s follows its sensor and its setpoint, also after a restart",
    async (link, context) => {
      if (link === "pty") skipWithout(context, "socat");
      const model = await loadModel("examples/greenhouse/model.ts");
      const firmware = await buildFirmware(model, "greenhouse", { transport: link === "wifi" ? "wifi" : "serial" });
      const devices = devicesOf(firmware.network);
      const virtual = await board(context, {
        interpreter,
        devices,
        link: link === "pty" ? "pty" : "tcp",
        network: WIFI,
      });
      const network = link === "wifi" ? { ...WIFI, ...parseTcp(String(await freePort())), key: KEY } : undefined;
      let heating;
      virtual.onEffect((_, level) => (heating = level));
      const heaterIs = (level) => context.expect.poll(() => heating, PATIENTLY).toBe(level);
      virtual.set("door.sensed", false);
      virtual.set("probe.sensed", 15);

      const { code, manifest } = firmware;
      const greeted = (connection) => awaitGreeting(connection, firmware);
      await flash({ address: virtual.address, code, manifest, wifi: network, greeted, greetingTimeout: 60_000 });
      await heaterIs(true);
      virtual.set("probe.sensed", 30);
      await heaterIs(false);

      const { run, sees } = coordinate(context, model, { keyOf: () => KEY });
      run.expect(firmware);
      if (network) await run.switchboard.listen(formatTcp(network.host, network.port));
      else await run.switchboard.dial(endpointAt(virtual.address));
      await run.start(60);
      // The operator sets 24 at 3 s.
      await sees({ kind: "message", port: "operator.setpoint" });
      run.inject("setpoint", 35);
      await heaterIs(true);

      await virtual.powerCycle();
      await sees({ kind: "link", state: "rebooted" });
      await heaterIs(true);
      virtual.set("door.sensed", true);
      await sees({ kind: "output", port: "door", value: true });
      await heaterIs(false);
    },
  );

  test("a fault that happened with no host there is reported with its path and line", async (context) => {
    const model = await loadModel("test/link/faulty-model.ts");
    const firmware = await buildFirmware(model, "board");
    const virtual = await board(context, {
      interpreter,
      program: { code: firmware.code, manifest: firmware.manifest },
    });
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const { run, events, sees } = coordinate(context, model);
    await run.switchboard.dial(endpointAt(virtual.address));
    await run.start();
    await sees({ kind: "fault", node: "board", path: "inverter", message: "nothing to divide by" });
    context
      .expect(events.find(({ kind }) => kind === "fault").location)
      .toContain(`${join("test", "link", "faulty-model.ts")}:5:`);
    await sees({ kind: "output", value: -1 });
  });

  test("a board with no program is named as that", async (context) => {
    const virtual = await board(context, { interpreter });
    const { run } = coordinate(context, await loadModel("test/link/faulty-model.ts"));
    context.expect(await run.switchboard.dial(endpointAt(virtual.address))).toMatchObject({ reason: "no program" });
  });
});
