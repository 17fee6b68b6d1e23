// The greenhouse with no host, beside the program that one would write by hand.
import { deepStrictEqual, ok } from "node:assert";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import type { Model } from "chipdevs";
import { rp2040 } from "../../board/profiles/rp2040.ts";
import { buildFirmware } from "../../host/build/firmware.ts";
import { loadModel } from "../../host/load/load-model.ts";
import { packageFile } from "../../host/support/package-files.ts";
import { minify } from "../board/minify.ts";
import type { Figures } from "../figures.ts";
import { Chip, costOfEach, idleCycles } from "./chip.ts";

const SAMPLES_PER_SECOND = 4;
/** Samples in turn: to fill the average, steady, changing, and changing until the queue has been full for a while. */
const [SETTLING, STEADY, CHANGING, FILLING] = [6, 8, 16, 16];
/** How many of the last temperatures are compared. Both programs still have those queued. */
const COMPARED = 8;

/** The chip has no D30. */
const onChipPins = (text: string): string => text.replaceAll('"D30"', '"D28"');

/** In the converter's steps of 0.08 °C: 19 °C, and then up to 23 °C and down again, which switches the heater. */
function countsAt(sample: number): number {
  const phase = Math.max(sample - SETTLING - STEADY, 0) % 24;
  return 856 + 4 * Math.min(phase, 24 - phase);
}

async function loadGreenhouse(): Promise<Model> {
  const folder = mkdtempSync(join(tmpdir(), "chipdevs-greenhouse-"));
  try {
    cpSync(packageFile("examples/greenhouse"), folder, { recursive: true });
    const file = join(folder, "model.ts");
    writeFileSync(file, onChipPins(readFileSync(file, "utf8")));
    return await loadModel(file);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Feeds it the readings, after which the last one stays. Gives the cost of a sample, and what the heater did. */
async function timeSamples(name: string, chip: Chip): Promise<{ figures: Figures; switchings: number[] }> {
  const { adc, gpio } = chip.processor.mcu;
  const { onADCRead } = adc;
  let samples = 0;
  adc.onADCRead = (channel) => {
    adc.channelValues[channel] = countsAt(Math.min(++samples, SETTLING + STEADY + CHANGING + FILLING));
    onADCRead(channel);
  };
  const switchings: number[] = [];
  gpio[1]!.addListener(() => Number(gpio[1]!.outputValue) !== switchings.length % 2 && switchings.push(samples));
  // The door is shut.
  gpio[2]!.addListener(() => gpio[2]!.setInputValue(false));

  const idle = await idleCycles(false);
  const costOf = async (part: string, count: number): Promise<Figures> =>
    costOfEach(name + part, await chip.cyclesPerSecond(count / SAMPLES_PER_SECOND), idle, SAMPLES_PER_SECOND);
  await chip.clock.pass(10, () => samples === SETTLING);
  await chip.clock.pass(0.5 / SAMPLES_PER_SECOND);
  const figures = { ...(await costOf("Steady", STEADY)), ...(await costOf("Changing", CHANGING)) };
  await chip.clock.pass(FILLING / 2 / SAMPLES_PER_SECOND);
  Object.assign(figures, await costOf("Overflowing", FILLING / 2));
  // The average comes to rest.
  await chip.clock.pass(1);
  return { figures: { ...figures, [`${name}.blocks`]: await chip.blocks() }, switchings };
}

/** Asks the hand-written program for all that it has queued. */
async function queuedTemperatures(chip: Chip): Promise<number[]> {
  const port = chip.board.open("chip");
  let text = "";
  port.onData((more) => (text += more));
  await chip.clock.pass(0.1);
  const request = "N,100000,0";
  port.write(`${crc32(request)},${request}\n`);
  await chip.clock.pass(0.5);
  const records = text.split("\n").map((line) => line.split(","));
  return records
    .filter((fields) => fields[3] === "0")
    .map((fields) => Buffer.from(fields[4]!, "base64").readDoubleLE(8));
}

export async function measureGreenhouse(): Promise<Figures> {
  const model = await loadGreenhouse();
  const firmware = await buildFirmware(model, "greenhouse", { profile: rp2040 });
  const ours = await Chip.with(firmware, {}, async (chip) => {
    const timed = await timeSamples("greenhouse", chip);
    const source = await chip.connect(model, firmware);
    await chip.clock.pass(0.5);
    const temperatures = chip.eventsOf("message").filter(({ port }) => port === "quantizer.out");
    const board = source.structure.components.filter(({ node }) => node === "greenhouse");
    source.watch(board.flatMap(({ path, outputs }) => [path, ...outputs.map((port) => port.path)]));
    await chip.clock.pass(1.5);
    ok(chip.eventsOf("status").length >= board.length);
    const watched = { "greenhouse.blocksWatched": await chip.blocks(), "greenhouse.stack": chip.deepestStack };
    return { ...timed, watched, temperatures: temperatures.map(({ value }) => value) };
  });

  const script = readFileSync(packageFile("bench/board/greenhouse-by-hand.js"), "utf8");
  const { code } = await minify(
    `E.setConsole(null, { force: true }); ${onChipPins(script).replaceAll("Serial3", "USB")}`,
  );
  const theirs = await Chip.with(code, {}, async (chip) => ({
    ...(await timeSamples("byHand", chip)),
    temperatures: await queuedTemperatures(chip),
  }));

  ok(ours.switchings.length > 2 && ours.temperatures.length >= COMPARED);
  deepStrictEqual(ours.switchings.slice(0, theirs.switchings.length), theirs.switchings);
  deepStrictEqual(ours.temperatures.slice(-COMPARED), theirs.temperatures.slice(-COMPARED));
  const bytes = firmware.code.length + (firmware.machine?.length ?? 0);
  return { ...ours.figures, ...ours.watched, "greenhouse.bytes": bytes, ...theirs.figures };
}
