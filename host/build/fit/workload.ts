import { messageOf, UserError } from "../../../runtime/errors.ts";
import { Kernel } from "../../../runtime/kernel/kernel.ts";
import { payloadLength } from "../../../runtime/protocol/layout.ts";
import { isTask, pathOf, type Network, type Port } from "../../../runtime/network/network.ts";
import type { Partition } from "../../../runtime/network/partition.ts";
import type { Share } from "../../../runtime/network/share.ts";
import { toTicks, type Ticks } from "../../../runtime/time.ts";

/** What passes between a board and the rest of the model, in a short simulation. */
export interface Workload {
  seconds: number;
  /** In each second. */
  readonly sent: Traffic;
  readonly received: Traffic;
  readonly cues: Cue[];
  /** Messages that go into its log. */
  loggedPerDay: number;
  /** How many each of the board's atoms has. */
  readonly transitions: number[];
}

export interface Traffic {
  messages: number;
  /** Characters of payload. */
  payload: number;
}

/** A message on one of the board's channels, or a quantity at the sensor with this path. */
export interface Cue {
  readonly time: Ticks;
  readonly to: number | string;
  readonly value: unknown;
}

const SECONDS = 10;
/** Enough to show the rates of a model that is too busy to simulate for the whole time. */
const MOST_STEPS = 20_000;
/** A log may have a message only every few hours. */
const DAY = toTicks(86_400_000);
const MOST_STEPS_IN_DAY = 200_000;
const NO_INPUT = { next: Infinity };

/** Simulates the whole model for a short while, with twins for its devices. If that stops, gives the reason instead. */
export function measureWorkloads({ whole, boards }: Partition): Map<string, Workload> | string {
  const kernel = new Kernel(whole);
  const workloads = new Map([...boards].map(([node, share]) => [node, observe(kernel, share)]));
  try {
    kernel.start();
    const limit = toTicks(SECONDS * 1000);
    const isCut = kernel.advanceBefore(NO_INPUT, limit + 1, MOST_STEPS) === MOST_STEPS;
    for (const workload of workloads.values()) toRates(workload, (isCut ? kernel.now / limit : 1) * SECONDS);
    for (const [node, { logs }] of boards)
      if (logs.size > 0) workloads.get(node)!.loggedPerDay = perDay(whole, logs.keys());
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return messageOf(error);
  }
  return workloads;
}

function perDay(whole: Network, ports: Iterable<Port>): number {
  const kernel = new Kernel(whole);
  let messages = 0;
  for (const port of ports) kernel.observe(port, (_, time) => time > 0 && messages++);
  kernel.start();
  const isCut = kernel.advanceBefore(NO_INPUT, DAY + 1, MOST_STEPS_IN_DAY) === MOST_STEPS_IN_DAY;
  return isCut && messages > 0 ? (messages * DAY) / kernel.now : messages;
}

function observe(kernel: Kernel, { network, entrances }: Share): Workload {
  const [sent, received] = [0, 0].map((zero) => ({ messages: zero, payload: zero })) as [Traffic, Traffic];
  const cues: Cue[] = [];

  function meter(port: Port, traffic: Traffic): void {
    const length = payloadLength(port.type);
    kernel.observe(port, (_, time) => {
      // What happens once, at the start, is no rate.
      if (time === 0) return;
      traffic.messages++;
      traffic.payload += length;
    });
  }

  function record(port: Port, to: Cue["to"]): void {
    kernel.observe(port, (value, time) => cues.push({ time, to, value: structuredClone(value) }));
  }

  for (const outlet of network.outlets) meter(outlet, sent);
  for (const [channel, { source, isControl }] of entrances.entries()) {
    if (isControl) continue;
    meter(source, received);
    record(source, channel);
  }
  for (const task of network.atoms.filter(isTask)) if (task.activity.wiring) record(task.inputs[0]!, pathOf(task));
  const places = new Map(network.atoms.map((atom, place) => [atom, place]));
  const transitions = network.atoms.map(() => 0);
  kernel.observeTransitions((atom) => places.has(atom) && transitions[places.get(atom)!]!++);
  return { seconds: 0, sent, received, cues, transitions, loggedPerDay: 0 };
}

function toRates(workload: Workload, seconds: number): void {
  workload.seconds = seconds;
  for (const traffic of [workload.sent, workload.received]) {
    traffic.messages /= seconds;
    traffic.payload /= seconds;
  }
}
