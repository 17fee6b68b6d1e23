import { atomic, coupled, f64, type Model } from "chipdevs";
import { Counter } from "../../test/support/counter.ts";

/** Stops the run with a fault unless the numbers that it is sent rise. */
const Sink = atomic({
  inputs: { in: f64 },
  state: { last: -1 },
  external(m) {
    if (m.inputs.in.last <= m.state.last) throw new Error("a message was repeated or out of order");
    m.state.last = m.inputs.in.last;
  },
});

const Station = coupled(
  { params: { every: 10 }, inputs: { fromNeighbour: f64 }, outputs: { readings: f64, toNeighbour: f64 } },
  ({ add, connect, params, inputs, outputs }) => {
    connect(add("sensor", Counter, { every: params.every }).out, outputs.readings);
    connect(add("beacon", Counter, { every: 1000 }).out, outputs.toNeighbour);
    connect(inputs.fromNeighbour, add("listener", Sink).in);
  },
);

/** A ring of boards. Each sends to a component on the host every so often, and to the next board once a second. */
export function fleet(size: number, every: number): Model {
  return coupled(({ add, connect }) => {
    const stations = Array.from({ length: size }, (_, n) => add(`station${n}`, Station, { on: `board${n}`, every }));
    for (const [n, station] of stations.entries()) {
      connect(station.readings, add(`logger${n}`, Sink).in);
      connect(station.toNeighbour, stations[(n + 1) % size]!.fromNeighbour);
    }
  });
}
