// One boot of a stand-in for Espruino: a context of Node's with the globals that firmware and flasher use.
import { EventEmitter } from "node:events";
import { constants, createContext, runInContext, Script } from "node:vm";
import { VIRTUAL_PROFILE } from "../../../../board/profiles/index.ts";
import type { Globals } from "../../../../board/emulation/globals.ts";
import type { Clock } from "../../../../runtime/realtime/program.ts";
import { BOOT_CODE } from "../../../build/image.ts";
import { expandTokens } from "../../../build/language/output/tokens.ts";
import type { Attachments } from "../machine.ts";
import { BLUETOOTH, bluetoothGlobals } from "./bluetooth.ts";
import { CRYPTO, FUNCTIONS, textOf, UTILITIES } from "./builtins.ts";
import { createConsole } from "./console.ts";
import { createEventLoop } from "./event-loop.ts";
import { Native, type NativeOptions } from "./native/index.ts";
import { createNetwork } from "./network.ts";
import type { SimulatedStorage } from "./storage.ts";

export interface Interpreter {
  /** Its hardware is to be installed here, before `boot`. */
  readonly globals: Globals;
  readonly native: Native;
  /** Runs the boot code, or this file in its place. */
  readonly boot: (file?: string) => void;
  /** Runs a callback as the interpreter does: not once it has stopped, and with what it throws reported. */
  readonly enter: (callback: () => void) => void;
  /** Bytes for its serial port. */
  readonly receive: (text: string) => void;
  /** Whether it is waiting for a dial, and doing nothing else. */
  readonly isBlocked: () => boolean;
  readonly stop: () => void;
}

export interface InterpreterOptions
  extends Pick<Attachments, "transmit" | "crashed" | "radio">, Pick<NativeOptions, "longestCall"> {
  readonly storage: SimulatedStorage;
  readonly clock: Clock;
  /** Whether to break out of code that is stuck, which costs a little on every callback. */
  readonly watchdog: boolean;
  /** Whether nothing else runs while it dials, as on an ESP32. */
  readonly dialBlocks?: boolean | undefined;
  /** The program has called `load`. */
  readonly load: (file?: string) => void;
  /** Machine code has crashed. Script that catches the crash still runs, and nothing that it does may count. */
  readonly lockedUp: () => void;
}

const PORT: string = VIRTUAL_PROFILE.console.device;
const STUCK_AFTER = 5000;
/** Milliseconds in which an ESP32 gives up on a host that is off. */
const DIAL_TIMEOUT = 20_000;
const RUN_CALLBACK = new Script("__callback()");

