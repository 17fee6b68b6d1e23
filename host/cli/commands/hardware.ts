// Where a model's real boards are.
import { UserError } from "../../../runtime/errors.ts";
import { requireBoard } from "../../../runtime/network/partition.ts";
import { findPort, THIS_COMPUTER } from "../../boards/transport/discovery.ts";
import { parseBaud } from "../../support/text/addresses.ts";
import { portsOfOthers, PROJECT_FILE, type Project } from "../../load/project/project.ts";

export interface Hardware {
  /** By board. A board that dials in has none. */
  readonly ports: ReadonlyMap<string, string>;
  /** By port. */
  readonly bauds: ReadonlyMap<string, number>;
  /** The address that the Wi-Fi boards dial. */
  readonly listen: string | undefined;
}

export const VIRTUAL_NOTICE = "Boards are virtual; --hardware uses real ones.";

/** For `run`, which reaches for real boards only when it is told to. */
export async function chooseBoards(
  project: Project,
  nodes: readonly string[],
  given: { hardware?: boolean; port?: readonly string[]; listen?: string; virtual?: readonly string[] },
  note: (text: string) => void,
): Promise<{ port?: string[]; bauds?: Hardware["bauds"]; listen?: string | undefined }> {
  if (given.port) return { port: [...given.port] };
  if (!given.hardware) {
    if (nodes.length > 0 && given.listen === undefined) note(VIRTUAL_NOTICE);
    return {};
  }
  const real = nodes.filter((node) => !given.virtual?.includes(node));
  const { ports, bauds, listen } = await findHardware(project, real, THIS_COMPUTER, true);
  for (const [node, port] of ports) note(`"${node}" is the hardware at ${port}`);
  return { port: [...ports.values()], bauds, listen: given.listen ?? listen };
}

/** @param staysNamed Leaves a `usb:` name to be looked up each time that the port is opened. */
export async function findHardware(
  project: Project,
  nodes: readonly string[],
  surroundings = THIS_COMPUTER,
  staysNamed = false,
): Promise<Hardware> {
  requireBoard(nodes);
  const boards = nodes.map((node) => ({ node, ...project.boards.get(node) }));
  const [listen, other] = new Set(boards.flatMap(({ dial }) => dial ?? []));
  if (other) throw new UserError(`the Wi-Fi boards dial both ${listen!} and ${other}; give them one address`);
  const wired = boards.filter(({ dial }) => dial === undefined);
  const unplaced = wired.filter(({ port }) => port === undefined).map(({ node }) => `"${node}"`);
  if (unplaced.length > 1) {
    throw new UserError(`say which is which of ${unplaced.join(", ")}: give each a "port" in ${PROJECT_FILE}`);
  }

  const hardware = { ports: new Map<string, string>(), bauds: new Map<string, number>(), listen };
  for (const { node, port, baud } of wired) {
    const address =
      staysNamed && port !== undefined ? port : await findPort(port, portsOfOthers(project, node), surroundings);
    hardware.ports.set(node, address);
    if (baud !== undefined) hardware.bauds.set(address, parseBaud(baud));
  }
  return hardware;
}
