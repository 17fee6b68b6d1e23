// Everything that calls into a Node interpreter later: timers and sockets. A reset ends them all.
import { EventEmitter } from "node:events";
import { connect, type Socket } from "node:net";

type Action = string | ((...values: unknown[]) => unknown);

export interface EventLoop {
  /** Espruino's timer functions. */
  readonly timers: Readonly<Record<string, unknown>>;
  /** Espruino's `net` module. */
  readonly net: object;
  readonly stop: () => void;
}

/** @param enter Runs a callback as the interpreter does. */
export function createEventLoop(enter: (callback: () => void) => void, evaluate: (code: string) => unknown): EventLoop {
  const timers = new Map<number, { timeout: NodeJS.Timeout; callback: () => void }>();
  const sockets = new Set<Socket>();
  let timerCount = 0;

  function arm(id: number, callback: () => void, milliseconds: number, repeats: boolean): void {
    const fire = (): void => {
      if (!repeats) timers.delete(id);
      enter(callback);
    };
    // Node would fire a longer one at once.
    const timeout = (repeats ? setInterval : setTimeout)(fire, Math.min(milliseconds, 2 ** 31 - 1));
    timers.set(id, { timeout, callback });
  }

  function starter(repeats: boolean): (action: Action, milliseconds: number, ...values: unknown[]) => number {
    return (action, milliseconds, ...values) => {
      const callback = (): unknown => (typeof action === "string" ? evaluate(action) : action(...values));
      arm(++timerCount, callback, milliseconds, repeats);
      return timerCount;
    };
  }

  function changeInterval(id: number, milliseconds: number): void {
    const timer = timers.get(id);
    if (!timer) throw new Error("Unknown Interval");
    clearTimeout(timer.timeout);
    arm(id, timer.callback, milliseconds, true);
  }

  function clear(id?: number): void {
    for (const cleared of id === undefined ? [...timers.keys()] : [id]) {
      clearTimeout(timers.get(cleared)?.timeout);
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
    timers: {
      setTimeout: starter(false),
      setInterval: starter(true),
      clearTimeout: clear,
      clearInterval: clear,
      changeInterval,
    },
    net: { connect: dial },
    stop() {
      clear();
      for (const socket of sockets) socket.destroy();
    },
  };
}
