import { alarm, bool, coupled, f64, oneOf, profile, schedule, Simulation } from "chipdevs";
import { describe, expect, it } from "vitest";
import { zoneNamed } from "../../runtime/library/calendar/zone-survey.ts";
import { changeAt, offsetAfter, timeOfChange } from "../../runtime/library/calendar/zone.ts";
import { Kernel } from "../../runtime/kernel/kernel.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { partition } from "../../runtime/network/partition.ts";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

/** Odd in their ways: the south, half hours, a half-hour change, changes at midnight, for Ramadan, or given up. */
const ZONES = `UTC Europe/London Europe/Dublin Europe/Berlin America/New_York America/St_Johns America/Santiago
  America/Sao_Paulo America/Nuuk America/Havana Australia/Adelaide Australia/Lord_Howe Pacific/Chatham Pacific/Apia
  Asia/Kolkata Asia/Kathmandu Asia/Tehran Asia/Jerusalem Asia/Gaza Africa/Cairo Africa/Casablanca Antarctica/Troll`;
const zones = process.env.ALL_ZONES ? Intl.supportedValuesOf("timeZone") : ZONES.split(/\s+/);

/** What a clock in the zone shows, by other means than the product's. */
function clockOf(timeZone) {
  const format = new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "medium" });
  return (utc) => format.format(utc);
}

const around = (block, inputs = {}) =>
  coupled({ inputs, outputs: Object.fromEntries(block.outputs.map(({ name, type }) => [name, type])) }, (b) => {
    const it = b.add("it", block);
    for (const { name } of block.outputs) b.connect(it[name], b.outputs[name]);
    for (const name in inputs) b.connect(b.inputs[name], it[name]);
  });

/** What is sent on `out`, each with its UTC. */
function sent(block, date, duration) {
  const simulation = new Simulation(around(block), {}, { date });
  const events = [];
  simulation.onMessage("out", ({ time, value }) => events.push([Date.parse(date) + time, value]));
  simulation.run(duration);
  return events;
}

const inUtc = (events) => events.map(([utc, value]) => `${new Date(utc).toISOString().slice(5, 16)} ${value}`);

/** As in real time, with the host's messages given as `[model time, its UTC]`. */
function told(block, messages, until) {
  const { network } = partition(flatten(around(block))).host;
  const events = [];
  const kernel = new Kernel(network, {
    executor: () => undefined,
    outlet: (index, value, time) => network.outlets[index].name === "out" && events.push([time / 1000, value]),
  });
  kernel.start();
  for (const [time, utc] of messages) {
    kernel.advance(time * 1000);
    kernel.inlets[0](Date.parse(utc), time * 1000);
  }
  kernel.advance(until * 1000);
  return events;
}

describe("a zone", () => {
  it.for(zones)("%s agrees with Intl on both sides of each change and between them, up to 2140", (name) => {
    const [zone, clock] = [zoneNamed(name, process.env.ALL_ZONES ? 1970 : 2010), clockOf(name)];
    const end = Date.UTC(2140, 0);
    const times = [];
    for (let utc = zone.changes[0]; utc < end; utc += (process.env.ALL_ZONES ? 3 : 43) * DAY) times.push(utc);
    for (let change = 1; timeOfChange(zone, change) < end; change++) {
      times.push(timeOfChange(zone, change) - 1000, timeOfChange(zone, change));
    }
    let change = 0;
    const wrong = times.filter((utc) => {
      change = changeAt(zone, utc, change);
      return Date.parse(`${clock(utc)}Z`) !== utc + offsetAfter(zone, change);
    });
    expect(wrong.map(clock)).toEqual([]);
  });

  it("with steady rules is a few numbers", () => {
    for (const name of ["Europe/London", "America/New_York", "Australia/Lord_Howe"]) {
      expect(zoneNamed(name, 2020)).toMatchObject({ changes: { length: 1 }, rules: { length: 2 } });
    }
  });
});

