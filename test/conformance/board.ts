import { atomic, bag, coupled, u16, type Model } from "chipdevs";
import { runOnBoard } from "../support/compiled.ts";
import { atomicPaths, atomicResult, caseModel, outputResults } from "./model.ts";
import type { Case, HasherState, Results } from "./model.ts";

/** Sends one port's inputs from inside the model, so that they share the first step of their instant. */
function player(entries: Case["inputs"]): Model {
  const times = entries.map(([time]) => time);
  const values = entries.map(([, , sent]) => sent);
  return atomic({
    outputs: { out: bag(u16, Math.max(1, ...values.map(({ length }) => length))) },
    state: { next: 0 },
    start: (m) => m.holdIn("playing", times[0] ?? Infinity),
    output(m) {
      for (const value of values[m.state.next]!) m.outputs.out.send(value);
    },
    internal: (m) => m.holdIn("playing", (times[++m.state.next] ?? Infinity) - m.now),
  });
}

export async function runCaseOnBoard(testCase: Case, run = runOnBoard): Promise<Results> {
  const declared = { outputs: Object.fromEntries(testCase.model.out.map((name) => [name, u16])) };
  const model = coupled(declared, ({ add, connect, outputs }) => {
    const ports = (name: string, child: Model) => add(name, child) as Record<string, never>;
    const network = ports("case", caseModel(testCase));
    for (const name of testCase.model.out) connect(network[name]!, outputs[name]!);
    for (const [index, name] of testCase.model.in.entries()) {
      connect(
        ports(`player${index}`, player(testCase.inputs.filter(([, port]) => port === name))).out!,
        network[name]!,
      );
    }
  });

  const { outputs, steps, components, fault } = await run(model, { until: testCase.endTime });
  if (fault) throw new Error(`${fault.path} at ${fault.time}: ${fault.problem}`);
  const atomics = atomicPaths(testCase.model, "case.").map(([name, path]) => [
    name,
    atomicResult(components![path]!.state as HasherState),
  ]);
  return { steps: steps!, atomics: Object.fromEntries(atomics), outputs: outputResults(outputs as never) };
}
