// Serves one node of a model to lock-step coordinators in other processes.
import { UserError } from "../../../runtime/errors.ts";
import { createReader } from "../../../runtime/protocol/frames.ts";
import { FAULTED, LOCK_STEP_PROCESS, PROCESS_WINDOW, START } from "../../../runtime/protocol/lock-step.ts";
import { createLockStepResponder } from "../../../runtime/protocol/lock-step-responder.ts";
import type { Accept } from "../../../runtime/protocol/responder.ts";
import type { Model } from "../../../runtime/model/coupled.ts";
import type { Params } from "../../../runtime/model/params.ts";
import { flatten } from "../../../runtime/network/flatten.ts";
import { CHECKSUM } from "../../boards/link/seals.ts";
import { serveTunnel } from "../../boards/link/tunnel.ts";
import { sourceHashOf } from "../../support/source-hash.ts";
import { listen, type Connection, type Listener } from "../../boards/transport/index.ts";
import { checkKey, isLoopback } from "../../boards/transport/trust.ts";
import { LONGEST_TEXT } from "./exchange.ts";
import { fingerprintOf, type Terms } from "./fingerprint.ts";
import { simulateOnKernel } from "./kernel-node.ts";
import { checkNode } from "./lock-step.ts";
import { writeReport } from "./reports.ts";
import { split } from "./split.ts";

export interface ServeOptions {
  readonly node: string;
  /** `host:port`, or a bare port on loopback. By default, any free port on loopback. */
  readonly listen?: string | undefined;
  /** Authenticates both ends, and encrypts what they send. Any address but loopback needs one. */
  readonly key?: string | undefined;
  readonly params?: Params | undefined;
}

/** Connections that have yet to start a run. Beyond this, the oldest is dropped. */
const MOST_STRANGERS = 64;
const MOST_HELLOS = 100;
/** Stands in a greeting for the checksum of a manifest. */
const NO_MANIFEST = 0;

/** Each connection is a run of its own, from time 0. */
export async function serveNode(model: Model, options: ServeOptions): Promise<Listener> {
  const { node, listen: address = "0", key, params } = options;
  checkNode(flatten(model, params), node);
  checkKey(key);
  if (key === undefined && !isLoopback(address)) throw new UserError(`${address} is not loopback, so it needs a key`);
  const strangers = new Set<Connection>();
  return listen(address, (connection) => {
    strangers.add(connection);
    void connection.closed.then(() => strangers.delete(connection));
    const [oldest] = strangers;
    if (strangers.size > MOST_STRANGERS && strangers.delete(oldest!)) void oldest!.close();
    attend(key === undefined ? connection : serveTunnel(connection, key), (terms) => {
      strangers.delete(connection);
      return startRun(model, options, terms);
    });
  });
}

function attend(connection: Connection, start: (terms: string) => (request: string) => string): void {
  let simulate: ((request: string) => string) | undefined;
  let hellos = 0;
  /** Characters that have come since the last whole request. */
  let unanswered = 0;

  function accept(): ReturnType<Accept> {
    hellos++;
    if (!simulate && hellos <= MOST_HELLOS) return `${NO_MANIFEST},${LOCK_STEP_PROCESS}`;
    void connection.close();
    return "";
  }

  function carryOut(request: string): string {
    unanswered = 0;
    try {
      simulate ??= start(request.slice(`${START},`.length));
      return simulate(request);
    } catch (error) {
      return FAULTED + writeReport(error);
    }
  }

  const read = createReader(
    PROCESS_WINDOW,
    createLockStepResponder(PROCESS_WINDOW, connection, CHECKSUM, accept, carryOut),
  );
  connection.onData((text) => {
    unanswered += text.length;
    if (unanswered > LONGEST_TEXT) void connection.close();
    else read(text);
  });
}

function startRun(model: Model, { node, params }: ServeOptions, text: string): (request: string) => string {
  const terms = JSON.parse(Buffer.from(text, "base64").toString()) as Terms;
  if (terms.node !== node) throw new UserError(`the process at its address serves "${node}"`);
  const share = split(flatten(model, params), [node], terms.watch).shares.get(node)!;
  const source = sourceHashOf(model);
  if (terms.fingerprint === fingerprintOf(share) && (!source || !terms.source || source === terms.source)) {
    return simulateOnKernel(share);
  }
  throw new UserError("its process serves a different model; give both the same files, and start it again");
}
