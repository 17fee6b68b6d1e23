// A board that joins a Wi-Fi network, dials its host, and takes updates from whoever holds its key.
import type { Require, Socket, Stream } from "../../platform.ts";
import { createHmac } from "../hmac.ts";
import { readNetworkSettings } from "../network-settings.ts";
import { LONGEST_UPDATE_LINE, UPDATE_MARK, WATCHDOG_SECONDS } from "../slots.ts";
import { halt, supervise, type Program } from "../supervisor.ts";

declare const require: Require;
declare function setTimeout(code: string | (() => void), milliseconds: number): number;
declare function clearTimeout(timer: number): void;

/** Milliseconds. The waits below are counted in these ticks, so that traffic costs no timer. */
const TICK = 500;
const SILENCE_LIMIT = 10;
const SHORTEST_BACK_OFF = 2;
const LONGEST_BACK_OFF = 32;
/** Seconds in which an ESP32 gives up on a name and on a host that do not answer. It does nothing else meanwhile. */
const LONGEST_DIAL = 60;

export const stream = {} as Stream;

/** Runs a program on a connection to the host. The serial port is left with nothing but the flasher's escape. */
export function runOnTransport(program: Program): void {
  supervise({ makeSafe: program.makeSafe, start: program.start, fault, receive: () => undefined });

  const settings = readNetworkSettings();
  const sign = createHmac("SHA1", settings.key);
  const onEsp32 = !!(globalThis as { ESP32?: unknown }).ESP32;
  let socket: Socket | undefined;
  let open = false;
  let backOff = SHORTEST_BACK_OFF;
  let ticksLeft = backOff;
  let challenge = "";
  let updateLine = "";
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
      if (!error && !open) dial();
    };
    try {
      require("Wifi").connect(settings.ssid, { password: settings.password }, onEsp32 ? undefined : joined);
    } catch {
      // The radio is busy, and the model must not stop for that.
    }
  }

  function dial(): void {
    const abandoned = socket;
    socket = undefined;
    open = false;
    updateLine = "";
    challenge = "";
    ticksLeft = backOff;
    if (onEsp32) E.enableWatchdog(LONGEST_DIAL, false);
    try {
      if (abandoned) abandoned.end();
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
      dial();
    }
    ticker = setTimeout(tick, TICK);
  }

  function connect(): Socket {
    const dialled: Socket = require("net").connect({ host: settings.host, port: settings.port }, () => {
      if (socket === dialled) opened();
    });
    dialled.on("data", (text) => {
      if (socket !== dialled) return;
      // Espruino can deliver the first data before it reports the connection.
      opened();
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

  function receive(text: string): void {
    const mark = updateLine ? 0 : text.indexOf(UPDATE_MARK);
    backOff = SHORTEST_BACK_OFF;
    if (mark < 0) {
      program.receive(text);
      return;
    }
    updateLine += text.slice(mark);
    const end = updateLine.indexOf("\n");
    if (end >= 0) takeUpdate(updateLine.slice(1, end));
    if (end >= 0 || updateLine.length > LONGEST_UPDATE_LINE) updateLine = "";
  }

  /** A challenge is good for one line, so neither a replay nor the timing of a guess gains anything. */
  function takeUpdate(line: string): void {
    const space = line.indexOf(" ");
    const signed = challenge && space > 0 && line.slice(0, space) === sign(UPDATE_MARK + challenge + line.slice(space));
    // The code may write to Storage, so it runs from a timer, when no function is running from flash.
    if (signed) setTimeout(line.slice(space), 0);
    challenge = [E.hwRand(), E.hwRand(), getTime()].join();
    write(UPDATE_MARK + challenge + "\n");
  }

  chipdevs.halt = () => halt(program);
  chipdevs.reply = (text) => write(UPDATE_MARK + sign(UPDATE_MARK + text) + " " + text + "\n");
  stream.write = write;
  setTimeout(join, 0);
}
