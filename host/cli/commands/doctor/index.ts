// The `doctor` command.
import { isIP } from "node:net";
import { networkInterfaces } from "node:os";
import { profileNamed, withHeap } from "../../../../board/profiles/index.ts";
import { UserError } from "../../../../runtime/errors.ts";
import { partition, type Partition } from "../../../../runtime/network/partition.ts";
import { buildFitting } from "../../../build/fit/index.ts";
import { keysBeside, readKey } from "../../../boards/keys.ts";
import { loadProject } from "../../../load/project/load.ts";
import { linkOf, findProject, openProject, portsOfOthers, type Project } from "../../../load/project/project.ts";
import { explain } from "../../../support/source-location.ts";
import { printable } from "../../../support/text/lines.ts";
import { findPort, THIS_COMPUTER } from "../../../boards/transport/discovery.ts";
import { ConnectionError } from "../../../boards/transport/index.ts";
import { parseBaud, parseTcp } from "../../../support/text/addresses.ts";
import { findEspruino } from "../../../boards/virtual/index.ts";
import { bad, examineBoard, good, note, type Checks } from "./examination.ts";

export interface DoctorOptions {
  readonly port?: string;
  readonly baud?: string;
}

const MARKS = { good: "ok  ", note: "note", bad: "FAIL" };

/** Returns whether nothing needs mending. */
export async function doctor(named: string | undefined, options: DoctorOptions): Promise<boolean> {
  parseBaud(options.baud);
  let healthy = true;
  for await (const { verdict, subject, text } of checkAll(named, options)) {
    healthy &&= verdict !== "bad";
    const lines = text.split("\n").map(printable);
    console.log(`${MARKS[verdict]}  ${subject.padEnd(10)}  ${lines.join(`\n${" ".repeat(18)}`)}`);
  }
  return healthy;
}

async function* checkAll(named: string | undefined, options: DoctorOptions): Checks {
  yield findEspruino()
    ? good("virtual", "virtual boards run on the real Espruino interpreter")
    : note("virtual", "virtual boards run on Node, as espruino-linux is not on PATH");

  let project: Project | undefined;
  let parts: Partition | undefined;
  yield* guarded("model", async function* () {
    project = await (named === undefined ? findProject() : openProject(named));
    if (!project) return yield note("model", 'none here; "chipdevs init" makes a project');
    parts = partition((await loadProject(project)).network);
    yield good("model", `${project.model} loads`);
    for (const node of parts.boards.keys()) yield* guarded("fit", () => checkFit(project!, parts!, node));
  });

  const nodes = [...(parts?.boards ?? project?.boards ?? new Map<string, unknown>()).keys()];
  const placed = nodes.filter((node) => project!.boards.get(node)?.port ?? project!.boards.get(node)?.dial);
  const keys = project && keysBeside(project.model);
  if (options.port === undefined) {
    for (const node of placed) {
      const { port, dial, baud = options.baud, board } = project!.boards.get(node)!;
      if (dial !== undefined) yield* guarded("wi-fi", () => checkWifi(project!, node, dial));
      else
        yield* guarded("port", async function* () {
          yield* examineBoard(await findPort(port), { node, board, baud, parts, keys });
        });
    }
    if (placed.length > 0 && placed.length === nodes.length) return;
  }
  const only = nodes.length === 1 ? project!.boards.get(nodes[0]!) : undefined;
  yield* guarded("port", async function* () {
    const address = await findPort(options.port, project ? portsOfOthers(project, "") : [], {
      ...THIS_COMPUTER,
      note: () => undefined,
    }).catch((error: unknown) => {
      if (options.port === undefined && error instanceof ConnectionError && error.reason === "missing") return error;
      throw error;
    });
    if (typeof address !== "string") yield note("port", address.message);
    else yield* examineBoard(address, { board: only?.board, baud: options.baud ?? only?.baud, parts, keys });
  });
}

/** A check that fails ends only itself. */
async function* guarded(subject: string, checks: () => Checks): Checks {
  try {
    yield* checks();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const denied = error instanceof ConnectionError && error.reason === "permission";
    yield bad(denied ? "permission" : subject, explain(error));
  }
}

async function* checkFit(project: Project, parts: Partition, node: string): Checks {
  const settings = project.boards.get(node) ?? {};
  const { board = "virtual", script, heap, battery } = settings;
  const profile = profileNamed(board);
  await buildFitting(parts, node, withHeap(profile, heap), linkOf(settings), script ? "script" : undefined, {
    battery,
  });
  yield good("fit", `"${node}" builds for the ${profile.title}`);
}

async function* checkWifi({ model }: Project, node: string, dial: string): Checks {
  const own = Object.values(networkInterfaces()).flatMap((all = []) => all.map(({ address }) => address));
  const { host } = parseTcp(dial);
  if (isIP(host) && !own.includes(host)) {
    throw new UserError(
      `"${node}" dials ${host}, but this computer is ${own.join(", ")}; set "dial" and flash by cable`,
    );
  }
  if (!(await readKey(model, node))) throw new UserError(`"${node}" has no key here; flash it by cable`);
  yield good("wi-fi", `"${node}" has a key, and dials ${dial}; "chipdevs run --hardware" tries it`);
}
