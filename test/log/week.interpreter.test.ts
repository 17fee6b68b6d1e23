import { expect, test } from "vitest";
import { profileNamed } from "../../board/profiles/index.ts";
import logger from "../../examples/logger/model.ts";
import { seededRandom } from "../support/simulated/clock.ts";
import { Cellar } from "./cellar.ts";

const DAY = 86_400;
const CUTS = 12;

/** The divider's level at which reading number `index` is so many hundredths of a degree. */
function levelOf(index) {
  const ratio = Math.exp(3950 * (1 / (273.15 + index / 100) - 1 / 298.15));
  return ratio / (1 + ratio);
}

test.each([
  ["script", 1],
  ["machine", 2],
])(
  "after a week alone with power cuts, every reading of the logger arrives once, with its time, from %s",
  async (form, seed) => {
    const random = seededRandom(seed);
    const firmware = { profile: profileNamed("puckjs"), battery: true, form };
    const cellar = await Cellar.build(logger, levelOf, { firmware, wire: { baud: 9600 } });
    const { site, readings } = cellar;
    await cellar.visit(5);

    const end = site.clock.now() + 7 * DAY;
    const boots = [];
    const torn = new Set();
    let dark = 0;
    for (let cut = 0; cut < CUTS; cut++) {
      await site.pass(((0.5 + random() / 2) * 7 * DAY) / (CUTS + 1));
      const seconds = 1 + Math.floor(random() * 300);
      // Every other cut comes within a cell, and the rest up to ten minutes after one.
      await cellar.cutPower(seconds, cut % 2 ? 1 + Math.floor(random() * 7) : undefined);
      if (cut % 2) torn.add(readings.length - 1);
      boots.push(readings.length);
      dark += seconds + 600;
    }
    await site.pass(end - site.clock.now());
    // The first host to come back crashes part of the way through.
    await cellar.visit(3);
    const sofar = cellar.entries.length;
    await cellar.visit(60);

    const { entries } = cellar;
    const whole = [...readings.keys()].filter((index) => !torn.has(index));
    expect(whole.length).toBeGreaterThan(990);
    expect(sofar).toBeGreaterThan(10);
    expect(sofar).toBeLessThan(whole.length);
    expect(entries.map(({ value }) => value)).toEqual(whole);
    expect(cellar.of("output").map(({ value }) => value)).toEqual(whole);
    expect(cellar.of("gap").map(({ cause, count }) => [cause, count])).toEqual([...torn].map(() => ["torn", 1]));

    for (const { value, utc, earliest, latest } of entries) {
      const truth = readings[value];
      const isEstimate = value >= boots[0] && value < boots.at(-1);
      expect(latest !== undefined).toBe(isEstimate);
      // A visit of seconds sets the rate of the board's clock only to within 100 in a million.
      if (!isEstimate) expect(Math.abs(Date.parse(utc) - truth)).toBeLessThan(5000);
      else {
        expect(Date.parse(earliest)).toBeLessThanOrEqual(truth);
        expect(Date.parse(latest)).toBeGreaterThanOrEqual(truth);
        expect(Date.parse(latest) - Date.parse(earliest)).toBeLessThan(dark * 1000);
      }
    }
    const dates = entries.map(({ utc }) => utc);
    expect(dates).toEqual(dates.toSorted());
  },
);
