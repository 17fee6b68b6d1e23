// A board that joins a Wi-Fi network and dials its host.
import { WATCHDOG_SECONDS, type Require, type Socket } from "../../platform.ts";
import type { StoredKey, WifiSettings } from "../slots.ts";
import { supervise, type Program } from "../supervisor.ts";
import { settings, throughTunnel } from "../tunnel/index.ts";
import { knock } from "./knock.ts";

export { stream } from "../tunnel/index.ts";

declare const require: Require;
declare function setTimeout(action: () => void, milliseconds: number): number;
declare function clearTimeout(timer: number): void;

/** Milliseconds. The waits below are counted in these ticks, so that traffic costs no timer. */
const TICK = 500;
const SILENCE_LIMIT = 10;
const SHORTEST_BACK_OFF = 2;
const LONGEST_BACK_OFF = 32;
/** Seconds in which an ESP32 gives up on a host that has answered its knock, and then not its call. */
const LONGEST_DIAL = 60;

/** Runs a program on a connection to the host. The serial port is left with nothing but the flasher's escape. */
export function runOnTransport(program: Program): void {
  supervise({ makeSafe: program.makeSafe, start: program.start, fault, receive: () => undefined });

  const { ssid, password, host, port } = settings as StoredKey & WifiSettings;
  const receive = throughTunnel(program, write);
  const onEsp32 = !!(globalThis as { ESP32?: unknown }).ESP32;
  let socket: Socket | undefined;
  let open = false;
  let backOff = SHORTEST_BACK_OFF;
  let ticksLeft = backOff;
  let ticker = setTimeout(tick, TICK);

  /** Running out of stack or memory also ends whatever timers are due, and without its ticks the board never dials. */
  function fault(thrown: unknown, isStray?: boolean): void {
    clearTimeout(ticker);
    ticker = setTimeout(tick, TICK);
    program.fault(thrown, isStray);
  }

  function write(text: string): void {
    if (open) socket!.write(text);
  }

  /** The callback only brings the next dial forward. An ESP32 gets none, as it would call a freed one after `load`. */
  function join(): void {
    const joined = (error: unknown): void => {
      if (!error && !open) call();
    };
    try {
      require("Wifi").connect(ssid, { password }, onEsp32 ? undefined : joined);
    } catch {
      // The radio is busy, and the model must not stop for that.
    }
  }

  function call(): void {
    const abandoned = socket;
    socket = undefined;
    open = false;
    ticksLeft = backOff;
    try {
      if (abandoned) abandoned.end();
      if (onEsp32) knock(host, port, dial);
      else dial();
    } catch {
      // There is no network yet.
    }
  }

  function dial(): void {
    ticksLeft = backOff;
    if (onEsp32) E.enableWatchdog(LONGEST_DIAL, false);
    try {
      socket = connect();
    } catch {
      // Some drivers throw where others report a closed socket.
    }
    if (onEsp32) E.enableWatchdog(WATCHDOG_SECONDS, false);
  }

  /** Not an interval, which would make up the ticks that a slow dial took, and so dial again at once. */
  function tick(): void {
    ticksLeft--;
    // By the longest back-off the network may have gone. Joining again takes time, so it is done halfway to the dial.
    if (ticksLeft === LONGEST_BACK_OFF / 2) join();
    if (ticksLeft <= 0) {
      if (backOff < LONGEST_BACK_OFF) backOff *= 2;
      call();
    }
    ticker = setTimeout(tick, TICK);
  }

  function connect(): Socket {
    const dialled: Socket = require("net").connect({ host, port }, () => {
      if (socket === dialled) opened();
    });
    dialled.on("data", (text) => {
      if (socket !== dialled) return;
      // Espruino can deliver the first data before it reports the connection.
      opened();
      backOff = SHORTEST_BACK_OFF;
      receive(text);
    });
    dialled.on("close", () => {
      if (socket !== dialled) return;
      socket = undefined;
      open = false;
      ticksLeft = backOff;
    });
    return dialled;
  }

  function opened(): void {
    ticksLeft = SILENCE_LIMIT;
    open = true;
  }

  setTimeout(join, 0);
}