describe("a schedule", () => {
  const light = (zone, at) => schedule(bool, { zone, at, unknown: false });

  it.for(["Europe/London", "America/St_Johns", "Australia/Lord_Howe", "Asia/Kolkata"])(
    "in %s switches at the same local times on every day of a year",
    (zone) => {
      const clock = clockOf(zone);
      const [, ...events] = sent(light(zone, { "06:30": true, "21:45:10": false }), "2027-01-01T12:00Z", 365 * DAY);
      expect(events).toHaveLength(730);
      expect(new Set(events.map(([utc, on]) => `${clock(utc).slice(11)} ${on}`))).toEqual(
        new Set(["06:30:00 true", "21:45:10 false"]),
      );
    },
  );

  it("takes a time in the skipped hour as the clock jumps, and leaves out what begins and ends within it", () => {
    const from = (at) => inUtc(sent(light("Europe/London", at), "2027-03-28T00:00Z", 12 * HOUR));
    expect(from({ "01:30": true, "03:00": false })).toEqual([
      "03-28T00:00 false",
      "03-28T01:00 true",
      "03-28T02:00 false",
    ]);
    expect(from({ "01:10": true, "01:50": false })).toEqual(["03-28T00:00 false"]);
  });

  it("takes a time in the repeated hour once, also if it starts during the repeat", () => {
    const block = light("Europe/London", { "01:10": true, "01:50": false, "02:00": true, "04:00": false });
    expect(inUtc(sent(block, "2027-10-31T00:00Z", 3 * HOUR))).toEqual([
      "10-31T00:00 false",
      "10-31T00:10 true",
      "10-31T00:50 false",
      "10-31T02:00 true",
    ]);
    expect(inUtc(sent(block, "2027-10-31T01:20Z", HOUR))).toEqual(["10-31T01:20 false", "10-31T02:00 true"]);
  });

  it("follows the days of the week, and sends only changes", () => {
    const at = { "Mon-Fri 06:30": "warm", "sat, Sunday 09:00": "warm", "Sun-Thu 22:00": "cool", "Sat 23:30": "cool" };
    const block = schedule(oneOf("frost", "cool", "warm"), { zone: "Pacific/Auckland", at, unknown: "frost" });
    const clock = clockOf("Pacific/Auckland");
    const friday = "2027-01-08T00:00+13:00";
    expect(sent(block, friday, 3.5 * DAY).map(([utc, value]) => `${clock(utc).slice(8, 16)} ${value}`)).toEqual([
      ...["08 00:00 cool", "08 06:30 warm", "09 23:30 cool", "10 09:00 warm", "10 22:00 cool", "11 06:30 warm"],
    ]);
  });

  it("sends its safe value, and says so, for as long as the time is unknown", () => {
    const block = schedule(f64, { zone: "UTC", at: { "00:00": 20 }, unknown: 5 });
    const outputs = (date) => {
      const [simulation, events] = [new Simulation(around(block), {}, { date }), []];
      simulation.onOutput(({ port, value }) => events.push(`${port} ${value}`));
      simulation.run(3 * DAY);
      return events;
    };
    expect([outputs("unknown"), outputs(undefined)]).toEqual([
      ["known false", "out 5"],
      ["known true", "out 20"],
    ]);
  });

  it("takes no time from a host whose clock is not set, nor one that was only held up, and follows a correction", () => {
    const messages = [
      [500, "1970-01-01T12:00Z"],
      [1000, "2027-06-01T05:59:59Z"],
      [2500, "2027-06-01T05:59:58Z"],
      [9000, "2027-06-01T05:00Z"],
    ];
    expect(told(light("UTC", { "06:00": true, "18:00": false }), messages, 2 * HOUR)).toEqual([
      [1, false],
      [2000, true],
      [9000, false],
      [9000 + HOUR, true],
    ]);
  });

  it("starts in any year that it is told to know", () => {
    const options = { zone: "America/New_York", at: { "12:00": true, "13:00": false }, unknown: false };
    const from = (since) => inUtc(sent(schedule(bool, { ...options, since }), "1999-03-20", 16.5 * DAY));
    expect(() => from(undefined)).toThrow(
      "it: knows its time zone from 2020 on; to start earlier, give it since: 1999",
    );
    expect(from(1999).slice(-4, -1)).toEqual(["04-03T17:00 true", "04-03T18:00 false", "04-04T16:00 true"]);
  });

  it.for([
    [{ zone: "Europe/Londres" }, '"Europe/Londres" is not a time zone'],
    [{ zone: undefined }, '"zone" must be the name of a time zone'],
    [{ unknown: undefined }, "the value that is safe while the time is not known"],
    [{ at: {} }, '"at" needs a time'],
    [{ at: ["06:00"] }, "a value for each time"],
    [{ at: { "24:00": true } }, '"24:00" is not a time'],
    [{ at: { "6:30 pm": true } }, "is not a time"],
    [{ at: { "Mo 06:00": true } }, "is not a time"],
    [{ at: { "06:00": true, "Tue 6:00": false } }, '"06:00" and "Tue 6:00" name the same time'],
    [{ at: { "06:00": "on" } }, "06:00"],
    [{ timezone: "UTC" }, "timezone"],
  ])("refuses %j", ([changed, problem]) => {
    expect(() => schedule(bool, { zone: "UTC", at: { "06:00": true }, unknown: false, ...changed })).toThrow(problem);
  });

  it.for(["2027-02-30", "2027-03-28T06:30", "28/03/2027", NaN])("is not simulated from %s", (date) => {
    expect(() => new Simulation(around(light("UTC", { "06:00": true })), {}, { date })).toThrow("is not a date");
  });
});

