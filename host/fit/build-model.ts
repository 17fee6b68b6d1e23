// The `build` command.
import { profileNamed } from "../../board/profiles/index.ts";
import { UserError } from "../../runtime/errors.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { partition } from "../../runtime/network/partition.ts";
import { loadModel } from "../load-model.ts";
import { parseBaud } from "../transport/index.ts";
import { buildFitting, misfit } from "./index.ts";
import { loadOf, loadProblems } from "./load.ts";
import { wiresOf } from "./pins.ts";
import { formatReport } from "./report.ts";
import { measureWorkloads } from "./workload.ts";

export interface BuildOptions {
  readonly board: string;
  readonly node?: string;
  readonly baud?: string;
  readonly wifi?: boolean;
  readonly jit?: boolean;
}

export async function buildModel(file: string, options: BuildOptions): Promise<void> {
  const profile = profileNamed(options.board);
  const givenBaud = options.baud === undefined ? undefined : parseBaud(options.baud);
  const baud = options.wifi ? undefined : (givenBaud ?? (profile.console.pins && profile.console.baud));
  const parts = partition(flatten(await loadModel(file)));
  const nodes = options.node === undefined ? [...parts.boards.keys()] : [options.node];
  if (!nodes.length) throw new UserError('nothing in the model is on a board; place a component with { on: "name" }');

  const workloads = measureWorkloads(parts);
  for (const node of nodes) {
    const { firmware, footprint } = await buildFitting(
      parts,
      node,
      profile,
      options.wifi ? "wifi" : "serial",
      options.jit,
    );
    const load = typeof workloads === "string" ? workloads : loadOf(workloads.get(node)!, profile, baud);
    if (node !== nodes[0]) console.log();
    console.log(formatReport({ node, profile, footprint, load, baud, wires: wiresOf(firmware.network) }));
    const problems = typeof load === "string" ? [] : loadProblems(load);
    if (problems.length) throw misfit(node, profile, problems);
  }
}
