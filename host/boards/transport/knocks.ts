import { createSocket, type Socket } from "node:dgram";
import { once } from "node:events";
import { isIPv6 } from "node:net";
import { KNOCK } from "../../../board/firmware/slots.ts";
import { parseTcp } from "../../support/text/addresses.ts";
import type { Connection } from "./connection.ts";
import { listen, socketError, type TcpListener } from "./tcp.ts";

/** It is no knock, so that two hosts cannot be set to answer each other. */
const ANSWER = "!";

/** Waits for boards that dial in, and answers those that first ask, by UDP on the same port, whether it is there. */
export async function listenForBoards(
  address: string,
  onConnection: (connection: Connection) => void,
): Promise<TcpListener> {
  const listener = await listen(address, onConnection);
  let door: Socket | undefined;

  async function openDoor(): Promise<void> {
    door = await answerKnocks(listener.address).catch((error: unknown) => {
      listener.suspend();
      throw error;
    });
  }

  function closeDoor(): void {
    door?.close();
    door = undefined;
  }

  await openDoor();
  return {
    address: listener.address,
    resume: () => listener.resume().then(openDoor),
    suspend() {
      closeDoor();
      listener.suspend();
    },
    close() {
      closeDoor();
      return listener.close();
    },
  };
}

async function answerKnocks(address: string): Promise<Socket> {
  const { host, port } = parseTcp(address);
  const door = createSocket(isIPv6(host) ? "udp6" : "udp4");
  door.on("message", (message, from) => {
    if (message.toString("latin1") === KNOCK && from.port > 0) door.send(ANSWER, from.port, from.address);
  });
  await once(door.bind(port, host), "listening").catch((error: unknown) => {
    door.close();
    throw socketError(address, error);
  });
  // A board that gets no answer knocks again.
  return door.on("error", () => undefined);
}
