import { expect, test } from "vitest";
import { atomic, bag, coupled } from "chipdevs";
import { runAsMachineCode, runGenerated, runOnBoard, runOnKernel } from "./compiled.ts";

/** `[time, ...values]`, whose values arrive in one bag. */
export type Script = readonly (readonly [number, ...unknown[]])[];

export interface Case {
  readonly block;
  readonly params?: object;
  readonly given?: Record<string, Script>;
  /** Every message of each named output, as `[time, value]`. */
  readonly sends: Record<string, readonly (readonly [number, unknown])[]>;
}

export const UNTIL = 10_000;

export function player(type, script: Script) {
  const most = Math.max(...script.map((row) => row.length - 1));
  return atomic({
    outputs: { out: most > 1 ? bag(type, most) : type },
    state: { row: 0 },
    start: (m) => m.holdIn("playing", script[0][0]),
    output(m) {
      if (most === 1) m.outputs.out.send(script[m.state.row][1]);
      else
        for (let index = 1; index < script[m.state.row].length; index++) m.outputs.out.send(script[m.state.row][index]);
    },
    internal(m) {
      if (++m.state.row < script.length) m.holdIn("playing", script[m.state.row][0] - m.now);
    },
  });
}

export function rig({ block, params = {}, given = {} }: Omit<Case, "sends">) {
  const outputs = Object.fromEntries(block.outputs.map(({ name, type }) => [name, type]));
  return coupled({ outputs }, (root) => {
    const it = root.add("it", block, params);
    for (const [name, script] of Object.entries(given)) {
      const { type } = block.inputs.find((input) => input.name === name);
      root.connect(root.add(`to-${name}`, player(type, script)).out, it[name]);
    }
    for (const name in outputs) root.connect(it[name], root.outputs[name]);
  });
}

const rounded = (value) => (typeof value === "number" ? Number(value.toPrecision(12)) : value);

export function sentOn(trace, port: string) {
  return trace.outputs.filter((output) => output.port === port).map(({ time, value }) => [time, rounded(value)]);
}

/** Each case against its worked values and as compiled, as machine code, and on the real interpreter. */
export function testCases(cases: Record<string, Case>, until = UNTIL) {
  test.each(Object.entries(cases))("%s", (_, testCase) => {
    const trace = runOnKernel(rig(testCase), { until });
    expect(trace.fault).toBeUndefined();
    for (const [port, messages] of Object.entries(testCase.sends)) expect(sentOn(trace, port), port).toEqual(messages);
    expect(runGenerated(rig(testCase), { until })).toEqual(trace);
  });

  test("machine code gives the same in every case, with nothing left as script", async () => {
    for (const [name, testCase] of Object.entries(cases)) {
      const { trace, scripted } = await runAsMachineCode(rig(testCase), { until }, "core");
      expect(trace, name).toEqual(runOnKernel(rig(testCase), { until }));
      // A player of records is script, since its rows hold both a time and an object.
      expect(
        scripted.filter(({ file }) => !file.endsWith("worked-cases.ts")),
        name,
      ).toEqual([]);
    }
  });

  test("the real interpreter gives the same in every case", { tags: "espruino-linux" }, async () => {
    for (const testCase of Object.values(cases)) {
      expect(await runOnBoard(rig(testCase), { until })).toEqual(runOnKernel(rig(testCase), { until }));
    }
  });
}
