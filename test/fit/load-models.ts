// Models whose load is measured on the emulated chip. Each takes the milliseconds between its samples.
import * as devs from "chipdevs";

const { atomic, coupled, bool, f64, u32, signals } = devs;
const on = "board";
const wave = (time) => 0.5 + 0.4 * Math.sin(time / 170);

/** Components in a row on the board, each as its kind, its parameters, its input and its output. */
function row(type, ...stages) {
  return coupled({ outputs: type ? { out: type } : {} }, ({ add, connect, outputs }) => {
    let last;
    for (const [index, [kind, params, input = "in", output = "out"]] of stages.entries()) {
      const stage = add(`stage${index}`, kind, { on, ...params });
      if (last) connect(last, stage[input]);
      last = stage[output];
    }
    if (type) connect(last, outputs.out);
  });
}

const analog = (every, simulate = wave) => [devs.AnalogSensor, { pin: "D26", every, simulate }, "", "value"];
const counter = (every) => [devs.Generator, { every }];
const chip = (kind, params, output) => [kind, params, "", output];
const I2C = { scl: "D5", sda: "D4" };

const Polynomial = atomic({
  inputs: { in: f64 },
  outputs: { out: f64 },
  state: () => ({ terms: new Float64Array(24).fill(0.37), sum: 0 }),
  external(m) {
    m.state.sum = 0;
    for (let index = 0; index < 24; index++) m.state.sum = m.state.sum * m.inputs.in.last + m.state.terms[index];
    m.holdIn("sending", 0);
  },
  output: (m) => m.outputs.out.send(m.state.sum),
  internal: (m) => m.passivate(),
});

const Ramp = atomic({
  params: { step: 0.05 },
  inputs: { in: f64 },
  outputs: { out: f64 },
  state: () => ({ level: 0 }),
  external(m) {
    const gap = m.inputs.in.last - m.state.level;
    m.state.level += Math.max(-m.params.step, Math.min(m.params.step, gap));
    m.holdIn("sending", 0);
  },
  output: (m) => m.outputs.out.send(m.state.level),
  internal: (m) => m.passivate(),
});

const relayed = (count) => Array.from({ length: count }, () => [devs.processor(u32), { duration: 1 }]);

/** The costs are fitted to these. */
export const FITTED = {
  idle: () => row(undefined, counter(3_600_000)),
  counting: (every) => row(undefined, counter(every / 4)),
  sending: (every) => row(u32, counter(every / 2)),
  pipeline: (every) => row(undefined, counter(every), ...relayed(5)),
  steady: (every) =>
    row(
      f64,
      analog(every / 2, () => 0.5),
      [devs.Quantizer, { step: 0.1 }],
    ),
  averaging: (every) => row(f64, analog(every), [devs.MovingAverage], [devs.Quantizer, { step: 0.01 }]),
  polynomial: (every) => row(undefined, analog(every), [Polynomial]),
  trigonometry: (every) =>
    row(f64, analog(every), [devs.map(f64, f64, (x) => Math.sin(x) * Math.exp(x) + Math.sqrt(x))]),
  dimming: (every) => row(undefined, analog(every / 2), [devs.Pwm, { pin: "D2" }, "duty"]),
  motion: (every) => row(f64, chip(devs.MPU6050, { ...I2C, every: Math.max(every, 20) }, "ax")),
  weather: (every) => row(f64, chip(devs.BME280, { ...I2C, every: Math.max(2 * every, 50) }, "celsius")),
  thermocouple: () => row(f64, chip(devs.MAX31855, { sck: "D2", miso: "D3", cs: "D4", every: 100 }, "celsius")),
  probe: () => row(f64, chip(devs.DS18B20, { pin: "D2", resolution: 9, every: 200 }, "celsius")),
  pulses: (every) =>
    row(undefined, [devs.PulseCounter, { pin: "D2", every: 500, simulate: (t) => Math.floor((4 * t) / every) }]),
  turning: (every) =>
    row(
      f64,
      chip(devs.Encoder, { a: "D2", b: "D3", every: 500, simulate: (t) => Math.floor((8 * t) / every) }, "position"),
      [devs.RateOfChange],
    ),
  commanded: (every) =>
    coupled(({ add, connect }) => {
      const clock = add("clock", devs.Generator, { every });
      const half = add(
        "half",
        devs.map(u32, f64, (count) => (count % 8) / 8),
        { on },
      );
      connect(clock.out, half.in);
      connect(half.out, add("lamp", devs.Pwm, { on, pin: "D2", whenLost: "safe" }).duty);
    }),
};

/** And tested on these. */
export const UNSEEN = {
  control: (every) =>
    coupled({ outputs: { duty: f64 } }, ({ add, connect, outputs }) => {
      const input = add("input", devs.AnalogSensor, { on, pin: "D26", every, simulate: wave });
      const filter = add("filter", devs.ExponentialFilter, { on, weight: 0.2 });
      const ramp = add("ramp", Ramp, { on });
      const pid = add("pid", devs.Pid, { on, kp: 0.8, ki: 0.5, kd: 0.01, setpoint: 0.6 });
      connect(input.value, filter.in);
      connect(filter.out, ramp.in);
      connect(ramp.out, pid.measured);
      connect(pid.out, add("drive", devs.Pwm, { on, pin: "D2" }).duty);
      connect(pid.out, outputs.duty);
    }),
  switching: (every) =>
    row(
      bool,
      analog(every, signals.sine({ mean: 0.5, amplitude: 0.4, period: 500 })),
      [devs.MedianFilter, { length: 7 }],
      [devs.Threshold, { level: 0.5, band: 0.1 }, "in", "below"],
      [devs.Relay, { pin: "D2" }, "on", "switched"],
    ),
  humidity: (every) =>
    row(
      f64,
      chip(devs.SHT3x, { ...I2C, every: Math.max(every, 40) }, "humidity"),
      [devs.RateOfChange],
      [devs.Deadband, { band: 1 }],
    ),
  thermistor: (every) =>
    row(f64, chip(devs.Thermistor, { pin: "D27", every, oversample: 4 }, "celsius"), [
      devs.throttle(f64),
      { every: 5 * every },
    ]),
  echo: (every) =>
    coupled({ outputs: { out: u32 } }, ({ add, connect, outputs }) => {
      const delay = add("delay", devs.delay(u32), { on, by: 3 * every });
      connect(add("clock", devs.Generator, { every }).out, delay.in);
      connect(delay.out, outputs.out);
    }),
};
