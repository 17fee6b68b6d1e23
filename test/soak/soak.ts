import { atomic, coupled, f64, record } from "chipdevs";
import { Counter } from "../link/models.ts";
import { seededRandom } from "../support/simulated/clock.ts";
import { Site } from "../support/simulated/site.ts";

/** Checks a stream of rising numbers. It runs on the board for one direction, and here for the other. */
function tally(counts, value) {
  if (value === counts.last) counts.duplicated++;
  else if (value < counts.last) counts.reordered++;
  else counts.delivered++;
  counts.last = Math.max(counts.last, value);
}

const Counts = record({ delivered: f64, duplicated: f64, reordered: f64, last: f64 });
const NOTHING_YET = { delivered: 0, duplicated: 0, reordered: 0, last: -1 };

/** Reports its counts when it is sent a negative number. */
const Checker = atomic({
  inputs: { in: f64 },
  outputs: { counts: Counts },
  state: { counts: NOTHING_YET },
  external(m) {
    if (m.inputs.in.last < 0) m.holdIn("reporting", 0);
    else tally(m.state.counts, m.inputs.in.last);
  },
  output(m) {
    m.outputs.counts.send(m.state.counts);
  },
});

const PERIODS = { up: 5, down: 20 };

/**
 * Sends at least so many messages, four from the board for each one to it, through the real firmware and the real
 * coordinator. A hundredth of the frames are damaged, and now and then the cable is pulled or goes dead.
 */
export async function soak(seed, messages, form = "script") {
  const down = Math.ceil(messages / 5);
  const up = 4 * down;
  const model = coupled(
    { inputs: { ask: f64 }, outputs: { up: f64, counts: Counts } },
    ({ add, connect, inputs, outputs }) => {
      const checker = add("checker", Checker, { on: "board" });
      connect(add("up", Counter, { on: "board", every: PERIODS.up, last: up - 1 }).out, outputs.up);
      connect(add("down", Counter, { every: PERIODS.down, last: down - 1 }).out, checker.in);
      connect(inputs.ask, checker.in);
      connect(checker.counts, outputs.counts);
    },
  );
  const random = seededRandom(seed);
  const site = await Site.running(model, {
    firmware: { form, window: 256, startDelay: 5000 },
    board: { rate: 0.95 + random() / 10 },
    wire: { seed, baud: 460_800, jitter: 0.002, faultRate: 0.01 },
  });
  const { wire, host, clock } = site;

  const end = clock.now() + (down * PERIODS.down) / 1000;
  const troubles = { disconnections: 0, outages: 0 };
  while (clock.now() < end) {
    await site.pass(random() * 30);
    const kind = Math.floor(random() * 4);
    troubles[kind === 0 ? "disconnections" : "outages"]++;
    if (kind === 0) wire.unplug(true);
    else wire.cut = { toHost: kind !== 1, toBoard: kind !== 2 };
    await site.pass(random() ** 3 * 8);
    wire.unplug(false);
  }
  wire.faultRate = 0;
  await site.pass(10);
  host.inject("ask", -1);
  await site.pass(2);
  await clock.await(host.stop());

  const atHost = { ...NOTHING_YET };
  for (const value of site.values("up")) tally(atHost, value);
  const [atBoard] = site.values("counts");
  return {
    sent: up + down,
    delivered: atHost.delivered + atBoard.delivered,
    reportedDropped: site.lost("host") + site.lost("board"),
    duplicated: atHost.duplicated + atBoard.duplicated,
    reordered: atHost.reordered + atBoard.reordered,
    frames: wire.frames.toHost + wire.frames.toBoard,
    faultyFrames: wire.frames.faulty,
    ...troubles,
    simulatedSeconds: Math.round(host.time / 1000),
  };
}
