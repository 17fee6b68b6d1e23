// Whatever the kernel checks, the compiled code checks too.
import { activity, atomic, bool, f64, failure, record, text, u8 } from "chipdevs";
import { describe, expect, it } from "vitest";
import { runOnBoard, runOnCore, runOnKernel } from "../support/compiled.ts";
import { runBoardInTime, runKernelInTime } from "../support/real-time.ts";

const sender = (type, state, output) =>
  atomic({ outputs: { out: type }, state, start: (m) => m.holdIn("sending", 1), output });

async function agreed(model, scenario = { until: 2 }) {
  const trace = await runOnBoard(model, scenario);
  expect(trace).toEqual(runOnKernel(model, scenario));
  expect(await runOnCore(model, scenario)).toEqual(trace);
  return trace;
}

const asking = (answer) =>
  atomic({
    outputs: { out: f64 },
    state: { got: 0 },
    activities: () => ({ ask: activity({ result: u8, start: (job) => void answer(job) }) }),
    start: (m) => m.holdIn("asking", 5, m.activities.ask),
    external(m) {
      m.state.got = m.activities.ask.result.last;
      m.holdIn("sending", 1);
    },
    output: (m) => m.outputs.out.send(Number(m.state.got === 255)),
  });

describe("on a board as in the kernel", { tags: "espruino-linux" }, () => {
  it.each([
    ["a cause that is not a failure", failure, "overheated", "overheated is not one of"],
    ["a record with a misspelt field", record({ level: u8 }), { levle: 1 }, "not undefined"],
    ["text on a number's port", f64, "12", "not string"],
    ["null on a bool", bool, null, "not null"],
  ])("%s is a fault", async (_, type, value, problem) => {
    const { fault } = await agreed(sender(type, { value }, (m) => m.outputs.out.send(m.state.value)));
    expect(fault).toEqual({ path: "model", time: 1, problem: expect.stringContaining(problem) });
  });

  it("a message that finds its bag full leaves the first in it", async () => {
    const model = sender(f64, { value: 1 }, (m) => {
      m.outputs.out.send(m.state.value);
      try {
        m.outputs.out.send(2);
      } catch {
        return;
      }
    });
    expect((await agreed(model)).outputs.map(({ value }) => value)).toEqual([1]);
  });

  it("text from an input is read as a decimal", async () => {
    const model = atomic({
      inputs: { field: text(8) },
      outputs: { out: f64 },
      state: { value: 0 },
      external(m) {
        m.state.value = (m.inputs.field.last as never) * 1;
        m.holdIn("sending", 0);
      },
      output: (m) => m.outputs.out.send(m.state.value),
    });
    const { outputs } = await agreed(model, { until: 2, inputs: [[1, "field", "045"]] });
    expect(outputs.map(({ value }) => value)).toEqual([45]);
  });

  it("a driver's result is brought within its type", async () => {
    const model = asking((job) => job.resolve(300.5));
    const outcome = await runBoardInTime(model, 9);
    expect(outcome).toEqual(runKernelInTime(model, 9));
    expect(outcome.messages).toEqual([expect.stringMatching(/ 0 0\+1072693248$/)]);
  });

  it.each([
    ["result", (job) => job.resolve(undefined)],
    ["cause", (job) => job.fail("overheated")],
  ])("a driver's wrong %s is its activity's fault", async (_, answer) => {
    const outcome = await runBoardInTime(asking(answer), 9);
    expect(outcome).toEqual(runKernelInTime(asking(answer), 9));
    expect(outcome.fault).toMatch(/^\S*ask /);
  });
});
