import { coupled, f64, PulseCounter, tunable } from "chipdevs";
import { describe, expect, it } from "vitest";
import { profileNamed } from "../../board/profiles/index.ts";
import { buildFitting } from "../../host/build/fit/index.ts";
import { Recorder } from "../../host/observe/recording/recorder.ts";
import { Coordinator } from "../../host/run/coordinator.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { partition } from "../../runtime/network/partition.ts";
import { linesOf, newFile, replay, sealed } from "../recording/support.ts";
import { firmwareOf, Site } from "../support/simulated/site.ts";
import { counter, placed, torture } from "./models.ts";

// Two of a kind share their code, and must not share their values.
const model = placed(counter(), "board", ["unit", "twin"]);

describe.each(["script", "machine"])("persistent values, as %s", (form) => {
  const firmware = { form };
  const last = (site, ...ports) => ports.map((port) => site.values(port).at(-1));

  async function tuned() {
    const site = await Site.running(model, { firmware });
    site.host.inject("unit.target", 25);
    site.host.inject("unit.bell", true);
    site.host.inject("unit.gain", 7);
    site.host.inject("twin.target", 3);
    return site;
  }

  /** Cuts the power with no host there, and has a new one look at the board's first outputs. */
  async function afterCut(site, next = model) {
    await site.clock.await(site.host.stop());
    site.model = next;
    site.firmware = await firmwareOf(next, firmware);
    site.board.boot(site.firmware[0]);
    await site.startHost();
    await site.pass(5, () => site.values("atStart").length > 0);
    return (...ports) => ports.map((port) => site.values(port)[0]);
  }

  it("has a setting stored within 2 s", async () => {
    const site = await tuned();
    await site.pass(2);
    site.board.storage.flash.cutAfter(0);
    const first = await afterCut(site);
    expect(first("setting", "loud", "plain")).toEqual([25, true, 1]);
  });

  it("has state stored at its pace, and back before the start", async () => {
    const site = await Site.running(model, { firmware });
    await site.pass(25);
    const first = await afterCut(site);
    expect(first("count", "odd", "atStart")).toEqual([20, false, 38]);
  });

  it("stores the state as the board is restarted on purpose", async () => {
    const site = await Site.running(model, { firmware });
    await site.pass(5, () => site.values("count").length === 3);
    site.host.linkOf("board").restart();
    await site.pass(5);
    expect(last(site, "atStart")).toEqual([3 + 18]);
  });

  it("keeps values through a new program, by their paths and within their new ranges", async () => {
    const site = await tuned();
    await site.pass(15);
    const narrower = counter({ target: tunable(12, { min: 0, max: 20, persist: true }) });
    expect((await afterCut(site, placed(narrower, "board", ["twin", "new", "unit"])))("setting", "count")).toEqual([
      3, 10,
    ]);
    expect((await afterCut(site, placed(narrower, "board")))("setting", "loud")).toEqual([12, true]);
  });

  it("follows a new default, unless the setting has been changed", async () => {
    const site = await Site.running(model, { firmware });
    await site.pass(15);
    const first = await afterCut(
      site,
      placed(counter({ target: tunable(12, { min: 0, max: 20, persist: true }) }), "board"),
    );
    expect(first("setting", "count")).toEqual([12, 10]);
  });

  it("is sent a setting again if the cut came before it was stored", async () => {
    const site = await tuned();
    await site.pass(0.5);
    site.board.boot();
    await site.pass(8);
    expect(last(site, "setting", "atStart")).toEqual([25, 18]);
  });

  it("is not given its old setting by a host that returns after another has changed it", async () => {
    const site = await tuned();
    await site.pass(6);
    const { flash } = site.board.storage;
    const elsewhere = await tuned();
    elsewhere.host.inject("unit.target", 9);
    await elsewhere.pass(2);
    Object.assign(flash, elsewhere.board.storage.flash);
    site.board.boot();
    await site.pass(8);
    expect(last(site, "setting", "plain")).toEqual([9, 7]);
  });

  it("has what was restored in a recording, which replays exactly", async () => {
    const site = await tuned();
    await site.pass(15);
    await site.clock.await(site.host.stop());
    const host = new Coordinator(flatten(model), { clock: site.clock });
    const file = newFile();
    const recorder = new Recorder(host, { file, model: { file: "model.ts", hash: "" }, restart: true, warn() {} });
    host.expect(site.firmware[0]);
    await site.attach(host);
    await site.clock.await(host.start());
    await site.pass(5);
    await site.clock.await(host.stop());
    await recorder.close();
    expect(replay(file, model)).toMatchObject({ verdict: "matches" });

    const lines = linesOf(file);
    const channel = lines[0].channels.findIndex(({ kind, path }) => kind === "restored" && path === "unit.target");
    const datum = lines.flat().find((record) => record[0] === channel);
    expect(datum).toEqual([channel, 0, 25]);
    datum[2] = 24;
    expect(replay(sealed(lines), model).verdict).toBe("differs");
  });

  it("keeps a pulse total", async () => {
    const meter = coupled({ outputs: { count: f64 } }, ({ add, connect, outputs }) => {
      connect(add("meter", PulseCounter, { on: "board", pin: "D1", persist: 2000 }).count, outputs.count);
    });
    const site = await Site.running(meter, { firmware });
    for (let boot = 0; boot < 2; boot++) {
      for (let edge = 0; edge < 6; edge++) {
        site.board.pins.D1 = edge % 2 === 0;
        await site.pass(0.1);
      }
      await site.pass(4);
      site.board.boot();
      await site.pass(3);
    }
    expect(last(site, "count")).toEqual([6]);
  });
});

