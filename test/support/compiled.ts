// Runs one model through both engines, giving traces that can be compared exactly.
import { runInNewContext } from "node:vm";
import { transformSync } from "esbuild";
import type { Model } from "chipdevs";
import { takeValue } from "../../host/boards/link/trace-values.ts";
import { withScripted } from "../../host/build/scripted.ts";
import { runMachineCode, type Processor } from "./machine-code.ts";
import { bundle } from "../../host/build/bundle.ts";
import { compileProgram, type ProgramOptions } from "../../host/build/program/index.ts";
import { packageFile } from "../../host/support/package-files.ts";
import { ModelFault } from "../../runtime/errors.ts";
import { Kernel } from "../../runtime/kernel/kernel.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { isTask, pathOf, type Network } from "../../runtime/network/network.ts";
import { FAULTS } from "../../runtime/realtime/faults.ts";
import { toMilliseconds, toTicks } from "../../runtime/time.ts";
import { runOnEspruino } from "./espruino.ts";
import { printed } from "./printed.ts";

/** Asks for the module that machine code is made from, which is script too. */
type Machine = ProgramOptions["machine"];

export interface Scenario {
  readonly until: number;
  readonly from?: number;
  /** At rising times. As in real time, one that would share an instant with anything else is left out. */
  readonly inputs?: readonly (readonly [time: number, port: string, value: unknown])[];
}

export interface Trace {
  /** Steps are counted from 0 within their time. */
  outputs: { step: number; time: number; port: string; value: unknown }[];
  steps?: number;
  components?: Record<string, { phase: string; state: unknown; due: number }>;
  fault?: { path: string; time: number; problem: string };
}

/** What the two engines have in common. It runs on the board too, as text. */
function drive(program, until: number, inputs): void {
  for (const [time, inlet, value] of inputs) {
    if (program.advance(time - 1) > time) program.inlets[inlet](value, time);
  }
  program.advance(until);
}

function ticksOf(network: Network, { until, from = 0, inputs = [] }: Scenario) {
  const inlet = (name: string) => network.inlets.findIndex((port) => port.name === name);
  return [
    toTicks(from),
    toTicks(until),
    inputs.map(([time, port, value]) => [toTicks(time), inlet(port), value]),
  ] as const;
}

function finish(network: Network, trace: Trace, steps: number, statusOf: (index: number) => never): Trace {
  // Within a step, only the order on each port is defined.
  trace.outputs.sort((a, b) => a.time - b.time || a.step - b.step || a.port.localeCompare(b.port));
  if (trace.fault) return { outputs: trace.outputs.filter(({ time }) => time < trace.fault!.time), fault: trace.fault };
  const components = network.atoms.flatMap((atom, index) => {
    if (isTask(atom)) return [];
    const { phase, state, due } = statusOf(index);
    return [[pathOf(atom), { phase, state: plain(state), due }]];
  });
  return { ...trace, steps, components: Object.fromEntries(components) };
}

/** JSON would round on Espruino, so numbers travel as their bits. */
function plain(value, toBits?) {
  if (typeof value === "number") return toBits ? { bits: toBits(value) } : value + 0;
  if (typeof value !== "object" || value === null) return value;
  const copy = value.length === undefined ? {} : [];
  for (const key of Object.keys(value)) copy[key] = plain(value[key], toBits) ?? (value.length ? null : value[key]);
  return copy;
}

/** The kernel adds the port's name to a problem, and a board does not. */
const firstCause = (error): Error => (error.cause ? firstCause(error.cause) : error);

/** Activities run for real, as they do in compiled code. */
export function runOnKernel(model: Model, scenario: Scenario): Trace {
  const network = flatten(model);
  const trace: Trace = { outputs: [] };
  let [steps, step, instant] = [0, 0, -1];
  const runStep = (time: number) => {
    [steps, step, instant] = [steps + 1, time === instant ? step + 1 : 0, time];
    kernel.step(time);
  };
  const kernel = new Kernel(network, {
    executor: () => undefined as never,
    outlet: (index, value, time) =>
      trace.outputs.push({ step, time: toMilliseconds(time), port: network.outlets[index]!.name, value: plain(value) }),
  });
  const counted = {
    advance(limit: number) {
      while (kernel.next <= limit) runStep(kernel.next);
      return kernel.next;
    },
    inlets: network.inlets.map((_, index) => (value: unknown, time: number) => {
      kernel.inject(index, value);
      runStep(time);
    }),
  };
  const times = ticksOf(network, scenario);
  try {
    kernel.start(times[0]);
    drive(counted, times[1], times[2]);
  } catch (error) {
    if (!(error instanceof ModelFault)) throw error;
    const problem = FAULTS.find((sentence) => error.message.includes(sentence)) ?? firstCause(error).message;
    trace.fault = { path: error.path, time: error.time, problem };
  }
  return finish(network, trace, steps, (index) => kernel.statusOf(network.atoms[index]!) as never);
}

/** The tracer's modules, in whose place the harness takes each status as it is. */
const TRACING = {
  [packageFile("board/firmware/tracing/machine.ts")]: {
    code: "export var isTracing = false; export function tap() {}",
  },
  [packageFile("board/firmware/tracing/values.ts")]: {
    code: 'export function encode(status) { globalThis.status = status; return "taken"; }',
  },
};

