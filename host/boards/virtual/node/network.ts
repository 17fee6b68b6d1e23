// Espruino's `net` and `dgram` modules, on this computer's own sockets. A reset closes them all.
import { createSocket } from "node:dgram";
import { EventEmitter } from "node:events";
import { connect } from "node:net";

export interface Network {
  readonly modules: Readonly<Record<"net" | "dgram", object>>;
  readonly stop: () => void;
}

/**
 * @param enter Runs a callback as the interpreter does.
 * @param onDial Gives the function to call if the host takes the call.
 */
export function createNetwork(enter: (callback: () => void) => void, onDial?: () => () => void): Network {
  const closers = new Set<() => void>();

  function dial(address: { host: string; port: number }, connected: () => void): object {
    const events = new EventEmitter();
    const taken = onDial?.();
    const socket = connect({ host: address.host, port: address.port, noDelay: true }, () => {
      taken?.();
      enter(connected);
    });
    const close = (): unknown => socket.destroy();
    closers.add(close);
    socket.setEncoding("latin1").on("error", close);
    socket.on("data", (text) => enter(() => events.emit("data", text)));
    socket.on("close", () => {
      closers.delete(close);
      enter(() => events.emit("close"));
    });
    return Object.assign(events, {
      write: (text: string) => socket.write(text, "latin1"),
      end: () => socket.destroySoon(),
    });
  }

  function createDatagramSocket(): object {
    const events = new EventEmitter();
    const socket = createSocket("udp4").on("error", () => undefined);
    const close = (): unknown => closers.delete(close) && socket.close();
    closers.add(close);
    socket.on("message", (bytes) => enter(() => events.emit("message", bytes.toString("latin1"))));
    return Object.assign(events, {
      send: (text: string, port: number, host: string) => socket.send(Buffer.from(text, "latin1"), port, host),
      close,
    });
  }

  return {
    modules: { net: { connect: dial }, dgram: { createSocket: createDatagramSocket } },
    stop() {
      for (const close of closers) close();
    },
  };
}
