// What a service keeps as it runs: its lines, its rotating recording and its link, through damage, outages and reboots.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { Session } from "node:inspector/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { writeHeapSnapshot } from "node:v8";
import { coupled, f64 } from "chipdevs";
import { PlainConsole } from "../../host/observe/console/plain.ts";
import { Recorder } from "../../host/observe/recording/recorder.ts";
import { keepRotating, newFileIn } from "../../host/observe/recording/rotation.ts";
import { Coordinator } from "../../host/run/coordinator.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { Counter, Relay } from "../link/models.ts";
import { seededRandom } from "../support/simulated/clock.ts";
import { Site } from "../support/simulated/site.ts";

const ROUNDS = 9;
const SILENT = { toHost: true, toBoard: true };

const model = coupled({ outputs: { up: f64, back: f64 } }, ({ add, connect, outputs }) => {
  const relay = add("relay", Relay, { on: "board" });
  connect(add("up", Counter, { on: "board", every: 50, last: Infinity }).out, outputs.up);
  connect(add("down", Counter, { every: 100, last: Infinity }).out, relay.in);
  connect(relay.out, outputs.back);
});

/** V8 goes on making and dropping these for hours, by more than a slow leak would add. */
const OF_THE_ENGINE = ["code", "hidden", "object shape", "native", "synthetic"];

async function dataBytes(folder) {
  // A snapshot alone leaves V8's caches, which hold megabytes for a while after a reboot.
  const inspector = new Session();
  inspector.connect();
  await inspector.post("HeapProfiler.collectGarbage");
  await setImmediate();
  inspector.disconnect();
  const { snapshot, nodes } = JSON.parse(readFileSync(writeHeapSnapshot(join(folder, "heap.json")), "utf8"));
  const { node_fields: fields, node_types: kinds } = snapshot.meta;
  const [type, size] = ["type", "self_size"].map((field) => fields.indexOf(field));
  let bytes = 0;
  for (let node = 0; node < nodes.length; node += fields.length) {
    if (!OF_THE_ENGINE.includes(kinds[type][nodes[node + type]])) bytes += nodes[node + size];
  }
  return bytes;
}

/** What grows on one connection is freed with it, so it would not show among outages. */
export async function soakHeap(seed, messages) {
  return { steady: await measure(seed, messages, false), troubled: await measure(seed, messages, true) };
}

/** Gives the heap after each of some equal rounds. The first third of them only warm up. */
async function measure(seed, messages, isTroubled) {
  const random = seededRandom(seed);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const folder = mkdtempSync(join(tmpdir(), "chipdevs-soak-"));
  const site = await Site.build(model, {
    firmware: { window: 256 },
    wire: { seed, baud: 460_800, jitter: 0.002, faultRate: 0.01 },
  });
  const { wire, clock } = site;
  const host = new Coordinator(flatten(model), { clock });
  const sink = new PassThrough().resume();
  const lines = new PlainConsole(host, { stdout: sink, stderr: sink }, { utc: true });
  const warn = (text) => lines.note(text);
  const file = newFileIn(folder, host.calendar.utcAt());
  const recorder = new Recorder(host, { file, model: { file: "model.ts", hash: "" }, copy: model, warn });
  let sent = 0;
  host.events.subscribe(({ kind }) => (sent += Number(kind === "message")));
  host.expect(site.firmware[0]);
  await clock.await(host.switchboard.dial(wire));
  await clock.await(host.start());
  const limit = (bytes) => ({ bytes, milliseconds: Infinity });
  void keepRotating(host, recorder, { folder, each: limit(100_000), keep: limit(500_000) }, warn);

  const rounds = [];
  while (rounds.length < ROUNDS) {
    await site.pass(random() * 30);
    if (isTroubled) pick([() => host.linkOf("board").restart(), () => wire.unplug(true), () => (wire.cut = SILENT)])();
    await site.pass(random() ** 3 * 8);
    if (isTroubled) wire.unplug(false);
    await setImmediate();
    if (sent < ((rounds.length + 1) * messages) / ROUNDS) continue;
    await site.pass(5);
    rounds.push({ sent, heap: await dataBytes(folder) });
  }
  await clock.await(host.stop());
  await recorder.close();
  rmSync(folder, { recursive: true });
  // What is on its way adds to a single measure, and a leak also raises the least of several.
  const least = (third) =>
    Math.min(...rounds.slice((third * ROUNDS) / 3, ((third + 1) * ROUNDS) / 3).map(({ heap }) => heap));
  return {
    sent,
    simulatedSeconds: Math.round(host.time / 1000),
    heapKilobytes: rounds.map(({ heap }) => Math.round(heap / 1000)).join(" "),
    bytesPerMessage: Number(((least(2) - least(1)) / (sent / 3)).toFixed(2)),
  };
}
