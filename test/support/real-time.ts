// Runs one model through both engines as they are shipped: under the executor, with lasting activities, and compiled
// for tracing but not for inspection. The clock is made up, and jumps from timer to timer.
import type { Model } from "chipdevs";
import { bundle } from "../../host/build/bundle.ts";
import { compileProgram, type ProgramOptions } from "../../host/build/program/index.ts";
import { tapsOf } from "../../host/contracts/taps.ts";
import { packageFile } from "../../host/support/package-files.ts";
import { Kernel } from "../../runtime/kernel/kernel.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { pathOf } from "../../runtime/network/network.ts";
import { startExecutor } from "../../runtime/realtime/executor.ts";
import { runOnEspruino } from "./espruino.ts";

/** Each message that left the model, as its time, its port and the bits of its numbers, and where it stopped if it did. */
export interface Outcome {
  readonly messages: string[];
  readonly fault?: string;
}

/** It runs on the board too, as text. Activities find the clock in `globals`. */
function run(globals, startExecutor, advance, start, onFault, milliseconds: number): void {
  const timers = [];
  let now = 0;
  const setTimer = (action, delay) => {
    const timer = { action, due: now + Math.max(delay, 0) / 1000 };
    const later = timers.findIndex((other) => other.due > timer.due);
    timers.splice(later < 0 ? timers.length : later, 0, timer);
    return timer;
  };
  const clearTimer = (timer) => void (timer.action = undefined);
  globals.setTimeout = setTimer;
  globals.clearTimeout = clearTimer;
  const executor = startExecutor(advance, () => now, setTimer, clearTimer, onFault, 1e6, 0, 16);
  try {
    start(() => executor);
  } catch (thrown) {
    return onFault(thrown);
  }
  while (timers.length && timers[0].due < milliseconds / 1000) {
    const timer = timers.shift();
    now = timer.due;
    if (timer.action) timer.action();
  }
}

function message(time: number, port: number, value): string {
  const bits = (x) =>
    x !== x ? "NaN" : [].slice.call(new Uint32Array(new Float64Array([x === 0 ? 0 : x]).buffer)).join("+");
  const parts = typeof value === "object" ? Object.keys(value).map((key) => value[key]) : [value];
  return [bits(time), port].concat(parts.map((part) => (typeof part === "number" ? bits(part) : part))).join(" ");
}

/** Within an instant, the engines may take the ports in another order. Those of a fault's instant may not all be sent. */
function outcome(lines: string[]): Outcome {
  const [, path, time] = lines.find((line) => line.startsWith("fault"))?.split(" ") ?? [];
  const instantAndPort = (line: string) => line.split(" ", 2).join();
  const messages = lines
    .filter((line) => !line.startsWith("fault") && line.split(" ")[0] !== time)
    .sort((a, b) => instantAndPort(a).localeCompare(instantAndPort(b)));
  return { messages, ...(path && { fault: `${path} ${time}` }) };
}

export function runKernelInTime(model: Model, milliseconds: number): Outcome {
  const lines = [];
  let executor;
  const kernel = new Kernel(flatten(model), {
    executor: () => executor(),
    outlet: (port, value, time) => lines.push(message(time, port, value)),
  });
  // The kernel also names the port of an activity's wrong outcome.
  const onFault = ({ path }) =>
    lines.push(`fault ${path.replace(/\.(result|failure)$/, "")} ${message(kernel.now, 0, 0)}`);
  const { setTimeout, clearTimeout } = globalThis;
  try {
    run(
      globalThis,
      startExecutor,
      kernel.advance,
      (given) => ((executor = given), kernel.start(0)),
      onFault,
      milliseconds,
    );
  } finally {
    Object.assign(globalThis, { setTimeout, clearTimeout });
  }
  return outcome(lines);
}

export async function runBoardInTime(
  model: Model,
  milliseconds: number,
  machine?: ProgramOptions["machine"],
): Promise<Outcome> {
  const network = flatten(model);
  const slots = new Map(tapsOf(network).map(({ port }, index) => [port, network.atoms.length + index]));
  const program = compileProgram(network, {
    outlet: (port, value, time) => `globalThis.report(${time}, ${port}, ${value});`,
    ...(machine ? { machine } : { slotOf: (port) => slots.get(port) }),
  });
  const main = `
    import { startExecutor } from ${JSON.stringify(packageFile("runtime/realtime/executor.ts"))};
    import { advance, faultOf, ${machine ? "" : "probe,"} start } from "program";
    ${run} ${message}
    ${machine ? "" : "globalThis.probe = probe;"}
    globalThis.report = (time, port, value) => print(message(time, port, value));
    const paths = ${JSON.stringify(network.atoms.map(pathOf))};
    const onFault = () => print("fault", paths[faultOf().atom], message(faultOf().time, 0, 0));
    run(globalThis, startExecutor, advance, (executor) => start(0, executor), onFault, ${milliseconds});`;
  const { code } = await bundle({ entry: "main", modules: { program, main: { code: main } } });
  return outcome((await runOnEspruino(code)).split("\n").filter(Boolean));
}
