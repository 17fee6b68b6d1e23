// A board that a host connects to over the Nordic UART service.
import { IS_MACHINE_CODE } from "chipdevs:cipher";
import { BYTES_PER_RECEIPT, MOST_IN_FLIGHT, RECEIPT } from "../../../runtime/protocol/receipts.ts";
import { LONGEST_RECORD } from "../../../runtime/protocol/tunnel.ts";
import type { SerialPort } from "../../platform.ts";
import { supervise, type Program } from "../supervisor.ts";
import { throughTunnel } from "../tunnel/index.ts";

export { stream } from "../tunnel/index.ts";

declare const Bluetooth: SerialPort;
declare const NRF: { wake(): void; on(event: "connect", listener: () => void): void };

/** Runs a program on the radio. The serial port is left with nothing but the flasher's escape. */
export function runOnTransport(program: Program): void {
  let waiting = "";
  /** Bytes that a write takes without blocking. */
  let room = 0;

  function transmit(text: string): void {
    // A host's grants keep it shorter, but a stranger could say hello for ever.
    if (waiting.length < LONGEST_RECORD) waiting += text;
    const piece = waiting.substring(0, room);
    waiting = waiting.substring(room);
    room -= piece.length;
    Bluetooth.write(piece);
  }

  function hear(text: string): void {
    const parts = text.split(RECEIPT);
    room += (parts.length - 1) * BYTES_PER_RECEIPT;
    transmit("");
    receive(parts.join(""));
  }

  /** The supervisor has turned the radio off, which ends a connection from before this boot. */
  function listen(): void {
    Bluetooth.removeAllListeners("data");
    Bluetooth.on("data", hear);
    NRF.wake();
  }

  const startAndListen: Program["start"] = (hold, checkHealth) => {
    program.start(hold, checkHealth);
    listen();
  };

  /** Espruino removes a callback that has run out of stack or memory. */
  function fault(thrown: unknown, isStray?: boolean): void {
    program.fault(thrown, isStray);
    listen();
  }

  const start = IS_MACHINE_CODE ? startAndListen : program.start;
  supervise({ makeSafe: program.makeSafe, start, fault, receive: () => undefined });
  const receive = throughTunnel(program, transmit);
  NRF.on("connect", () => {
    waiting = "";
    room = MOST_IN_FLIGHT;
  });
  if (!IS_MACHINE_CODE) listen();
}
