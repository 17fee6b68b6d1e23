import { f64, coupled, schedule } from "chipdevs";
import { TARGETS, testModel } from "chipdevs/testing";
import { afterEach, expect, it, vi } from "vitest";
import { Calendar } from "../../host/run/calendar.ts";

afterEach(() => vi.useRealTimers());

it.for(TARGETS)("a schedule is right as the clocks go forward, on a %s", async (on) => {
  const Steps = schedule(f64, { zone: "Europe/London", at: { "00:00": 1, "01:30": 2, "02:00:01": 3 }, unknown: 0 });
  const model = coupled({ outputs: { out: f64 } }, (b) =>
    b.connect(b.add("it", Steps, { on: "unit" }).out, b.outputs.out),
  );
  const { out } = await testModel(model, { on, date: "2027-03-28T00:59:56Z", until: 8000 });
  expect(out.map(([, value]) => value)).toEqual(on === "simulation" ? [1, 2, 3] : [0, 1, 2, 3]);
  const [[jump], [after]] = out.slice(-2);
  expect([jump >= 4000, Math.round(after - jump)]).toEqual([true, expect.closeTo(1000, -2)]);
});

it("a run's calendar follows the computer's clock when that is set, unless it was given a date", () => {
  vi.useFakeTimers({ now: Date.parse("2027-06-01T12:00Z"), toFake: ["Date"] });
  let time = 0;
  const calendars = [undefined, Date.parse("2030-01-01")].map((date) => new Calendar(() => time, date));
  time = 1000;
  vi.setSystemTime(Date.parse("2027-06-01T15:00:01Z"));
  expect(calendars.map((it) => it.textAt(500))).toEqual(["2027-06-01T15:00:00.500Z", "2030-01-01T00:00:00.500Z"]);
});