describe("a cut at any byte", () => {
  const RECORD = 8 + 4 * 12;
  const RENEWAL = 4 + 4096 + 8 + RECORD;

  /** Cuts the power so many bytes into the last of some stores, and says what is then restored beside what it was storing. */
  async function cutIn(stores, bytes, site) {
    const { board } = site;
    let told;
    function boot() {
      board.storage.flash.powerOn();
      board.boot();
      board.interpreter.globals.poke32 = (_, count) => (told = count);
    }
    boot();
    await site.pass(stores - 0.25);
    const storing = told;
    let isCut = false;
    board.storage.flash.cutAfter(bytes, () => (isCut = true));
    await site.pass(0.5);
    boot();
    await site.pass(0.1);
    return { isCut, lost: storing - told };
  }

  it("of a record leaves the old values or the new", async () => {
    const site = await Site.build(torture);
    for (let bytes = 0; bytes <= RECORD; bytes++) {
      const isCut = bytes < RECORD;
      expect(await cutIn(2, bytes, site), `${bytes}`).toEqual({ isCut, lost: Number(isCut) });
    }
  });

  it("of a page's renewal leaves the old values or the new", async () => {
    const site = await Site.build(torture);
    await cutIn(2, 9, site);
    const isDull = (bytes) => bytes > 50 && bytes < 4090 && bytes % 500 > 0 && !process.env.CUTS;
    for (let bytes = 0; bytes <= RENEWAL; bytes++) {
      if (isDull(bytes)) continue;
      // After a torn record, the next store renews the other page.
      await cutIn(2, 9, site);
      const isCut = bytes < RENEWAL;
      expect(await cutIn(1, bytes, site), `${bytes}`).toEqual({ isCut, lost: Number(isCut) });
    }
  });

  it("finds the last values after the pages have filled in turn", async () => {
    expect(await cutIn(250, 20, await Site.build(torture))).toEqual({ isCut: true, lost: 1 });
  });
});

describe("a build", () => {
  const fit = (board, it) => buildFitting(partition(flatten(it)), "board", profileNamed(board), "serial", "script");

  it("refuses a pace that wears the flash out", async () => {
    await expect(fit("joltjs", placed(counter({ every: 60_000 }), "board"))).rejects.toThrow(
      /would wear its flash out in 2\.5 years, and it has to last 10 years; unit.count is stored every 1m/,
    );
  });

  it("counts the pages in Storage, unless the board has some to spare", async () => {
    const slow = placed(counter({ every: 600_000 }), "board");
    const [within, beside] = [await fit("joltjs", slow), await fit("esp32", slow)];
    expect([within.firmware.reserved, beside.firmware.reserved]).toEqual([8192, 0]);
    expect(within.footprint.storageBytes).toBeGreaterThan(2 * within.footprint.bytes + 8192);
  });
});
