import type { Model } from "chipdevs";
import { bundle } from "../../host/build/bundle.ts";
import { compileFirmware, type Firmware } from "../../host/build/firmware.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { partition } from "../../runtime/network/partition.ts";

const NO_TRACER = {
  code: 'export { advance } from "chipdevs:model"; export function traceAgainst() {} export function readTrace() {}',
};

/** Firmware with a stub for its tracer. Nothing can then set the model's taps, so the bundler drops those too. */
export async function buildWithoutTracer(model: Model, node: string): Promise<Firmware> {
  const { bundle: options, finish } = compileFirmware(partition(flatten(model)), node, { form: "script" });
  return finish(await bundle({ ...options, modules: { ...options.modules, "chipdevs:tracing": NO_TRACER } }));
}
