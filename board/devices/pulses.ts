// Sensors that count edges as they come, and are read at their own rate.
import { choose, demand, NOT_NEGATIVE, POSITIVE } from "../../runtime/model/checks.ts";
import { required } from "../../runtime/model/params.ts";
import { inputMode, type Pull } from "./digital.ts";
import { sensor } from "./sensor.ts";
import { onePin } from "./wiring.ts";

type Edge = "rising" | "falling";

const PULSE_PARAMS = { pin: required<string>(), pull: "up" as Pull, edge: "falling" as Edge, debounce: 0 };

function watcher(
  { pin, pull, edge, debounce }: { pin: string; pull: Pull; edge: Edge; debounce: number },
  onPulse: (edge: PinEdge) => void,
): () => void {
  const mode = inputMode(pull);
  choose("edge", edge, ["rising", "falling"]);
  demand({ debounce }, NOT_NEGATIVE);
  return () => {
    pinMode(pin, mode);
    setWatch(onPulse, pin, { repeat: true, edge, debounce });
  };
}

/** How many pulses there have been since the start. */
export const PulseCounter = sensor({
  params: PULSE_PARAMS,
  ports: ["count"],
  typical: 0,
  instant: true,
  driver(params) {
    const { pin, pull, debounce } = params;
    const tally = { count: 0 };
    return {
      wiring: onePin("pulse counter", pin, "interrupt", { pull, debounce }),
      setup: watcher(params, () => tally.count++),
      perform: () => tally.count,
    };
  },
});

/** Times are in seconds. */
interface Pulses {
  /** Whole periods from `since` to `latest`. It is -1 until a pulse begins the first. */
  periods: number;
  since: number;
  latest: number;
  hertz: number;
}

function frequencyOf(pulses: Pulses, timeout: number): number {
  const silence = getTime() - pulses.latest;
  if (pulses.periods > 0 && pulses.latest > pulses.since) {
    pulses.hertz = pulses.periods / (pulses.latest - pulses.since);
    pulses.since = pulses.latest;
    pulses.periods = 0;
  } else if (silence > timeout) {
    pulses.hertz = 0;
    pulses.periods = -1;
  } else if (silence * pulses.hertz > 1) return 1 / silence;
  return pulses.hertz;
}

/** Times whole periods between the pulses' interrupts. After `timeout` milliseconds without one, it reads 0. */
export const FrequencyMeter = sensor({
  params: { ...PULSE_PARAMS, timeout: 2000 },
  ports: ["hertz"],
  typical: 0,
  instant: true,
  driver(params) {
    const { pin, pull, timeout } = params;
    demand({ timeout }, POSITIVE);
    const pulses: Pulses = { periods: -1, since: 0, latest: 0, hertz: 0 };
    return {
      wiring: onePin("frequency meter", pin, "interrupt", { pull }),
      setup: watcher(params, (edge) => {
        pulses.latest = edge.time;
        if (!++pulses.periods) pulses.since = edge.time;
      }),
      perform: () => frequencyOf(pulses, timeout / 1000),
    };
  },
});

interface Shaft {
  a: boolean;
  b: boolean;
  position: number;
}

/** A bounce that repeats a level counts for nothing, and one that goes back and forth cancels itself. */
function follow(shaft: Shaft, a: string, b: string, mode: PinMode): void {
  pinMode(a, mode);
  pinMode(b, mode);
  shaft.a = digitalRead(a) > 0;
  shaft.b = digitalRead(b) > 0;
  const options = { repeat: true, edge: "both", debounce: 0 } as const;
  setWatch(
    (edge) => {
      if (edge.state !== shaft.a) shaft.position += (shaft.a = edge.state) === shaft.b ? -1 : 1;
    },
    a,
    options,
  );
  setWatch(
    (edge) => {
      if (edge.state !== shaft.b) shaft.position += (shaft.b = edge.state) === shaft.a ? 1 : -1;
    },
    b,
    options,
  );
}

/** A quadrature encoder's position since the start: four counts to a cycle, rising while `a` leads `b`. */
export const Encoder = sensor({
  params: { a: required<string>(), b: required<string>(), pull: "up" as Pull },
  ports: ["position"],
  typical: 0,
  instant: true,
  driver({ a, b, pull }) {
    const mode = inputMode(pull);
    const shaft: Shaft = { a: false, b: false, position: 0 };
    return {
      wiring: {
        device: "quadrature encoder",
        pins: { a: { pin: a, use: "interrupt" }, b: { pin: b, use: "interrupt" } },
        settings: { pull },
      },
      setup: () => follow(shaft, a, b, mode),
      perform: () => shaft.position,
    };
  },
});
