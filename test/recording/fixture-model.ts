// The model of version-1.rec. Neither file may ever change.
import { activity, atomic, bool, coupled, f64, i8, oneOf, record, text, tunable } from "chipdevs";

const Report = record({ mean: f64, trend: i8, mood: oneOf("calm", "wild"), note: text(12), high: bool });

const Gauge = atomic({
  params: { level: tunable(0.5, { min: 0, max: 1 }) },
  outputs: { report: Report },
  state: { mean: 0, count: 0 },
  activities: () => ({ read: activity({ result: f64, perform: () => Math.random() }) }),
  start: (m) => m.holdIn("reading", Infinity, m.activities.read),
  external(m) {
    m.state.mean += (m.activities.read.result.last - m.state.mean) / ++m.state.count;
    m.holdIn("reporting", 0);
  },
  output(m) {
    const { mean, count } = m.state;
    const mood = count % 2 ? "calm" : "wild";
    const note = count % 2 ? "=1+1" : 'a,"b";@c';
    m.outputs.report.send({
      mean: count === 3 ? -Infinity : mean,
      trend: 2 - count,
      mood,
      note,
      high: mean > m.params.level,
    });
  },
  internal: (m) => m.holdIn("reading", Infinity, m.activities.read.after(100)),
});

export default coupled({ outputs: { report: Report } }, ({ add, connect, outputs }) => {
  connect(add("gauge", Gauge, { on: "unit" }).report, outputs.report);
});
