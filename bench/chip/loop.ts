// A control loop at 500 Hz that sends each of its commands to a host.
import { ok, strictEqual } from "node:assert";
import { AnalogSensor, atomic, coupled, ExponentialFilter, f64, Pid, Pwm, Simulation } from "chipdevs";
import type { Firmware } from "../../host/build/firmware.ts";
import type { Figures } from "../figures.ts";
import { build, Chip, costOfEach, idleCycles, on } from "./chip.ts";

/** Milliseconds. */
const PERIOD = 2;
const WARM_UP = 200;
const TIMED = 1000;
/** The converter's steps keep the board's reading from being quite the simulation's. */
const TOLERANCE = 1e-3;

/** Moves a setpoint towards its target by a step at each reading. */
const Ramp = atomic({
  params: { target: 0.9, step: 0.0005 },
  inputs: { reading: f64 },
  outputs: { setpoint: f64 },
  state: { setpoint: 0.3 },
  external(m) {
    const { target, step } = m.params;
    m.state.setpoint += Math.min(Math.max(target - m.state.setpoint, -step), step);
    m.holdIn("moving", 0);
  },
  output: (m) => m.outputs.setpoint.send(m.state.setpoint),
});

const loop = coupled({ outputs: { duty: f64 } }, ({ add, connect, outputs }) => {
  const sensor = add("sensor", AnalogSensor, { on, pin: "D26", every: PERIOD, simulate: () => 0.25 });
  const filter = add("filter", ExponentialFilter, { on, weight: 0.2 });
  const ramp = add("ramp", Ramp, { on });
  const pid = add("pid", Pid, { on, kp: 0.8, ki: 0.3, kd: 0.01 });
  const drive = add("drive", Pwm, { on, pin: "D2" });
  connect(sensor.value, filter.in);
  connect(sensor.value, ramp.reading);
  connect(ramp.setpoint, pid.setpoint);
  connect(filter.out, pid.measured);
  connect(pid.out, drive.duty);
  connect(pid.out, outputs.duty);
});

/** Each sends one message for each sample. */
const PORTS = ["sensor.value", "filter.out", "ramp.setpoint", "pid.out"];
const COMPONENTS = ["sensor", "filter", "ramp", "pid", "drive"];

async function run(name: string, firmware: Firmware, watched: readonly string[]): Promise<Figures> {
  const duties = new Map<number, unknown>();
  const simulation = new Simulation(loop);
  simulation.onOutput(({ time, value }) => duties.set(time, value));
  simulation.run(2 * (WARM_UP + TIMED));
  const idle = await idleCycles(true);

  return Chip.with(firmware, {}, async (chip) => {
    const { adc } = chip.processor.mcu;
    const { onADCRead } = adc;
    let samples = 0;
    adc.onADCRead = (channel) => {
      samples++;
      onADCRead(channel);
    };
    (await chip.connect(loop, firmware)).watch(watched);
    await chip.clock.pass(WARM_UP / 1000);
    const [before, heard] = [samples, chip.events.length];
    const busy = await chip.cyclesPerSecond(TIMED / 1000);
    const taken = samples - before;

    const outputs = chip.eventsOf("output");
    ok(outputs.length > 0);
    for (const { time, value } of outputs) ok(Math.abs(Number(value) - Number(duties.get(time))) < TOLERANCE);
    const lost = chip.eventsOf("gap").reduce((sum, { count }) => sum + count, 0);
    const missing = outputs.at(-1)!.time / PERIOD + 1 - outputs.length;
    if (missing === 0) strictEqual(lost, 0);
    else ok(lost > 0, "messages were lost and not counted");
    const figures = {
      ...costOfEach(name, busy, idle, taken / (TIMED / 1000)),
      [`${name}.hertz`]: taken / (TIMED / 1000),
      [`${name}.lost`]: missing,
      [`${name}.worstLatenessMs`]: chip.eventsOf("health").at(-1)?.worstLateness ?? NaN,
      [`${name}.stack`]: chip.deepestStack,
    };
    if (watched.length === 0) return figures;

    chip.events.splice(0, heard);
    return { ...figures, ...accountForTraces(name, chip) };
  });
}

/** What became of the messages on watched ports, between the first sample that was traced and the last. */
function accountForTraces(name: string, chip: Chip): Figures {
  const times = chip.eventsOf("port").map(({ time }) => time);
  const [first, last] = [times[0]!, times.at(-1)!];
  const sent = (Math.round((last - first) / PERIOD) - 1) * PORTS.length;
  ok(sent > 0, "too little was traced");
  const traced = times.filter((time) => time > first && time < last).length;
  // The board's count includes the statuses that it skipped.
  const skipped = chip.eventsOf("skipped").reduce((sum, { count }) => sum + count, 0);
  return { [`${name}.shareTraced`]: traced / sent, [`${name}.uncounted`]: Math.max(sent - traced - skipped, 0) };
}

export async function measureLoop(): Promise<Figures> {
  const firmware = await build(loop);
  const alone = await run("loop", firmware, []);
  const watched = await run("loopWatched", firmware, [...COMPONENTS, ...PORTS]);
  return { ...alone, ...watched, loopWatchedVsAlone: watched["loopWatched.cycles"]! / alone["loop.cycles"]! };
}
