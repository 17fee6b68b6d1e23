// One model's load, as the build estimates it and as the emulated RP2040 has it.
import { rp2040 } from "../../board/profiles/rp2040.ts";
import { startSimulatedBoard } from "../../host/boards/virtual/simulated-board.ts";
import { buildShare } from "../../host/build/firmware.ts";
import { measureWorkloads } from "../../host/build/fit/workload.ts";
import { Coordinator } from "../../host/run/coordinator.ts";
import { rehearse } from "../../host/run/rehearsal/rehearsal.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { partition } from "../../runtime/network/partition.ts";
import { TestClock } from "../support/simulated/clock.ts";

/** Milliseconds between a model's samples, at which each form has a load that is worth measuring. */
export const PERIODS = { script: 100, machine: 10 };

const build = (parts, form, startDelay?) => buildShare(parts, "board", { profile: rp2040, form, startDelay });

export async function rehearsed(model, form) {
  const parts = partition(flatten(model));
  const firmware = await build(parts, form);
  const outcome = await rehearse(firmware, parts.boards.get("board"), measureWorkloads(parts).get("board"));
  if (typeof outcome === "string") throw new Error(outcome);
  return outcome;
}

/** Cycles in a second, with a host attached. */
export async function cyclesOnChip(model, form) {
  const clock = new TestClock();
  const firmware = await build(partition(flatten(model)), form, 60_000);
  const board = await startSimulatedBoard(clock, { interpreter: "rp2040", program: firmware });
  const host = new Coordinator(flatten(model), { clock, virtual: new Map([["board", board]]) });
  host.expect(firmware);
  await clock.pass(0.5);
  await clock.await(host.switchboard.dial({ address: "chip", open: async () => board.open("chip") }));
  await clock.await(host.start());
  host.linkOf("board").time.estimate.isSettled = true;
  await clock.pass(1);
  const before = board.cycles();
  await clock.pass(2);
  const cycles = (board.cycles() - before) / 2;
  await board.close();
  return cycles;
}
