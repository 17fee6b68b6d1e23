import fc from "fast-check";
import { expect, test } from "vitest";
import { AnalogSensor, atomic, bool, combine, coupled, f64, Relay, Threshold, u32 } from "chipdevs";
import { Site } from "../support/simulated/site.ts";

/** Sends so many numbers, a millisecond apart. */
const Burst = atomic({
  inputs: { start: u32 },
  outputs: { out: u32 },
  state: { left: 0 },
  external(m) {
    m.state.left = m.inputs.start.last;
    m.holdIn("sending", 1);
  },
  output: (m) => m.outputs.out.send(m.state.left),
  internal(m) {
    if (--m.state.left > 0) m.holdIn("sending", 1);
  },
});
const Sink = atomic({ inputs: { in: u32 } });

const model = coupled(
  {
    inputs: { run: bool, light: bool, level: f64, download: u32, upload: u32 },
    outputs: { pump: bool, heater: bool, valve: bool, lamp: bool, bulk: u32 },
  },
  ({ add, connect, inputs, outputs }) => {
    const sensor = (name, on, pin) => add(name, AnalogSensor, { on, pin, every: 250, min: 0.05, max: 0.95 });
    const relay = (name, on, pin, options = {}) => {
      const output = add(name, Relay, { on, pin, ...options });
      connect(output.switched, outputs[name]);
      return output;
    };
    // The host commands it, and a sensor that has no say in that trips it.
    const pump = relay("pump", "a", "D1");
    connect(inputs.run, pump.on);
    connect(sensor("pressure", "a", "D2").failure, pump.trip);
    // A thermostat that goes on alone.
    const probe = sensor("probe", "a", "D3");
    const cold = add("cold", Threshold, { on: "a", level: 0.5 });
    const heater = relay("heater", "a", "D4", { whenLost: "continue", minOff: 300 });
    connect(probe.value, cold.in);
    connect(inputs.level, cold.setLevel);
    connect(cold.below, heater.on);
    connect(probe.failure, heater.trip);
    // One board's sensor commands and trips another's output.
    const tank = sensor("tank", "b", "D1");
    const low = add("low", Threshold, { on: "b", level: 0.5 });
    const valve = relay("valve", "a", "D5");
    connect(tank.value, low.in);
    connect(low.below, valve.on);
    connect(tank.failure, valve.trip);
    // From a board, through the host, to another board.
    const both = add(
      "both",
      combine({ light: bool, cold: bool }, bool, (it) => it.light && it.cold),
    );
    connect(inputs.light, both.light);
    connect(cold.below, both.cold);
    connect(both.out, relay("lamp", "b", "D2").on);

    const [down, up] = [add("down", Burst), add("up", Burst, { on: "b" })];
    connect(inputs.download, down.start);
    connect(down.out, add("sink", Sink, { on: "a" }).in);
    connect(inputs.upload, up.start);
    connect(up.out, outputs.bulk);
  },
);

const DEAD = 0;
const board = fc.constantFrom("a", "b");
const reading = fc.constantFrom(0.2, 0.4, 0.6, 0.8, DEAD);
const seconds = fc.constantFrom(0.3, 1, 2.5, 2.9, 3.2, 5, 12);
const action = fc.oneof(
  fc.record({ input: fc.constantFrom("run", "light"), value: fc.boolean() }),
  fc.record({ input: fc.constant("level"), value: fc.constantFrom(0.3, 0.7) }),
  fc.record({ burst: fc.constantFrom("download", "upload") }),
  fc.record({ sensor: fc.constantFrom("probe", "tank"), value: reading }),
  fc.record({ trip: fc.constant(true) }),
  fc.record({ outage: fc.constantFrom("stall", "silence", "unplug"), board, seconds }),
  fc.record({ reboot: board }),
);
const steps = fc.array(fc.tuple(action, fc.constantFrom(0, 0.01, 0.3, 1, 4, 20)), {
  minLength: 4,
  maxLength: 14,
  size: "max",
});

/** Seconds after which every outage is over and everything has been delivered. */
const QUIET = 12;

async function play(script, baud, form) {
  const site = await Site.build(model, { firmware: { form }, wire: { baud } });
  const { a, b } = site.boards;
  Object.assign(a.pins, { D2: 0.5, D3: 0.6 });
  b.pins.D1 = 0.6;
  await site.startHost();
  await site.pass(1);
  // Where a trip races a command or a power cut, either outcome keeps the rule, and `isTripped` is undefined.
  const truth = { run: false, light: false, level: 0.5, probe: 0.6, tank: 0.6, isTripped: false };
  const at = { calm: 0, command: -Infinity, trip: -Infinity };
  const isOut = new Set();
  for (const [step, wait] of script) {
    const now = site.clock.now();
    if (step.input) {
      site.host.inject(step.input, (truth[step.input] = step.value));
      if (step.input === "run") [truth.isTripped, at.command] = [false, now];
    } else if (step.burst) site.host.inject(step.burst, 150);
    else if (step.sensor === "probe") a.pins.D3 = truth.probe = step.value;
    else if (step.sensor === "tank") b.pins.D1 = truth.tank = step.value;
    else if (step.trip) {
      a.pins.D2 = 1;
      await site.pass(0.6);
      a.pins.D2 = 0.5;
      const isCommandOnItsWay = at.command > now - 2 || (at.calm > now - QUIET && at.command > at.since - 2);
      [truth.isTripped, at.trip] = [isCommandOnItsWay ? undefined : true, now];
    } else if (step.reboot) {
      const isUnheard = at.trip > now - 2 || (at.calm > now - QUIET && at.trip > at.since - 2);
      if (step.reboot === "a" && truth.isTripped && isUnheard) truth.isTripped = undefined;
      site.boards[step.reboot].boot();
    } else if (!isOut.has(step.board)) {
      site.wires[step.board][step.outage](true);
      isOut.add(step.board);
      const end = () => (site.wires[step.board][step.outage](false), isOut.delete(step.board));
      site.clock.setTimer(end, step.seconds * 1000);
    }
    if (step.reboot || step.outage) {
      if (at.calm < now - QUIET) at.since = now;
      at.calm = Math.max(at.calm, now + (step.seconds ?? 0));
    }
    await site.pass(wait);
  }
  await site.pass(Math.max(at.calm - site.clock.now(), 0) + QUIET);
  return { site, truth };
}

test.each([
  [Infinity, "script", 80],
  [9600, "script", 80],
  [9600, "machine", 5],
])(
  "at %d baud and in the form %s, once things are quiet every pin is as the rule says, and as the host shows it",
  async (baud, form, numRuns) => {
    const property = fc.asyncProperty(steps, async (script) => {
      const { site, truth } = await play(script, baud, form);
      const { a, b } = site.boards;
      const pins = { pump: a.pins.D1, heater: a.pins.D4, valve: a.pins.D5, lamp: b.pins.D2 };
      const isCold = truth.probe < truth.level;
      expect(pins).toEqual({
        pump: truth.isTripped === undefined ? truth.run && pins.pump : truth.run && !truth.isTripped,
        heater: truth.probe !== DEAD && isCold,
        valve: truth.tank !== DEAD && truth.tank < 0.5,
        // The lamp has no trip, so with a dead probe it follows whatever the thermostat last found.
        lamp: truth.light && (truth.probe === DEAD ? pins.lamp : isCold),
      });
      const shown = Object.keys(pins).map((name) => [name, site.values(name).at(-1) ?? false]);
      expect(Object.fromEntries(shown)).toEqual(pins);
      expect(site.of("fault")).toEqual([]);
    });
    await fc.assert(property, { seed: 12, numRuns });
  },
);
