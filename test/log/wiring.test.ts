import { coupled, Generator, map, Simulation, u32 } from "chipdevs";
import { expect, test } from "vitest";
import { estimateDates } from "../../host/boards/link/log/dating.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { partition } from "../../runtime/network/partition.ts";
import { outputsUntil } from "../support/models.ts";

const logging = (options, on = "board") =>
  coupled({ outputs: { count: u32 } }, ({ add, connect, outputs }) => {
    connect(add("clock", Generator, { on }).out, outputs.count, options);
  });

test.each([
  [{ log: 0 }, "log must be a whole number above 0, of messages, not 0"],
  [{ log: true }, "log must be a whole number above 0, of messages, not true"],
  [{ log: 10, latency: 5 }, "a log has no latency"],
  [{ log: 10, keep: "latest" }, "a log keeps every message"],
  [{ log: 10, expires: 50 }, "a log keeps every message"],
])("a coupling with %j is refused", (options, message) => {
  expect(() => flatten(logging(options))).toThrow(message);
});

test("a log cannot lead to a component", () => {
  const model = coupled(({ add, connect }) => {
    connect(add("clock", Generator, { on: "board" }).out, add("reader", map(u32, u32, Number)).in, { log: 10 });
  });
  expect(() => flatten(model)).toThrow("clock.out: cannot be logged on its way to reader.in");
});

test("in a simulation and on the host, a log is an ordinary coupling", () => {
  const outputs = (options) => outputsUntil(new Simulation(logging(options)), 3000);
  expect(outputs({ log: 10 })).toEqual(outputs({}));
  expect(outputs({ log: 10 })).toHaveLength(4);
  expect(partition(flatten(logging({ log: 10 }, "host"))).host.sendings).toEqual(["queued"]);
});

const TWO_BOOTS = [
  { number: 1, counts: "booted", stamp: 0 },
  { number: 2, counts: "running", stamp: 100 },
  { number: 3, counts: "booted", stamp: 10 },
];

test("boots without a date share the time that is left over equally", () => {
  expect(estimateDates(TWO_BOOTS, { number: 0, earliest: 1000 }, 1140)).toEqual([
    { earliest: 1000, utc: 1010, latest: 1030 },
    { earliest: 1100, utc: 1110, latest: 1130 },
    { earliest: 1110, utc: 1130, latest: 1140 },
  ]);
});

test("after cells that were overwritten, they are taken to be as late as they can be", () => {
  expect(estimateDates(TWO_BOOTS, { number: -500, earliest: 0 }, 1140).map(({ utc }) => utc)).toEqual([
    1030, 1130, 1140,
  ]);
});
