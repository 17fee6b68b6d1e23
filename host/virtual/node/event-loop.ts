// Everything that calls into a Node interpreter later: timers and sockets. A reset ends them all.
import { EventEmitter } from "node:events";
import { connect, type Socket } from "node:net";

type Callback = (...values: unknown[]) => void;

export interface EventLoop {
  /** Espruino's timer functions. */
  readonly timers: Readonly<Record<string, unknown>>;
  /** Espruino's `net` module. */
  readonly net: object;
  readonly stop: () => void;
}

/** @param enter Runs a callback as the interpreter does. */
export function createEventLoop(enter: (callback: () => void) => void): EventLoop {
  const timers = new Map<number, NodeJS.Timeout>();
  const sockets = new Set<Socket>();
  let timerCount = 0;

  function starter(repeats: boolean): (callback: Callback, milliseconds: number, ...values: unknown[]) => number {
    return (callback, milliseconds, ...values) => {
      const id = ++timerCount;
      const fire = (): void => {
        if (!repeats) timers.delete(id);
        enter(() => callback(...values));
      };
      // Node would fire a longer one at once.
      timers.set(id, (repeats ? setInterval : setTimeout)(fire, Math.min(milliseconds, 2 ** 31 - 1)));
      return id;
    };
  }

  function clear(id?: number): void {
    for (const cleared of id === undefined ? [...timers.keys()] : [id]) {
      clearTimeout(timers.get(cleared));
      timers.delete(cleared);
    }
  }

  function dial(address: { host: string; port: number }, connected: () => void): object {
    const events = new EventEmitter();
    const socket = connect({ host: address.host, port: address.port, noDelay: true }, () => enter(connected));
    sockets.add(socket.setEncoding("latin1"));
    socket.on("data", (text) => enter(() => events.emit("data", text)));
    socket.on("error", () => socket.destroy());
    socket.on("close", () => {
      sockets.delete(socket);
      enter(() => events.emit("close"));
    });
    return Object.assign(events, {
      write: (text: string) => socket.write(text, "latin1"),
      end: () => socket.destroySoon(),
    });
  }

  return {
    timers: { setTimeout: starter(false), setInterval: starter(true), clearTimeout: clear, clearInterval: clear },
    net: { connect: dial },
    stop() {
      clear();
      for (const socket of sockets) socket.destroy();
    },
  };
}
