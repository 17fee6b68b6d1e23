// The entry point of lock-step firmware: a compiled model that moves only when the coordinator asks.
import {
  advance,
  beginStep,
  decoders,
  encodeNumber,
  endStep,
  faultOf,
  inlets,
  inspect,
  makeSafe,
  payloadBytes,
  sent,
  start,
} from "chipdevs:stepped";
import { ControlField } from "../../../runtime/protocol/fields.ts";
import { createReader, frame } from "../../../runtime/protocol/frames.ts";
import { HELLO, TEXT } from "../../../runtime/protocol/link.ts";
import { FAULTED, LOCK_STEP_BOARD, REBOOTED } from "../../../runtime/protocol/lock-step.ts";
import { createLockStepResponder } from "../../../runtime/protocol/lock-step-responder.ts";
import { createSimulator } from "../../../runtime/protocol/lock-step-simulator.ts";
import type { Accept } from "../../../runtime/protocol/responder.ts";
import { reportFault } from "../faults.ts";
import { sign, verify } from "../seals/checksum.ts";
import { halt, type Program } from "../supervisor.ts";
import { runOnTransport, stream } from "../transports/serial.ts";

/** A frame of this many characters fits in the smallest receive buffer. */
const WINDOW = 500;
/** Steps are taken unasked until their list is this long, which is well inside the watchdog's patience. */
const LONGEST_RUN = 160;

let awake = false;
let greeted = false;
let used = false;
let fault = "";

function report(thrown: unknown): string {
  return btoa(reportFault(faultOf(), thrown));
}

const simulate = createSimulator(
  {
    start() {
      start(0);
      return advance(-1);
    },
    inject(channel, payload) {
      payloadBytes.set(E.toUint8Array(atob(payload)));
      inlets[channel]!(decoders[channel]!());
    },
    beginStep,
    endStep,
    sent,
    inspect,
    encodeNumber,
    report,
  },
  LONGEST_RUN,
);

const respond = createLockStepResponder(WINDOW, stream, { sign, verify }, accept, carryOut);

function accept(): ReturnType<Accept> {
  if (used) {
    // The model's state is in its variables, so only loading it again gives the next run a fresh one.
    awake = false;
    halt(program);
    load();
    return "";
  }
  greeted = true;
  return [E.CRC32(chipdevs.manifest()), LOCK_STEP_BOARD].join();
}

function carryOut(request: string): string {
  used = true;
  return fault ? FAULTED + fault : simulate(request);
}

/** The link would ignore a request that was meant for an earlier boot, and leave the coordinator waiting. */
function hear(check: string, body: string): void {
  if (!awake) return;
  if (greeted || body[0] === HELLO) respond(check, body);
  else if (verify(check, body)) {
    stream.write(frame({ sign }, [TEXT, body.split(",")[ControlField.token], REBOOTED].join()));
  }
}

const program: Program = {
  makeSafe,
  start() {
    awake = true;
  },
  receive: createReader(WINDOW, hear),
  fault(thrown) {
    awake = true;
    fault ||= report(thrown);
  },
};

runOnTransport(program);
