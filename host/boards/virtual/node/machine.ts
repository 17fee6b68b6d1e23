import { join } from "node:path";
import type { Bench, Report } from "../../../../board/emulation/bench.ts";
import { installHardware, type Hardware } from "../../../../board/emulation/hardware.ts";
import type { Clock } from "../../../../runtime/realtime/program.ts";
import { utf8 } from "../../../build/image.ts";
import { linkClock } from "../../../support/clocks/waiting.ts";
import type { Files, Machine, Attachments } from "../machine.ts";
import { createInterpreter, type Interpreter } from "./interpreter.ts";
import { createStorage } from "./storage.ts";

/** Milliseconds. */
const IDLE_PERIOD = 250;

/** A machine that needs nothing but Node. Without a folder, its Storage lasts as long as it does. */
export function createNodeMachine(
  folder: string | undefined,
  files: Files,
  attachments: Attachments,
  givenClock: Clock | undefined,
): Machine {
  const clock = givenClock ?? linkClock;
  const watchdog = givenClock === undefined;
  const storage = createStorage(folder === undefined ? undefined : join(folder, "storage.json"));
  let interpreter: Interpreter | undefined;
  let hardware: Hardware;
  let idling: NodeJS.Timeout | undefined;
  let restart: unknown;
  let isLockedUp = false;
  let watchdogSeconds = 0;

  function transmit(text: string): void {
    if (!isLockedUp) attachments.transmit(text);
  }

  function report(event: Report): void {
    // On the chip, the code after a dial runs only once that is over, so the time that was set before it holds.
    if (event.kind === "kick" && interpreter?.isBlocked()) return;
    if (event.kind === "kick") watchdogSeconds = event.seconds;
    if (!isLockedUp) attachments.report(event);
  }

  /** As on a chip, the pins stay as they are until the watchdog fires. */
  function lockedUp(): void {
    isLockedUp = true;
    stop();
    clock.clearTimer(restart);
    if (!watchdog && watchdogSeconds) restart = clock.setTimer(attachments.crashed, watchdogSeconds * 1000);
  }

  function boot(file?: string): void {
    stop();
    isLockedUp = false;
    const dialBlocks = attachments.bench.isEsp32;
    interpreter = createInterpreter({ ...attachments, dialBlocks, transmit, storage, clock, watchdog, load, lockedUp });
    hardware = installHardware(interpreter.globals, asBoardSees(attachments.bench), report);
    if (watchdog) idling = setInterval(hardware.idle, IDLE_PERIOD);
    interpreter.boot(file);
  }

  function stop(): void {
    clearInterval(idling);
    interpreter?.stop();
    interpreter = undefined;
  }

  function load(file?: string): void {
    if (isLockedUp) return;
    clock.clearTimer(restart);
    restart = clock.setTimer(() => boot(file), 0);
  }

  for (const [name, content] of Object.entries(files)) storage.write(name, content);
  return {
    now: clock.now,
    powerOn: () => boot(),
    powerOff() {
      clock.clearTimer(restart);
      watchdogSeconds = 0;
      stop();
      return Promise.resolve();
    },
    receive: (text) => interpreter?.receive(text),
    obey: (command) => interpreter?.enter(() => hardware.obey(command)),
  };
}

/** Firmware holds a network's name as its bytes. */
function asBoardSees({ network, ...bench }: Bench): Bench {
  return { ...bench, network: network && { ssid: utf8(network.ssid), password: utf8(network.password) } };
}