function harness(network: Network, scenario: Scenario, machine: Machine, isNative = false) {
  const now = machine ? "stepTime()" : "globalThis.now()";
  const program = compileProgram(network, {
    machine,
    slotOf: () => undefined,
    preamble: "export var steps = 0; var step = 0, instant = -1;",
    beforeStep: `steps++; step = ${now} === instant ? step + 1 : 0; instant = ${now};`,
    outlet: (index, value, time) => `globalThis.report(["output", step, ${time}, ${index}, ${value}]);`,
  });
  const times = ticksOf(network, scenario);
  const statuses = network.atoms.map((atom, index) =>
    isTask(atom) ? 0 : `() => ${machine ? "((text) => globalThis.status ?? [text])" : ""}(statusOf(${index}))`,
  );
  const main = `
    import { advance, faultOf, inlets, ${machine ? "statusOf, stepTime" : "probe"}, start, steps } from "program";
    ${isNative ? `import { startMachineCode } from ${JSON.stringify(packageFile("board/firmware/machine-code.ts"))}; startMachineCode();` : ""}
    ${drive} ${plain}
    const words = new Uint32Array(2), cell = new Float64Array(words.buffer);
    const toBits = (number) => ((cell[0] = number), [words[0], words[1]]);
    globalThis.report = (row) => print(JSON.stringify(plain(row, toBits)));
    ${machine ? "const now = stepTime;" : "const { statusOf, now } = probe();"}
    const statuses = [${statuses}];
    globalThis.now = now;
    // In a list, JSON would turn undefined into null.
    const byPlace = (cells) => Object.fromEntries(cells.map((cell, place) => [place, cell]));
    try {
      start(${times[0]});
      drive({ advance, inlets }, ${JSON.stringify(times.slice(1)).slice(1, -1)});
      for (const status of statuses) globalThis.report(["status", steps, status && byPlace(status())]);
    } catch (error) {
      globalThis.report(["fault", faultOf(), error.message]);
    }`;
  return { program, main };
}

/** Reads a status as a tracer is given it. */
function readStatus({ timed, phases, fields }, byPlace, isEncoded) {
  const cells = isEncoded
    ? takeValue(byPlace[0].split(",").reverse()).map((cell) => plain(cell))
    : Object.assign([], byPlace);
  const due = timed ? cells.shift() : Infinity;
  const phase = phases ? phases[due < Infinity ? 0 : 1] : cells.shift();
  return { due, phase, state: fields ? Object.fromEntries(fields.map((name, at) => [name, cells[at]])) : cells[0] };
}

function readTrace(network: Network, layouts, output: string, isEncoded = false): Trace {
  const fromBits = (_: string, value) =>
    value?.bits ? new Float64Array(new Uint32Array(value.bits).buffer)[0]! + 0 : value;
  const trace: Trace = { outputs: [] };
  const statuses: never[] = [];
  let steps = 0;
  for (const line of output.split("\n").filter(Boolean)) {
    if (!line.startsWith("[")) throw new Error(`the program printed: ${output}`);
    const [kind, ...row] = JSON.parse(line, fromBits);
    if (kind === "output") {
      trace.outputs.push({
        step: row[0],
        time: toMilliseconds(row[1]),
        port: network.outlets[row[2]]!.name,
        value: row[3],
      });
    } else if (kind === "status") [steps, statuses[statuses.length]] = row;
    else {
      const { atom, time, code } = row[0];
      trace.fault = { path: pathOf(network.atoms[atom]!), time: toMilliseconds(time), problem: FAULTS[code] ?? row[1] };
    }
  }
  return finish(network, trace, steps, (index) => readStatus(layouts[index], statuses[index], isEncoded) as never);
}

/** Through the whole build, on the real interpreter. */
export async function runOnBoard(model: Model, scenario: Scenario, machine?: Machine): Promise<Trace> {
  const network = flatten(model);
  const { program, main } = harness(network, scenario, machine);
  const { code } = await bundle({ entry: "main", modules: { ...TRACING, program, main: { code: main } } });
  return readTrace(network, program.statuses, await runOnEspruino(code));
}

/** As machine code, but for the components that are named and those that cannot be. */
export async function runAsMachineCode(
  model: Model,
  scenario: Scenario,
  processor: Processor,
  asScript: Iterable<number> = [],
) {
  const network = flatten(model);
  const built = await withScripted(network, async (scripted) => {
    const { program, main } = harness(network, scenario, { scripted: new Set([...asScript, ...scripted]) }, true);
    const [taps] = Object.entries(TRACING);
    const modules = { ...Object.fromEntries([taps]), program, main: { code: main } };
    return {
      ...(await bundle({ entry: "main", modules, machine: { scratchBytes: 2000 } })),
      statuses: program.statuses,
    };
  });
  const trace = readTrace(network, built.statuses, await runMachineCode(built, processor), true);
  return { trace, scripted: built.layout!.scripted };
}

/** On the bare core, with whatever has to be script beside it. */
export async function runOnCore(model: Model, scenario: Scenario): Promise<Trace> {
  return (await runAsMachineCode(model, scenario, "core")).trace;
}

/** The generated module as it stands, which is quick enough to try on hundreds of models. */
export function runGenerated(model: Model, scenario: Scenario, machine?: Machine): Trace {
  const network = flatten(model);
  const { program, main } = harness(network, scenario, machine);
  const lines: string[] = [];
  const globals = {
    print: (line: string) => lines.push(line),
    E: { clip: (value: number, min: number, max: number) => Math.min(Math.max(value, min), max) },
  };
  const script = (code: string) => transformSync(code, { format: "cjs" }).code;
  const modules = Object.entries({ ...(machine && TRACING), program, main: { code: main } }).map(
    ([name, module]) =>
      `(function (module) { ${script(printed(module))}; loaded[${JSON.stringify(name)}] = module.exports; })({});`,
  );
  runInNewContext(`var loaded = {}, require = (name) => loaded[name]; ${modules.join("")}`, globals);
  return readTrace(network, program.statuses, lines.join("\n"));
}
