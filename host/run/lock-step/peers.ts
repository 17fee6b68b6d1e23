// Reaches the remote nodes of a lock-step run, flashing those that need it.
import { UserError } from "../../../runtime/errors.ts";
import { LOCK_STEP_BOARD, LOCK_STEP_PROCESS, PROCESS_WINDOW } from "../../../runtime/protocol/lock-step.ts";
import { misfit, wiringProblems } from "../../build/fit/problems.ts";
import type { Trust } from "../../boards/link/handshake.ts";
import { Session, Silence } from "../../boards/link/session.ts";
import type { Program } from "../../boards/flash/options.ts";
import { cabledBoard, VirtualBoards } from "../../boards/provider/boards.ts";
import { linkClock } from "../../support/clocks/waiting.ts";
import { ConnectionError, diagnose, type Connection } from "../../boards/transport/index.ts";
import { isRemote } from "../../boards/transport/trust.ts";
import { Exchange } from "./exchange.ts";
import { fingerprintOf, type Terms } from "./fingerprint.ts";
import type { LockStepFirmware } from "./firmware.ts";
import type { Peer } from "./node-proxy.ts";
import { readReport } from "./reports.ts";
import type { LockStepShare } from "./split.ts";

/** In place of an address: a virtual board that lasts as long as the run. */
export const VIRTUAL = "virtual";

export interface PeerOptions {
  /** Ports whose messages are reported as the root's outputs are, such as `probe.value`. */
  readonly watch?: readonly string[] | undefined;
  /** The nodes whose boards are first given lock-step firmware, in place of the program that they have. */
  readonly flash?: readonly string[] | undefined;
  readonly baud?: number | undefined;
  /** Milliseconds for which a node may be silent. */
  readonly timeout?: number | undefined;
  readonly keyOf?: Trust["keyOf"] | undefined;
}

const DEFAULT_TIMEOUT = 10_000;
const LONGEST_TIMEOUT = 86_400_000;

export class Peers {
  private readonly virtual = new VirtualBoards();
  private readonly connections: Connection[] = [];
  private readonly timeout: number;

  constructor(
    private readonly options: PeerOptions,
    private readonly source: string | undefined,
  ) {
    this.timeout = options.timeout ?? DEFAULT_TIMEOUT;
    if (!(this.timeout >= 1 && this.timeout <= LONGEST_TIMEOUT)) {
      throw new UserError(`the timeout must be from 1 ms to a day, not ${this.timeout} ms`);
    }
  }

  async reach(share: LockStepShare, place: string): Promise<Peer> {
    const { node } = share;
    const { flash = [], watch = [], baud } = this.options;
    // The build comes before the flash, so that a mistake in the model is found before the board is stopped.
    const [board, program] = await Promise.all([
      place === VIRTUAL ? this.virtual.boardOf(node) : cabledBoard(place, { baud }),
      place === VIRTUAL || flash.includes(node) ? this.programOf(share) : undefined,
    ]);
    if (program) await board.install(program);
    let firmware: LockStepFirmware | undefined = program;
    const connection = await board.endpoint!.open();
    this.connections.push(connection);

    const session = this.sessionOn(connection, node);
    const greeting = await session.greet(this.timeout / 1000).catch(async (error: unknown) => {
      if (!(error instanceof Silence)) throw error;
      const closed = new ConnectionError("lost", `${connection.address} closed before "${node}" greeted the host`);
      throw await Promise.race([connection.closed.then(() => closed), diagnose(connection)]);
    });
    const exchange = new Exchange(node, session, this.timeout);
    const ask = (request: string): Promise<string> => exchange.ask(request);
    if (greeting.boot === LOCK_STEP_PROCESS) {
      const terms: Terms = { node, watch, fingerprint: fingerprintOf(share), source: this.source };
      const details = Buffer.from(JSON.stringify(terms)).toString("base64");
      return { ask, exchange, details, readReport: (report) => readReport(node, report) };
    }
    for (const rough of greeting.boot === LOCK_STEP_BOARD ? [false, true] : []) {
      if (firmware?.id !== greeting.id) firmware = await this.build(share, rough);
      if (firmware.id === greeting.id) return { ask, exchange, readReport: firmware.readReport };
    }
    throw new UserError(
      `the board at ${connection.address} does not have the lock-step firmware of "${node}" in this model; --flash ${node} puts that in place of its program`,
    );
  }

  async close(): Promise<void> {
    for (const connection of this.connections.splice(0)) await connection.close();
    await this.virtual.close();
  }

  private async programOf(share: LockStepShare): Promise<Program & LockStepFirmware> {
    const program: Program & LockStepFirmware = {
      ...(await this.build(share, false)),
      tailor: async (profile) => {
        const problems = wiringProblems(share.network, profile);
        if (problems.length > 0) throw misfit(share.node, profile, problems);
        return profile.roughTrigonometry ? Object.assign(program, await this.build(share, true)) : program;
      },
      greeted: async (connection) => {
        const session = this.sessionOn(connection, share.node);
        const { id } = await session.greet(Infinity).finally(() => session.release());
        if (id !== program.id) throw new UserError("the board started a different program from the one it was sent");
      },
    };
    return program;
  }

  private sessionOn(connection: Connection, node: string): Session {
    const { keyOf = () => undefined } = this.options;
    const trust = { nodes: () => [node], keyOf, needsKey: isRemote(connection.address) };
    return new Session(connection, trust, linkClock, PROCESS_WINDOW);
  }

  private async build(share: LockStepShare, roughTrigonometry: boolean): Promise<LockStepFirmware> {
    return (await import("./firmware.ts")).buildLockStep(share, roughTrigonometry);
  }
}