describe("an alarm", () => {
  it("rings once on each day, those of the skipped and the repeated hour among them", () => {
    const rings = sent(alarm({ zone: "Australia/Adelaide", at: ["02:30"] }), "2027-01-01", 365 * DAY);
    const clock = clockOf("Australia/Adelaide");
    const local = rings.map(([utc]) => clock(utc));
    expect([local.length, new Set(local.map((text) => text.slice(0, 10))).size]).toEqual([365, 365]);
    expect(local.filter((text) => !text.endsWith("02:30:00"))).toEqual(["2027-10-03 03:00:00"]);
  });

  const seven = alarm({ zone: "UTC", at: ["07:00"] });
  const ringsAfter = (...utcs) =>
    told(
      seven,
      utcs.map((utc, minutes) => [10 * minutes * MINUTE + 1, `2027-06-${utc}Z`]),
      3 * HOUR,
    ).map(([time]) => Math.round(time / MINUTE));

  it("does not make up for a time that passed before it knew, or that a wrong clock is set past", () => {
    expect([ringsAfter("01T07:00:01"), ringsAfter("01T05:00", "01T07:30")]).toEqual([[], []]);
  });

  it("rings when a small correction passes its time", () => {
    expect(ringsAfter("01T06:49:50", "01T07:00:20")).toEqual([10]);
  });

  it("does not ring again when the clock is set back, unless by days", () => {
    expect([ringsAfter("09T06:55", "09T06:00"), ringsAfter("09T06:55", "01T06:00")]).toEqual([[5], [5, 70]]);
  });
});

describe("a profile", () => {
  const brew = profile(18, [
    { hold: 2 * MINUTE },
    { to: 23, over: 2.5 * MINUTE },
    { to: 2, over: 0 },
    { hold: MINUTE },
  ]);
  function follow(prepare) {
    const [simulation, events] = [new Simulation(around(brew, { running: bool, restart: bool })), []];
    simulation.onOutput(({ time, value }) => events.push(`${time / MINUTE}: ${value}`));
    prepare(simulation);
    simulation.run();
    return events;
  }

  it("holds, ramps and steps, and says when it is done", () => {
    expect(follow(() => undefined)).toEqual(["0: 18", "0: false", "3: 20", "4: 22", "4.5: 2", "5.5: true"]);
  });

  it("stands still while it is not running", () => {
    const events = follow((it) => it.inject("running", false, 2.5 * MINUTE).inject("running", true, 12.5 * MINUTE));
    expect(events.slice(2)).toEqual(["2.5: 19", "13.5: 21", "14.5: 2", "15.5: true"]);
  });

  it("begins again on its trigger", () => {
    expect(follow((it) => it.inject("restart", true, 10 * MINUTE)).slice(6, 9)).toEqual([
      "10: 18",
      "10: false",
      "13: 20",
    ]);
  });

  it("goes on from the position that it starts with", () => {
    const events = follow((it) => (it.component("it").state.position = 4 * MINUTE));
    expect(events).toEqual(["0: 22", "0: false", "0.5: 2", "1.5: true"]);
  });

  it.for([
    [[], '"steps" must be a list'],
    [[{ to: 3 }], "steps[0] must be { to, over } or { hold }, not { to }"],
    [[{ hold: 1 }, { hold: -1 }], '"steps[1].hold" must be 0 or more'],
    [[{ to: NaN, over: 1 }], '"steps[0].to" must be a finite number'],
  ])("refuses %j", ([steps, problem]) => {
    expect(() => profile(0, steps)).toThrow(problem);
  });
});
