// The boards that `dev` keeps flashed: virtual ones, which last as long as it does, or real ones.
import { UserError } from "../../../../runtime/errors.ts";
import type { Network } from "../../../../runtime/network/network.ts";
import { boardsOf, partition } from "../../../../runtime/network/partition.ts";
import type { Board, VirtualBoards } from "../../../boards/provider/boards.ts";
import { virtualProgram, type RealTimeProgram } from "../../../boards/provider/programs.ts";
import { THIS_COMPUTER, type Computer } from "../../../boards/transport/discovery.ts";
import type { Project } from "../../../load/project/project.ts";
import { boardFor, programFor, workloadsOf } from "../flash.ts";
import { findHardware } from "../hardware.ts";

/** A board, and the program that has been built for it but not yet installed. */
export interface Target {
  readonly board: Board;
  readonly program: RealTimeProgram;
  /** Where a real board is. */
  readonly place?: string;
}

export interface Release {
  readonly targets: readonly Target[];
  /** The address that Wi-Fi boards dial. */
  readonly listen?: string | undefined;
}

export async function buildForVirtual(virtual: VirtualBoards, project: Project, network: Network): Promise<Release> {
  const nodes = boardsOf(network);
  const parts = partition(network, new Set(nodes));
  const targets = nodes.map(async (node) => {
    const [board, program] = await Promise.all([
      virtual.boardOf(node),
      virtualProgram(parts, node, project.boards.get(node)),
    ]);
    return { board, program };
  });
  return { targets: await Promise.all(targets) };
}

export class RealTargets {
  /** By where it is, with the rate that was set for it. */
  private readonly boards = new Map<string, { board: Board; baud: string | undefined }>();
  private readonly confirmed = new Set<string>();
  /** The user is asked once about a port, and not at every save. */
  private readonly computer: Computer = {
    ...THIS_COMPUTER,
    confirm: async (question) => {
      if (!this.confirmed.has(question) && (await THIS_COMPUTER.confirm(question))) this.confirmed.add(question);
      return this.confirmed.has(question);
    },
  };

  constructor(private readonly given: { readonly port?: string; readonly baud?: string }) {}

  async build(opened: Project, network: Network): Promise<Release> {
    const parts = partition(network);
    const nodes = [...parts.boards.keys()];
    const project = this.withGiven(opened, nodes);
    const { ports, listen } = await findHardware(project, nodes, this.computer);
    const workloads = workloadsOf(project);
    const targets = await Promise.all(
      nodes.map(async (node) => {
        const { board: kind, script, heap, battery, restart, baud, dial } = project.boards.get(node) ?? {};
        const port = ports.get(node);
        const place = port ?? `${dial!} (${node})`;
        const options = { baud, script, heap, battery, restart, port, dial, update: !port };
        const known = this.boards.get(place);
        const board = known && known.baud === baud ? known.board : await boardFor(project, node, options);
        this.boards.set(place, { board, baud });
        // What an earlier flash found saves building twice.
        const found = { board: kind ?? board.flashed?.profile.name, baud: baud ?? board.flashed?.baud?.toString() };
        return { place, board, program: await programFor(parts, node, { ...options, ...found }, workloads) };
      }),
    );
    return { targets, listen };
  }

  private withGiven(project: Project, [node, other]: readonly string[]): Project {
    const { port, baud } = this.given;
    if (node === undefined || (port ?? baud) === undefined) return project;
    if (other) throw new UserError("--port and --baud are for a model with one board; set them in chipdevs.json");
    const settings = project.boards.get(node);
    const cabled = port === undefined ? settings : { ...settings, port, dial: undefined };
    return { ...project, boards: new Map([[node, { ...cabled, baud: baud ?? settings?.baud }]]) };
  }
}
