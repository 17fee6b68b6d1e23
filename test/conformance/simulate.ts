import { Simulation } from "chipdevs";
import { atomicPaths, atomicResult, caseModel, outputResults } from "./model.ts";
import type { Case, HasherState, OutputMessage, Results } from "./model.ts";

export function simulateCase(testCase: Case): Results {
  const simulation = new Simulation(caseModel(testCase));
  for (const [time, port, values] of testCase.inputs) for (const value of values) simulation.inject(port, value, time);

  const messages: OutputMessage[] = [];
  let steps = 0;
  let step = 0;
  simulation.onOutput(({ time, port, value }) => messages.push({ time, step, port, value: value as number }));
  for (; simulation.next <= testCase.endTime; steps++) {
    step = steps > 0 && simulation.next === simulation.now ? step + 1 : 0;
    simulation.step();
  }

  const atomics = atomicPaths(testCase.model).map(([name, path]) => [
    name,
    atomicResult(simulation.component(path).state as unknown as HasherState),
  ]);
  return { steps, atomics: Object.fromEntries(atomics), outputs: outputResults(messages) };
}
