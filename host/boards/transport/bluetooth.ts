// Espruino's serial port over Bluetooth LE, which is the Nordic UART service.
import { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../../runtime/errors.ts";
import { BYTES_PER_RECEIPT, RECEIPT } from "../../../runtime/protocol/receipts.ts";
import { BLUETOOTH_PREFIX } from "../../support/text/addresses.ts";
import { holdAdapter, scan, withAdapter } from "./adapter.ts";
import { ConnectionError, connectionOver, type Connection } from "./connection.ts";
import type { Characteristic, Peripheral } from "./noble.ts";
import type { PortInfo } from "./serial.ts";

export const UART_SERVICE = "6e400001b5a3f393e0a9e50e24dcca9e";
export const TO_BOARD = "6e400002b5a3f393e0a9e50e24dcca9e";
export const FROM_BOARD = "6e400003b5a3f393e0a9e50e24dcca9e";

/** Bytes, until the two ends have agreed on more. A packet's header takes three. */
const SMALLEST_MTU = 23;
const PACKET_HEADER = 3;
/** Milliseconds. The library waits for ever for a board that has gone. */
const CONNECT_TIMEOUT = 15_000;
const DISCONNECT_TIMEOUT = 5000;
/** XON and XOFF, which Espruino puts in its output when its receive buffer fills. */
// eslint-disable-next-line no-control-regex -- they are control characters
const FLOW_CONTROL = /[\x11\x13]/g;

/** The boards in range that nothing is connected to. */
export function listBluetooth(): Promise<PortInfo[]> {
  return withAdapter(async (central) => {
    const seen = new Set<Peripheral>();
    await scan(central, (peripheral) => !seen.add(peripheral));
    return [...seen]
      .filter(({ advertisement }) => advertisement.serviceUuids?.includes(UART_SERVICE))
      .map(({ id, address, advertisement }) => ({
        path: BLUETOOTH_PREFIX + (advertisement.localName ?? id).replace(/\p{Cc}/gu, ""),
        description: `Bluetooth UART at ${address || id}`,
        likelyBoard: true,
        espruino: false,
      }));
  });
}

/** @param address `ble:` and the name that the board advertises, or its Bluetooth address. */
export function connectBluetooth(address: string): Promise<Connection> {
  const wanted = address.slice(BLUETOOTH_PREFIX.length).trim().toLowerCase();
  if (!wanted) throw new ConnectionError("address", `name the board, as in "ble:Puck.js 1a2b"`);
  const isWanted = ({ id, address: own, advertisement }: Peripheral): boolean =>
    [id, own, advertisement.localName].some((name) => name?.toLowerCase() === wanted);

  return withAdapter(async (central) => {
    const peripheral = await scan(central, isWanted);
    if (!peripheral) {
      const remedy = 'check its battery, disconnect whatever else has it, and see "chipdevs ports --bluetooth"';
      throw new ConnectionError("missing", `${address} is not in range; ${remedy}`);
    }
    const connection = await attach(peripheral, address);
    holdAdapter(connection.closed);
    return connection;
  });
}

async function attach(peripheral: Peripheral, address: string): Promise<Connection> {
  let toBoard: Characteristic | undefined;
  const stream = new Duplex({
    read: () => undefined,
    write: (bytes: Buffer, _, done) => void send(bytes).then(() => done(), done),
  });
  const end = (): void => void stream.destroy();
  const connection = connectionOver(stream, address, hangUp);
  stream.once("close", () => {
    peripheral.off("disconnect", end);
    disconnect();
  });

  function hangUp(): void {
    if (peripheral.state === "connecting") peripheral.cancelConnect();
    if (peripheral.state === "connected") {
      setTimeout(end, DISCONNECT_TIMEOUT).unref();
      // What was written still leaves.
      stream.end(disconnect);
    } else end();
  }

  function disconnect(): void {
    if (peripheral.state === "connected") peripheral.disconnect();
  }

  async function send(bytes: Buffer): Promise<void> {
    const size = (peripheral.mtu ?? SMALLEST_MTU) - PACKET_HEADER;
    for (let from = 0; from < bytes.length && !stream.destroyed; from += size)
      await toBoard!.writeAsync(bytes.subarray(from, from + size), true);
  }

  async function open(): Promise<void> {
    await peripheral.connectAsync();
    peripheral.once("disconnect", end);
    const found = await peripheral.discoverSomeServicesAndCharacteristicsAsync([UART_SERVICE], [TO_BOARD, FROM_BOARD]);
    const withUuid = (uuid: string): Characteristic | undefined => found.characteristics.find((it) => it.uuid === uuid);
    const fromBoard = withUuid(FROM_BOARD);
    toBoard = withUuid(TO_BOARD);
    if (!toBoard || !fromBoard) throw new Error("it has no Nordic UART service");
    fromBoard.on("data", (bytes) => stream.push(bytes));
    await fromBoard.subscribeAsync();
  }

  try {
    const late = sleep(CONNECT_TIMEOUT, undefined, { ref: false }).then(() => Promise.reject(new Error("no answer")));
    await Promise.race([open(), late]);
    return connection;
  } catch (cause) {
    await connection.close();
    throw new ConnectionError("unreachable", `cannot connect to ${address}: ${messageOf(cause)}`, { cause });
  }
}

/** For a board that runs a program, which writes only as much as it has had receipts for. */
export function withReceipts(connection: Connection): Connection {
  let unreceipted = 0;
  connection.onData((text) => {
    unreceipted += text.replace(FLOW_CONTROL, "").length;
    const receipts = Math.floor(unreceipted / BYTES_PER_RECEIPT);
    unreceipted %= BYTES_PER_RECEIPT;
    if (receipts > 0) connection.write(RECEIPT.repeat(receipts));
  });
  return { ...connection, onData: (listener) => connection.onData((text) => listener(text.replace(FLOW_CONTROL, ""))) };
}
