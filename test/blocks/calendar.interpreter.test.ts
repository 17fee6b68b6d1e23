import { activity, alarm, bool, coupled, f64, oneOf, profile, record, schedule } from "chipdevs";
import { describe, expect, it } from "vitest";
import { Recorder } from "../../host/observe/recording/recorder.ts";
import { Coordinator } from "../../host/run/coordinator.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { partition } from "../../runtime/network/partition.ts";
import { newFile, replay } from "../recording/support.ts";
import { runAsMachineCode, runOnBoard, runOnKernel } from "../support/compiled.ts";
import { PROCESSORS } from "../support/machine-code.ts";
import { Site } from "../support/simulated/site.ts";

const [HOUR, DAY] = [3_600_000, 86_400_000];

function modelOf(blocks, options = {}) {
  const outputs = Object.fromEntries(Object.entries(blocks).map(([name, it]) => [name, it.outputs[0].type]));
  return coupled({ outputs }, (b) => {
    for (const name in blocks) b.connect(b.add(name, blocks[name], options).out, b.outputs[name]);
  });
}

describe("over both changes of a year, a board follows the kernel", () => {
  const DATE = Date.parse("2038-03-01T12:00Z");
  /** There is no host here, so the time is read once at the start. */
  const alone = (block) => ({
    ...block,
    createActivities: () => ({ time: activity({ result: f64, perform: () => DATE }) }),
  });
  const mode = oneOf("off", "low", "high");
  const blocks = {
    light: alone(
      schedule(bool, { zone: "Europe/London", at: { "Sun 01:30": true, "Mon 0:00": false }, unknown: false }),
    ),
    mode: alone(
      schedule(mode, { zone: "Africa/Casablanca", at: { "Sun 02:30": "high", "Sun 9:00": "low" }, unknown: "off" }),
    ),
    level: alone(schedule(f64, { zone: "Asia/Kathmandu", at: { "Tue 06:00": 20.5, "Fri 22:00": 16 }, unknown: 5 })),
    feed: alone(alarm({ zone: "Australia/Lord_Howe", at: ["Sun 01:45", "Sun 02:15"] })),
  };
  const model = coupled({ outputs: { light: bool, mode, level: f64, feed: bool, brew: f64 } }, (b) => {
    for (const name in blocks) b.connect(b.add(name, blocks[name]).out, b.outputs[name]);
    const brew = profile(18, [{ hold: 3 * DAY }, { to: 21.5, over: 2.3 * DAY }, { to: 2, over: 0 }]);
    b.connect(b.add("brew", brew, { every: 7 * HOUR }).out, b.outputs.brew);
  });
  const scenario = { until: 250 * DAY };
  const { outputs } = runOnKernel(model, scenario);

  it("as script, on the real interpreter", { tags: "espruino-linux" }, async () => {
    expect(outputs.length).toBeGreaterThan(280);
    expect((await runOnBoard(model, scenario)).outputs).toEqual(outputs);
  });

  for (const { processor, tags } of PROCESSORS.filter(({ processor }) => processor !== "stm32")) {
    it(`as machine code, on the ${processor}`, { tags }, async () => {
      // The emulated chip is slow. These days take in the spring's changes.
      const until = processor === "core" ? scenario.until : 36 * DAY;
      const { trace, scripted } = await runAsMachineCode(model, { until }, processor);
      expect([trace.outputs, scripted]).toEqual([runOnKernel(model, { until }).outputs, []]);
    });
  }

  it("with records for values", async () => {
    const at = { "Mon 06:00": { low: 1, high: 2 }, "Wed 06:00": { low: 3, high: 4 } };
    const band = schedule(record({ low: f64, high: f64 }), { zone: "UTC", at, unknown: { low: 0, high: 0 } });
    const banded = modelOf({ band: alone(band) });
    const { trace } = await runAsMachineCode(banded, { until: 9 * DAY }, "core");
    expect(trace.outputs).toEqual(runOnKernel(banded, { until: 9 * DAY }).outputs);
  });
});

/** London's clocks go from 01:00 to 02:00 ten seconds after this. */
const EVE = Date.parse("2027-03-28T00:59:50Z");
const at = { "00:59:55": 1, "02:00:10": 2, "02:00:30": 3, "02:00:50": 4 };
const steps = () => schedule(f64, { zone: "Europe/London", at, unknown: -1 });

describe("the host tells the time", () => {
  const model = coupled({ outputs: { there: f64, here: f64 } }, ({ add, connect, outputs }) => {
    connect(add("there", steps(), { on: "unit" }).out, outputs.there);
    connect(add("here", steps()).out, outputs.here);
  });
  const timed = (site, port) => site.outputs(port).map(({ time, value }) => [Math.round(time / 100) / 10, value]);

  it("to its own components and to a board, which keeps it alone, and the recording replays exactly", async () => {
    const site = await Site.build(model, { firmware: { startDelay: 5000 } });
    const host = new Coordinator(flatten(model), { clock: site.clock, date: EVE });
    const file = newFile();
    const recorder = new Recorder(host, { file, model: { file: "model.ts", hash: "" }, warn: expect.unreachable });
    host.expect(site.firmware[0]);
    await site.attach(host);
    await site.clock.await(host.start());
    await site.pass(15);
    site.wire.unplug(true);
    await site.pass(10);
    site.wire.unplug(false);
    await site.pass(110);
    await site.clock.await(host.stop());
    await recorder.close();
    const day = [0, 5, 20, 40, 60].map((time, place) => [time, place || 4]);
    expect([timed(site, "here"), timed(site, "there")]).toEqual([day, [[0, -1], ...day]]);
    expect([site.of("gap"), replay(file, model).verdict]).toEqual([[], "matches"]);
  });

  it("to a board that has rebooted, which does not know it until then", async () => {
    const site = await Site.running(model, { firmware: { startDelay: 0 }, host: { date: EVE } });
    await site.pass(7);
    site.wire.unplug(true);
    site.board.boot();
    await site.pass(23);
    site.wire.unplug(false);
    await site.pass(15);
    expect(timed(site, "there").slice(-3)).toEqual([
      [expect.closeTo(7, -0.5), -1],
      [expect.closeTo(31, -0.5), 2],
      [40, 3],
    ]);
  });

  it("to no node that does not ask", () => {
    const { host, boards } = partition(flatten(modelOf({ a: steps(), b: steps() }, { on: "unit" })));
    expect([host.entrances.length, boards.get("unit").entrances.length]).toEqual([0, 1]);
  });
});
