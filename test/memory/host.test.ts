import { mkdirSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { Recorder } from "../../host/observe/recording/recorder.ts";
import { Coordinator } from "../../host/run/coordinator.ts";
import { keepInFile } from "../../host/run/memory-file.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { newFile, replay, saved } from "../recording/support.ts";
import { TestClock } from "../support/simulated/clock.ts";
import { counter, placed } from "./models.ts";

const model = placed(counter(), "host");

async function start(file, prepare?) {
  const clock = new TestClock();
  const host = new Coordinator(flatten(model), { clock });
  const [last, warnings] = [{}, []];
  const stopKeeping = keepInFile(host, file, (text) => warnings.push(text));
  host.events.subscribe((event) => event.kind === "output" && (last[event.port] = event.value));
  const prepared = prepare?.(host);
  await clock.await(host.start());
  await clock.pass(0.6);
  const stop = () => clock.await(host.stop()).then(stopKeeping);
  return { clock, host, last, warnings, stop, prepared };
}

describe("the host's persistent values", () => {
  it("outlast a host that is killed: a setting after 2 s, and state as of its pace", async () => {
    const file = newFile("json");
    const { clock, host } = await start(file);
    host.inject("unit.target", 25);
    host.inject("unit.gain", 7);
    await clock.pass(2);
    expect((await start(saved(readFileSync(file)))).last).toMatchObject({ setting: 25, plain: 1 });
    await clock.pass(22);
    expect((await start(file)).last).toMatchObject({ count: 20, atStart: 45 });
  });

  it("are stored as a run stops, and a recording of the next replays exactly", async () => {
    const [file, recording] = [newFile("json"), newFile()];
    const { clock, stop } = await start(file);
    await clock.pass(2);
    await stop();
    const options = { file: recording, model: { file: "model.ts", hash: "" }, warn() {} };
    const next = await start(file, (host) => new Recorder(host, options));
    expect(next.last).toMatchObject({ count: 3, odd: true });
    await next.stop();
    await next.prepared.close();
    expect(replay(recording, model).verdict).toBe("matches");
  });

  it.each(["", "{}", "null"])("are not silently lost with a file that holds %j", async (text) => {
    await expect(start(saved(text))).rejects.toThrow("it is not a file of persistent values");
  });

  it.each(["3", null, true])("are not silently lost with a number that has been edited to %j", async (value) => {
    const text = JSON.stringify({ format: "chipdevs memory 1", values: { "unit.state(count): number": value } });
    await expect(start(saved(text))).rejects.toThrow(`"unit.state(count): number" cannot be ${JSON.stringify(value)}`);
  });

  it("say once that they cannot be stored, and the run goes on", async () => {
    const file = newFile("json");
    mkdirSync(`${file}.draft`);
    const { clock, warnings, last } = await start(file);
    await clock.pass(25);
    expect(warnings).toEqual([expect.stringContaining("cannot be stored")]);
    expect(last.count).toBe(25);
  });
});
