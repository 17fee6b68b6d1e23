import { atomic, coupled, f64, type Model } from "chipdevs";

const Source = atomic({
  params: { every: 1000 },
  outputs: { out: f64 },
  state: { count: 0 },
  start(m) {
    m.holdIn("counting", m.params.every);
  },
  output(m) {
    m.outputs.out.send(m.state.count);
  },
  internal(m) {
    m.state.count++;
    m.holdIn("counting", m.params.every);
  },
});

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
    connect(add("sensor", Source, { every: params.every }).out, outputs.readings);
    connect(add("beacon", Source).out, outputs.toNeighbour);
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
