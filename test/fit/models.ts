import { atomic, coupled, f64 } from "chipdevs";
import { buildShare } from "../../host/build/firmware.ts";
import { measureWorkloads } from "../../host/build/fit/workload.ts";
import { estimateLoad } from "../../host/run/rehearsal/index.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { partition } from "../../runtime/network/partition.ts";

export const Ticker = atomic({
  params: { every: 100, history: 1 },
  outputs: { out: f64 },
  state: ({ history }) => ({ count: 0, recent: Array.from({ length: history }, (_, index) => index / 4) }),
  start: (m) => m.holdIn("waiting", m.params.every),
  output: (m) => m.outputs.out.send(m.state.recent[0]! + m.state.count),
  internal(m) {
    m.state.recent[m.state.count % m.params.history] = m.state.count++ / 7;
    m.holdIn("waiting", m.params.every);
  },
});

/** One ticker on the board "unit", which the host hears. */
export function ticking(params: { every?: number; history?: number }) {
  return coupled({ outputs: { out: f64 } }, ({ add, connect, outputs }) => {
    connect(add("ticker", Ticker, { on: "unit", ...params }).out, outputs.out);
  });
}

/** The load of a model's board, as `build` estimates it. */
export async function loadOn(model, node, profile, baud?, form?) {
  const parts = partition(flatten(model));
  const firmware = await buildShare(parts, node, { profile, form });
  return (await estimateLoad(firmware, parts.boards.get(node), measureWorkloads(parts).get(node), profile, baud)).load;
}
