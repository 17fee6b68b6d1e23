import type { Connection } from "./connection.ts";
import { connectSerial } from "./serial.ts";
import { connectTcp } from "./tcp.ts";
import { isBluetooth, isTcp } from "../../support/text/addresses.ts";

export { ConnectionError, type Connection } from "./connection.ts";
export { diagnose } from "./probe.ts";
export { listenForBoards } from "./knocks.ts";
export { listPorts, type PortInfo } from "./serial.ts";
export { listen, type Listener } from "./tcp.ts";

export const DEFAULT_BAUD = 115200;
/** The rates at which Espruino's consoles start. */
export const CONSOLE_BAUDS = [DEFAULT_BAUD, 9600];

export interface ConnectOptions {
  readonly baud?: number | undefined;
  /** Whether Espruino's console is expected there, and not a program. */
  readonly toConsole?: boolean;
}

/** Opens a serial port, such as `/dev/ttyACM0` or `COM3`, a socket at `tcp://host:port`, or a board at `ble:NAME`. */
export async function connect(address: string, options: ConnectOptions = {}): Promise<Connection> {
  if (isTcp(address)) return connectTcp(address);
  if (!isBluetooth(address)) return connectSerial(address, options.baud ?? DEFAULT_BAUD);
  const { connectBluetooth, withReceipts } = await import("./bluetooth.ts");
  const connection = await connectBluetooth(address);
  return options.toConsole ? connection : withReceipts(connection);
}