export function createInterpreter(options: InterpreterOptions): Interpreter {
  const { transmit, crashed, radio, storage, clock, watchdog, load, lockedUp } = options;
  // An ordinary global object, on which the firmware's variables are many times faster.
  const { DONT_CONTEXTIFY } = constants as unknown as { DONT_CONTEXTIFY: object };
  const globals = createContext(DONT_CONTEXTIFY) as Globals;
  const evaluate = (code: string): unknown => runInContext(code, globals);
  const evaluateText = globals.eval as (code: string) => unknown;
  const loop = createEventLoop(clock, enter, evaluate);
  const network = createNetwork(enter, options.dialBlocks ? block : undefined);
  const port = Object.assign(new EventEmitter(), { write: (...data: unknown[]) => transmit(textOf(...data)) });
  const boardProcess = Object.assign(new EventEmitter(), {
    env: { BOARD: VIRTUAL_PROFILE.id, VERSION: `${VIRTUAL_PROFILE.minimumFirmware}.node`, CONSOLE: PORT },
    memory: () => ({ usage: 0, total: 0 }),
  });
  const modules = new Map<string, object>(
    Object.entries({ Storage: storage, Flash: storage.flash.module, crypto: CRYPTO, ...network.modules }),
  );
  const type = createConsole({ evaluate, storage, write: toConsole });
  const bluetooth = radio && bluetoothGlobals(radio);
  let consolePort: string | null = PORT;
  let isConsoleForced = false;
  let stopped = false;
  let blocked: { readonly timer: unknown; readonly due: (() => void)[] } | undefined;

  function toConsole(text: string): void {
    if (consolePort === PORT) transmit(text);
    else if (consolePort === BLUETOOTH) radio?.transmit(text);
  }

  function print(...values: unknown[]): void {
    toConsole(`${values.map(String).join(" ")}\r\n`);
  }

  function setConsole(name: string | null, options?: { force?: boolean }): void {
    const previous = consolePort;
    isConsoleForced = options?.force === true;
    if (name === previous) return;
    print("->", name);
    consolePort = name;
    boardProcess.env.CONSOLE = String(name);
    print("<-", previous);
  }

  function receiveOn(name: string, device: EventEmitter, text: string): void {
    enter(() => (consolePort === name ? type(text) : device.emit("data", text)));
  }

  /** A call that is refused stands for one that a host which is off never answers. */
  function block(): () => void {
    const own = (blocked = { timer: clock.setTimer(release, DIAL_TIMEOUT), due: [] });
    function release(): void {
      if (blocked !== own) return;
      clock.clearTimer(own.timer);
      blocked = undefined;
      own.due.forEach(enter);
    }
    return release;
  }

  function enter(callback: () => void): void {
    if (stopped) return;
    if (blocked) {
      blocked.due.push(callback);
      return;
    }
    if (!watchdog) {
      reportUncaught(callback);
      return;
    }
    globals.__callback = () => reportUncaught(callback);
    try {
      RUN_CALLBACK.runInContext(globals, { timeout: STUCK_AFTER });
    } catch {
      stop();
      crashed();
    }
  }

  function reportUncaught(callback: () => void): void {
    try {
      callback();
    } catch (thrown) {
      if (stopped) return;
      try {
        if (!boardProcess.emit("uncaughtException", thrown)) print("Uncaught", thrown);
      } catch (again) {
        print("Uncaught", again);
      }
    }
  }

  function stop(): void {
    stopped = true;
    loop.stop();
    network.stop();
    clock.clearTimer(blocked?.timer);
  }

  Object.assign(globals, FUNCTIONS, loop.timers, bluetooth, {
    [PORT]: port,
    global: globals,
    process: boardProcess,
    console: { log: print },
    print,
    load,
    // Espruino takes a NUL for the end of the text.
    eval: (code: string) => evaluateText(expandTokens(code.split("\0", 1)[0]!)),
    getTime: clock.now,
    E: Object.assign(new EventEmitter(), UTILITIES, { setConsole }),
    Modules: {
      addCached(name: string, source: string): void {
        const module = { exports: {} };
        const run = evaluate(`(function (exports, module) {${source}\n})`) as (...given: object[]) => void;
        run(module.exports, module);
        modules.set(name, module.exports);
      },
    },
    require(name: string): object {
      if (!modules.has(name)) throw new Error(`Module "${name}" not found`);
      return modules.get(name)!;
    },
  });

  if (radio?.isConnected()) setConsole(BLUETOOTH);
  radio?.listen({
    received: (text) => receiveOn(BLUETOOTH, bluetooth!.Bluetooth, text),
    connected: () =>
      enter(() => {
        if (!isConsoleForced) setConsole(BLUETOOTH);
        bluetooth!.NRF.emit("connect");
      }),
  });

  return {
    globals,
    native: new Native(globals, { crashed: lockedUp, longestCall: options.longestCall }),
    enter,
    stop,
    isBlocked: () => blocked !== undefined,
    receive: (text) => receiveOn(PORT, port, text),
    boot(file = BOOT_CODE) {
      for (const name of [".boot0", ".boot1", ".boot2", ".boot3", file]) {
        const code = storage.read(name);
        if (code) enter(() => evaluate(code));
      }
    },
  };
}
