import type { Model } from "chipdevs";
import type { SimulatedBoard } from "../../../host/boards/virtual/simulated-board.ts";
import type { Firmware } from "../../../host/build/firmware.ts";
import { Coordinator } from "../../../host/run/coordinator.ts";
import { flatten } from "../../../runtime/network/flatten.ts";
import type { TestClock } from "./clock.ts";

/** Starts a host for the board, which has this firmware. `prepare` is given it before any time passes. */
export async function startHost(
  model: Model,
  firmware: Firmware,
  board: SimulatedBoard,
  clock: TestClock,
  prepare: (host: Coordinator) => void,
) {
  const host = new Coordinator(flatten(model), { clock, virtual: new Map([[firmware.node, board]]) });
  host.expect(firmware);
  prepare(host);
  await clock.pass(0.5);
  const line = { address: "chip", open: async () => board.open("chip"), diagnose: async () => new Error("no answer") };
  const problem = await clock.await(host.switchboard.dial(line));
  if (problem instanceof Error) throw problem;
  await clock.await(host.start());
  return host;
}
