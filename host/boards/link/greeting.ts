import { UserError } from "../../../runtime/errors.ts";
import { FAULT } from "../../../runtime/protocol/link.ts";
import type { Firmware } from "../../build/firmware.ts";
import { parseManifest } from "../../contracts/manifest.ts";
import { linkClock } from "../../support/clocks/waiting.ts";
import type { Connection } from "../transport/index.ts";
import { NO_KEYS } from "./handshake.ts";
import { tellTime } from "./log/description.ts";
import { LONGEST_REPORT, readFault } from "./reports.ts";
import { describeFault } from "../../contracts/events.ts";
import { Session, Silence } from "./session.ts";

/**
 * Resolves once this firmware has greeted the host and is free of faults, and keeps trying until the connection
 * closes. It takes none of the board's messages and leaves its model time alone.
 */
export async function awaitGreeting(connection: Connection, firmware: Firmware): Promise<void> {
  const session = new Session(connection, NO_KEYS, linkClock);
  try {
    while (!session.closed) {
      try {
        const { id } = await session.greet(Infinity);
        if (id !== firmware.id)
          throw new UserError("the board started a different program from the one that it was sent");
        const report = await session.read(FAULT, LONGEST_REPORT);
        const manifest = parseManifest(firmware.manifest);
        const fault = report && readFault(report, manifest, firmware);
        if (fault) throw new UserError(`the program stopped as it started: ${describeFault(fault)}`);
        if (manifest.sends.some(({ log }) => log)) await tellTime(session);
        return;
      } catch (error) {
        if (!(error instanceof Silence)) throw error;
      }
    }
    throw new UserError(`the connection to ${connection.address} closed before the program greeted the host`);
  } finally {
    session.release();
  }
}
