// An ESP32 does nothing else while it dials, which takes 20 s if the host is off. A datagram waits for nothing.
import type { DatagramSocket, Require } from "../../platform.ts";
import { KNOCK } from "../slots.ts";

declare const require: Require;

let waiting: DatagramSocket | undefined;

/** Calls back if the host answers before the next knock. The host is an address, as looking a name up also blocks. */
export function knock(host: string, port: number, answered: () => void): void {
  stopWaiting();
  const socket = (waiting = require("dgram").createSocket("udp4"));
  socket.on("message", () => {
    if (waiting !== socket) return;
    stopWaiting();
    answered();
  });
  socket.send(KNOCK, port, host);
}

function stopWaiting(): void {
  const socket = waiting;
  waiting = undefined;
  try {
    if (socket) socket.close();
  } catch {
    // The network has gone, and the socket with it.
  }
}
