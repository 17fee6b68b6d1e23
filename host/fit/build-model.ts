// The `build` command.
import { profileNamed } from "../../board/profiles/index.ts";
import { UserError } from "../../runtime/errors.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { partition } from "../../runtime/network/partition.ts";
import { loadModel } from "../load-model.ts";
import { checkBoards, openProject } from "../project/project.ts";
import { parseBaud } from "../transport/index.ts";
import { buildFitting, misfit } from "./index.ts";
import { loadOf, loadProblems } from "./load.ts";
import { wiresOf } from "./pins.ts";
import { formatReport } from "./report.ts";
import { measureWorkloads } from "./workload.ts";

export interface BuildOptions {
  readonly board?: string;
  readonly node?: string;
  readonly baud?: string;
  readonly wifi?: boolean;
  readonly jit?: boolean;
}

export async function buildModel(named: string | undefined, options: BuildOptions): Promise<void> {
  const project = await openProject(named);
  const parts = partition(flatten(await loadModel(project.model)));
  checkBoards(project, [...parts.boards.keys()]);
  const nodes = options.node === undefined ? [...parts.boards.keys()] : [options.node];
  if (!nodes.length) throw new UserError('nothing in the model is on a board; place a component with { on: "name" }');

  const workloads = measureWorkloads(parts);
  for (const node of nodes) {
    const { board = "virtual", baud: rate, wifi, jit } = { ...project.boards.get(node), ...options };
    const profile = profileNamed(board);
    const givenBaud = rate === undefined ? undefined : parseBaud(rate);
    const baud = wifi ? undefined : (givenBaud ?? (profile.console.pins && profile.console.baud));
    const { firmware, footprint } = await buildFitting(parts, node, profile, wifi ? "wifi" : "serial", jit);
    const load = typeof workloads === "string" ? workloads : loadOf(workloads.get(node)!, profile, baud);
    if (node !== nodes[0]) console.log();
    console.log(formatReport({ node, profile, footprint, load, baud, wires: wiresOf(firmware.network) }));
    const problems = typeof load === "string" ? [] : loadProblems(load);
    if (problems.length) throw misfit(node, profile, problems);
  }
}
