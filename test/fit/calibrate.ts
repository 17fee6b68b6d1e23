// Fits the costs in host/run/rehearsal/costs.ts to the emulated RP2040, and prints them with the error that is left:
// node scripts/run.js test/fit/calibrate.ts [FILE]. The file keeps what the chip took, for the next fit.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { rp2040 } from "../../board/profiles/rp2040.ts";
import { startSimulatedBoard } from "../../host/boards/virtual/simulated-board.ts";
import { startMeteredBoard } from "../../host/run/rehearsal/board.ts";
import { CYCLES, withIdleWakes } from "../../host/run/rehearsal/costs.ts";
import { TestClock } from "../support/simulated/clock.ts";
import { cyclesOnChip, PERIODS, rehearsed } from "./chip-load.ts";
import { FITTED, UNSEEN } from "./load-models.ts";
import { SNIPPETS } from "./snippets.ts";

const [file] = process.argv.slice(2);
const known = file && existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};

async function remembered(name, measure) {
  known[name] ??= await measure();
  if (file) writeFileSync(file, JSON.stringify(known, undefined, 1));
  return known[name];
}

async function snippetOnChip(code) {
  const clock = new TestClock();
  const board = await startSimulatedBoard(clock, { interpreter: "rp2040", program: code });
  board.open("chip");
  await clock.pass(0.55);
  const before = board.cycles();
  await clock.pass(0.4);
  const cycles = (board.cycles() - before) / 0.4;
  await board.close();
  return cycles;
}

async function snippetWork(code) {
  const clock = new TestClock();
  const { meter } = startMeteredBoard({ code }, clock);
  await clock.pass(0.15);
  meter.clear();
  await clock.pass(1);
  return withIdleWakes(meter.rates(1).work, meter.timerCount, rp2040);
}

const rows = [];
for (const [name, code] of SNIPPETS) {
  rows.push({
    name,
    weight: 2,
    cycles: await remembered(name, () => snippetOnChip(code)),
    work: await snippetWork(code),
  });
}
for (const form of (process.env.FORMS ?? "script,machine").split(",")) {
  for (const [name, create] of Object.entries({ ...FITTED, ...UNSEEN })) {
    const cycles = await remembered(`${form} ${name}`, () => cyclesOnChip(create(PERIODS[form]), form));
    const { work, timers } = await rehearsed(create(PERIODS[form]), form);
    rows.push({
      name: `${form} ${name}`,
      weight: name in FITTED ? 4 : 0,
      cycles,
      work: withIdleWakes(work, timers, rp2040),
    });
  }
}

// Least squares of the relative errors, one cost at a time, and none below zero.
const costs = { ...CYCLES };
const errorOf = ({ work, cycles }) =>
  Object.entries(work).reduce((sum, [kind, amount]) => sum + amount * costs[kind], 0) / cycles - 1;
const errors = rows.map(errorOf);
for (let round = 0; round < 20_000; round++) {
  for (const kind of Object.keys(costs).filter((each) => each !== "machine")) {
    const slopes = rows.map(({ work, cycles }) => (work[kind] ?? 0) / cycles);
    const sum = (term) => rows.reduce((total, { weight }, index) => total + weight * slopes[index] * term[index], 0);
    const change = Math.max(-sum(errors) / sum(slopes) || 0, -costs[kind]);
    costs[kind] += change;
    slopes.forEach((slope, index) => (errors[index] += slope * change));
  }
}
for (const [index, { name, cycles, weight }] of rows.entries()) {
  const figures = [`${(100 * errors[index]).toFixed(1)}%`.padStart(7), String(Math.round(cycles)).padStart(10)];
  console.log(...figures, name, weight ? "" : "(not fitted)");
}
console.log(JSON.stringify(costs, (_, cost) => (typeof cost === "number" ? Number(cost.toPrecision(3)) : cost)));
process.exit();
