import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { startVirtualBoard } from "../../host/boards/virtual/index.ts";
import { borrowBoard } from "../../host/run/handover.ts";
import { hashModelFile } from "../../host/load/load-model.ts";
import { packageFile, packageVersion } from "../../host/support/package-files.ts";
import { blocksOf, folderOf } from "../docs/manual.ts";
import { startNode } from "../docs/processes.ts";
import { freePort } from "../support/boards.ts";

const CLI = packageFile("dist/host/cli/main.js");
const UTC = String.raw`\d{4}-\d\d-\d\dT[\d:.]{12}Z`;
const [{ body: unit }] = blocksOf("unit");

/** Each board sends its own number, five times a second. */
const modelOf = (numbers, inputs = "{ setpoint: f64 }") => `
  import { atomic, coupled, f64 } from "chipdevs";
  const Beacon = atomic({
    params: { value: 0 },
    outputs: { out: f64 },
    start: (m) => m.holdIn("sending", 200),
    output: (m) => m.outputs.out.send(m.params.value),
    internal: (m) => m.holdIn("sending", 200),
  });
  export default coupled({ inputs: ${inputs}, outputs: { out: f64 } }, ({ add, connect, outputs }) => {
    for (const [on, value] of ${JSON.stringify(Object.entries(numbers))}) connect(add(on, Beacon, { on, value }).out, outputs.out);
  });`;

function project(context, boards) {
  const folder = folderOf("service");
  writeFileSync(join(folder, "chipdevs.json"), JSON.stringify({ model: "model.ts", boards }));
  const start = (...args) => startNode(context, folder, [CLI, ...args], { CHIPDEVS_WIFI_PASSWORD: "secret" });
  const write = (...given) => writeFileSync(join(folder, "model.ts"), modelOf(...given));
  async function succeed(...args) {
    const { status, all } = await start(...args).ended;
    expect(status, all).toBe(0);
    return all;
  }
  return { folder, start, write, succeed, model: join(folder, "model.ts") };
}

async function board(context, options = {}) {
  const started = await startVirtualBoard({ interpreter: "node", ...options });
  context.onTestFinished(started.close);
  return started;
}

describe.concurrent("a service", { tags: "posix" }, () => {
  it("has a unit in the manual that systemd finds no fault with", { tags: "systemd-analyze" }, () => {
    const file = join(folderOf("service"), "greenhouse.service");
    const verify = (text) => {
      writeFileSync(file, text);
      const { status, stderr } = spawnSync("systemd-analyze", ["verify", file], { encoding: "utf8" });
      return { status, complaints: stderr.split("\n").filter((line) => line.includes("greenhouse.service")) };
    };
    expect(verify(unit)).toEqual({ status: 0, complaints: [] });
    expect(verify(unit.replace("KillMode", "KilMode")).complaints).toHaveLength(1);
  });

  it("runs as that unit does: waits for its board, takes updates by cable, and stops", { tags: "socat" }, async (t) => {
    const { folder, write, start, succeed, model } = project(t, {});
    const port = join(folder, "ttyBoard");
    writeFileSync(join(folder, "chipdevs.json"), JSON.stringify({ model: "model.ts", boards: { shed: { port } } }));
    mkdirSync(join(folder, "node_modules/.bin"));
    symlinkSync(CLI, join(folder, "node_modules/.bin/chipdevs"));
    write({ shed: 11 });
    const [program, ...args] = /^ExecStart=(.*)/m.exec(unit.replaceAll("\\\n", ""))[1].split(/ +/);
    const bare = { program, stdio: ["ignore", "pipe", "pipe"], detached: true, env: { PATH: process.env.PATH } };
    const service = startNode(t, folder, args, {}, bare);
    await service.says(/there is no port .*still trying[^]*Starting without shed/);
    expect(await start("run", "--service").ended).toMatchObject({ status: 1, all: expect.stringContaining("already") });

    symlinkSync((await board(t, { link: "pty" })).address, port);
    expect(await succeed("flash")).toContain("The service runs with the new program");
    await service.says(new RegExp(`^${UTC} +\\S+ {2}out {2}11$`, "m"));

    // A flash that gives up leaves the service with the model that it had.
    write({ shed: 22 });
    const request = { node: "shed", port, hash: await hashModelFile(model), version: packageVersion() };
    const loan = await borrowBoard(model, request);
    await expect(borrowBoard(model, request)).rejects.toThrow("another flash is under way");
    await loan.end(false);
    await service.says(/shed is down[^]*Taking "shed" back[^]*shed is up[^]*out {2}11/);
    await expect(borrowBoard(model, { ...request, version: "0.0.1" })).rejects.toThrow("restart it first");
    expect(await borrowBoard(model, { ...request, port: join(folder, "ttyOther") })).toBeUndefined();

    await succeed("flash");
    await service.says(/the run starts again[^]*(out {2}22[^]*){3}/);
    service.child.kill("SIGTERM");
    const { status, stdout } = await service.ended;
    expect([status, existsSync(join(folder, ".chipdevs/services/model.ts"))]).toEqual([0, false]);
    const times = stdout.trimEnd().split("\n");
    expect(times.filter((line) => !(Math.abs(Date.parse(line.split(" ")[0]) - Date.now()) < 600_000))).toEqual([]);
    const last = readdirSync(join(folder, "recordings")).sort().at(-1);
    expect(await succeed("replay", join("recordings", last))).toMatch(/shed: \d+ inputs replayed and [1-9]/);
  });

  it("takes an update over Wi-Fi, and keeps its other board's link meanwhile", async (t) => {
    const dial = `127.0.0.1:${await freePort()}`;
    const { write, start, succeed } = project(t, {});
    write({ shed: 11, barn: 5 });
    for (const node of ["shed", "barn"]) {
      const { address } = await board(t, { network: { ssid: "Farm", password: "secret" } });
      await succeed("flash", "--node", node, "--port", address, "--wifi", "Farm", "--dial", dial);
    }
    const service = start("run", "--service", "--listen", dial, "--json");
    await service.says(new RegExp(`^\\{"utc":"${UTC}","time":[\\d.]+,"port":"out","value":11\\}`, "m"));
    await service.says(/"value":5/);
    write({ shed: 22, barn: 5 });
    const flashed = await succeed("flash", "--node", "shed", "--update", "--dial", dial);
    expect(flashed).toContain("The service runs with the new program");
    const { all } = await service.says(/starts again[^]*"value":22/);
    const lent = all.slice(all.indexOf("Lending"), all.indexOf("starts again"));
    expect([lent.includes('"value":5'), lent.includes('"node":"barn","state":"down"')]).toEqual([true, false]);
    await service.says(/starts again[^]*"node":"barn","state":"up"/);
  });

  it("starts again after it was killed, and refuses an update that it could not run with", async (t) => {
    const { address } = await board(t);
    const { write, start, succeed } = project(t, { shed: { port: address } });
    write({ shed: 11 });
    await succeed("flash");
    for (const [options, problem] of [
      [["--record", "one.rec"], "it records in a single file"],
      [["--input", "setpoint=4"], 'its command line names "setpoint", which the model no longer has'],
    ]) {
      write({ shed: 11 });
      const service = start("run", "--hardware", "--service", ...options);
      await service.says(/out {2}11/);
      write({ shed: 22 }, "{}");
      const refused = expect.stringContaining(`nothing was flashed, as the service cannot take the update: ${problem}`);
      expect(await start("flash").ended).toMatchObject({ status: 1, all: refused });
      expect((await service.says(/was refused[^]*out {2}11/)).all).not.toContain("is down");
      service.child.kill("SIGKILL");
      await service.ended;
    }
  });
});
