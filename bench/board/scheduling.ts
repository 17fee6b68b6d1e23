import { strictEqual } from "node:assert";
import { readFileSync } from "node:fs";
import { bundle } from "../../host/build/bundle.ts";
import { minify } from "./minify.ts";
import { compileProgram } from "../../host/build/program/index.ts";
import { packageFile } from "../../host/support/package-files.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { toTicks } from "../../runtime/time.ts";
import type { Figures } from "../figures.ts";
import { timeBatches, type Interpreter } from "./interpreter.ts";
import { FAN_OUT, PIPELINE, SIMULTANEOUS } from "./models.ts";
import { modelOf, periodOf, rewireTextbook, sumAfter, transitionsPerCycle, type Shape } from "./models.ts";

const LONG_PIPELINE: Shape = { ...PIPELINE, stages: 58 };

/** Seconds for each transition. */
async function cost(interpreter: Interpreter, script: string, shape: Shape, cycles: number): Promise<number> {
  const { seconds, result } = await timeBatches(interpreter, script);
  strictEqual(result, sumAfter(cycles * interpreter.batches, shape));
  return seconds / cycles / transitionsPerCycle(shape);
}

async function compiled(interpreter: Interpreter, shape: Shape, traceable = false): Promise<number> {
  const cycles = Math.ceil(200 / transitionsPerCycle(shape));
  const period = toTicks(periodOf(shape));
  const program = compileProgram(flatten(modelOf(shape)), {
    outlet: () => "",
    slotOf: ({ id }) => (traceable ? id : undefined),
  });
  const { timed, phases, fields } = program.statuses[0]!;
  const sumPlace = Number(timed ?? false) + Number(!phases) + fields!.indexOf("sum");
  const main = `
    import { advance, probe, start } from "program";
    const { statusOf } = probe(), status = () => statusOf(0);
    let until = ${period - 1};
    start(0);
    globalThis.batch = () => (advance((until += ${cycles * period})), status()[${sumPlace}]);`;
  return cost(
    interpreter,
    (await bundle({ entry: "main", modules: { program, main: { code: main } } })).code,
    shape,
    cycles,
  );
}

async function textbook(interpreter: Interpreter, shape: Shape): Promise<number> {
  const baseline = readFileSync(packageFile("bench/baselines/pipeline-textbook.js"), "utf8");
  const script = `${baseline}${shape === PIPELINE ? "" : rewireTextbook(shape)} globalThis.batch = function () { return run(1); };`;
  return cost(interpreter, (await minify(script)).code, shape, 1);
}

export async function measureScheduling(interpreter: Interpreter): Promise<Figures> {
  const pipeline = await compiled(interpreter, PIPELINE);
  const baseline = await textbook(interpreter, PIPELINE);
  const simultaneous = await compiled(interpreter, SIMULTANEOUS);
  return {
    pipelineMicroseconds: pipeline * 1e6,
    pipelineVsTextbook: baseline / pipeline,
    growth: (await compiled(interpreter, LONG_PIPELINE)) / pipeline,
    fanOutVsTextbook: (await textbook(interpreter, FAN_OUT)) / (await compiled(interpreter, FAN_OUT)),
    simultaneousVsTextbook: (await textbook(interpreter, SIMULTANEOUS)) / simultaneous,
    // Tracing's best and worst case: steps that are all fused, and steps that all pass the taps.
    tracingIdlePipelineVsNone: (await compiled(interpreter, PIPELINE, true)) / pipeline,
    tracingIdleSimultaneousVsNone: (await compiled(interpreter, SIMULTANEOUS, true)) / simultaneous,
  };
}
