// Where a board or a server is, as people write it.
import { UserError } from "../../../runtime/errors.ts";

export const LOOPBACK = "127.0.0.1";

export function isTcp(address: string): boolean {
  return /^tcp:/i.test(address);
}

export const BLUETOOTH_PREFIX = "ble:";

export function isBluetooth(address: string | undefined): boolean {
  return address?.toLowerCase().startsWith(BLUETOOTH_PREFIX) === true;
}

/** Whether it is a port of this computer, which has a baud rate. */
export function isSerial(address: string): boolean {
  return !isTcp(address) && !isBluetooth(address);
}

/** Reads `tcp://host:port`, `host:port`, or a bare port, which is on loopback. */
export function parseTcp(address: string): { host: string; port: number } {
  const [, bracketed, named, port] = /^(?:tcp:\/\/)?(?:(?:\[(.+)\]|([^\s:/]+)):)?(\d+)\/?$/i.exec(address.trim()) ?? [];
  if (Number(port) <= 65535) return { host: bracketed ?? named ?? LOOPBACK, port: Number(port) };
  throw new UserError(`"${address}" is not a network address; write it like tcp://192.168.1.20:7420`);
}

export function formatTcp(host: string, port: number): string {
  return `tcp://${host.includes(":") ? `[${host}]` : host}:${port}`;
}

export function parseBaud(text: string): number;
export function parseBaud(text: string | undefined): number | undefined;
export function parseBaud(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^[1-9]\d{1,7}$/.test(text.trim())) return Number(text);
  throw new UserError(`"${text}" is not a baud rate; it is a whole number, such as 9600 or 115200`);
}

export function parseHeap(text: string): number {
  if (/^[1-9]\d{2,5}$/.test(text)) return Number(text);
  throw new UserError(`"${text}" is not the size of a heap; give the board's process.memory().total, such as 2300`);
}
