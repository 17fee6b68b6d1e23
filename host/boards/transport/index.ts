import type { Connection } from "./connection.ts";
import { connectSerial } from "./serial.ts";
import { connectTcp } from "./tcp.ts";
import { isTcp } from "../../support/text/addresses.ts";

export { ConnectionError, type Connection } from "./connection.ts";
export { diagnose } from "./probe.ts";
export { listenForBoards } from "./knocks.ts";
export { listPorts, type PortInfo } from "./serial.ts";
export { listen, type Listener } from "./tcp.ts";

export const DEFAULT_BAUD = 115200;
/** The rates at which Espruino's consoles start. */
export const CONSOLE_BAUDS = [DEFAULT_BAUD, 9600];

/** Opens a serial port, such as `/dev/ttyACM0` or `COM3`, or a socket at `tcp://host:port`. */
export function connect(address: string, options: { readonly baud?: number | undefined } = {}): Promise<Connection> {
  return isTcp(address) ? connectTcp(address) : connectSerial(address, options.baud ?? DEFAULT_BAUD);
}
