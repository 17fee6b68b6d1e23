// What Espruino does on boards and not on Linux, as its source for each of them has it.
import { runInNewContext } from "node:vm";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { firmwareFault, profileNamed, supportsFirmware } from "../../board/profiles/index.ts";
import { followCrystal } from "../../board/firmware/crystal.ts";
import { startExecutor } from "../../runtime/realtime/executor.ts";
import { loaderScript } from "../../host/build/image.ts";
import { evaluateAt, heater, heaterBoard, leaveFree, statusAt } from "../support/boards.ts";
import { runOnEspruino } from "../support/espruino.ts";

/** Runs a board's boot code, with an empty Storage and these globals. */
async function boot(board: string, globals: object) {
  const require = () => ({ read() {}, getStats: () => ({}) });
  runInNewContext(await loaderScript(profileNamed(board).atBoot), { global: {}, E: {}, require, ...globals });
}

describe("the loader", () => {
  it.for([
    ["puckjs", "D28", "D29"],
    ["pixljs", "D1", "D0"],
    ["mdbt42q", "D6", "D8"],
  ])("sets up the UART of a %s only if the firmware has not, and pulls its RX up", async ([board, tx, rx]) => {
    const calls = [];
    const pulledUp = [0x50000700 + 4 * 25, 12];
    for (const found of [true, false]) {
      await boot(board, {
        Serial1: { isConnected: () => found, setup: (...given) => calls.push(given) },
        [rx]: { getInfo: () => ({ num: 25 }) },
        poke32: (...given) => calls.push(given),
        peek32: () => 0,
      });
    }
    expect(calls).toEqual([pulledUp, [9600, { tx, rx }], pulledUp]);
  });

  it.for([
    [35, 5, 0],
    [35, 35, 1],
    [5, 5, 1],
  ])(
    "feeds an nRF52's watchdog of %d s for a program that wants %d s so many times: %d",
    async ([has, wants, feeds]) => {
      const kickWatchdog = vi.fn();
      const E = { enableWatchdog() {}, kickWatchdog };
      await boot("puckjs", { E, peek32: (address) => (address === 0x40010504 ? has * 32_768 : 1) });
      E.enableWatchdog(wants, false);
      E.kickWatchdog();
      expect(kickWatchdog).toHaveBeenCalledTimes(feeds);
    },
  );

  it.for([
    ["esp32", 0x3ff75144],
    ["esp8266", 0x3ff20e44],
    ["esp8266-512k", 0x3ff20e44],
  ])("takes an %s's random numbers from its radio", async ([board, register]) => {
    const E = { hwRand: () => 4 };
    await boot(board, { E, peek32: (address) => (address === register ? 1234 : 0) });
    expect(E.hwRand()).toBe(1234);
  });

  it.for(["pico", "wifi"])("makes the watchdog of the %s take the time that was asked", async (board) => {
    let given;
    // The firmware's sum for the reload value, counted down at 32 kHz.
    const E = {
      enableWatchdog: (seconds, automatic) => (given = [((seconds * 40_000) / 256) * (256 / 32_000), automatic]),
    };
    await boot(board, { E });
    E.enableWatchdog(5, false);
    expect(given).toEqual([5, false]);
  });

  it("wakes an RP2040 in time for each of a USB host's requests", async () => {
    const periods = [];
    await boot("rp2040", { getTime: () => 0, setInterval: (_, period) => periods.push(period) });
    expect(Math.min(...periods)).toBeLessThan(50 / 2);
  });

  it("keeps a Pico's clock running through a watchdog's reset, and ignores what RAM holds after any other", async () => {
    const [FLAGS, WORD, BY_WATCHDOG, CLEAR] = [0x40023874, 0x20014000, 1 << 29, 1 << 24];
    async function startsAt(time: number, flags: number) {
      const memory = new Map([
        [FLAGS, flags],
        [WORD, 5000],
      ]);
      await boot("pico", {
        process: { memory: () => ({ stackEndAddress: WORD }) },
        peek32: (address) => memory.get(address),
        poke32: (address, value) => memory.set(address, value),
        getTime: () => time,
        setTime: (given) => (time = given),
        setInterval() {},
      });
      expect([memory.get(FLAGS), memory.get(WORD)]).toEqual([flags | CLEAR, time + 1]);
      return time;
    }
    expect([await startsAt(0, BY_WATCHDOG), await startsAt(5005, BY_WATCHDOG), await startsAt(0, 3)]).toEqual([
      5000, 5005, 0,
    ]);
  });

  it("keeps an RP2040's clock running through a reset, and not through a power cut", async () => {
    const registers = new Map<number, number>();
    async function startsAt(seconds: number) {
      let [time, tick] = [0.3, undefined];
      await boot("rp2040", {
        peek32: (address) => registers.get(address) ?? 0,
        poke32: (address, value) => registers.set(address, value),
        getTime: () => time,
        setTime: (given) => (time = given),
        setInterval: (callback) => (tick = callback),
      });
      const start = time;
      for (; seconds > 0; seconds--) tick(time++);
      return start;
    }
    expect([await startsAt(0), await startsAt(100), await startsAt(0)]).toEqual([0.3, 1, 102]);
    expect([...registers.keys()]).toEqual([0x4005800c]);
    registers.clear();
    expect(await startsAt(0)).toBe(0.3);
  });

  it("compacts a full Storage before the program runs from it", { tags: "espruino-linux" }, async (context) => {
    const { code, manifest } = await heater("one");
    const program = { code: `var free=require("Storage").getStats().freeBytes;${code}`, manifest };
    const board = await heaterBoard(context, { interpreter: "espruino", program });
    await evaluateAt(board.address, leaveFree(8));
    expect(await statusAt(board.address)).toBe("one running");
    expect(await evaluateAt(board.address, "free")).toBeGreaterThan(100_000);
  });
});

describe("the versions that can be flashed", () => {
  const VERSIONS = ["2v25", "2v26", "2v27.300", "2v29", "2v29.95", "2v29.96", "2v30"];

  it.for([
    ["esp32", "serial", "2v29.96 2v30"],
    ["esp32", "wifi", VERSIONS.slice(2).join(" ")],
    ["esp8266", "serial", "2v29.96 2v30"],
    ["esp8266", "wifi", VERSIONS.slice(2).join(" ")],
    ["esp8266-512k", "serial", "2v29.96 2v30"],
    ["wifi", "serial", VERSIONS.join(" ")],
    ["wifi", "wifi", VERSIONS.slice(1).join(" ")],
  ] as const)("to %s with a %s link are %s", ([board, link, expected]) => {
    const profile = profileNamed(board);
    const fit = VERSIONS.filter(
      (version) => supportsFirmware(profile, version) && !firmwareFault(profile, version, link),
    );
    expect(fit.join(" ")).toBe(expected);
  });
});

it("a profile promises only what every supported version has", () => {
  expect(profileNamed("microbit2").transmitBuffer).toBe(128);
  expect(profileNamed("esp8266-512k").tcp).toBe(false);
  expect(profileNamed("esp32").pins.free).not.toContain("D0");
});

it("on an ESP32, a watch leaves an input's pull as it was", { tags: "espruino-linux" }, async () => {
  const printed = await runOnEspruino(`
    global.peek32 = function () { return 0; };
    var modes = { D4: "input_pulldown", D5: "input", D13: "output" };
    global.getPinMode = function (pin) { return modes[pin]; };
    global.pinMode = function (pin, mode) { modes[pin] = mode; };
    global.setWatch = function (onEdge, pin, options) { modes[pin] = "input_pullup"; return options.id; };
    ${profileNamed("esp32").atBoot}
    print(Object.keys(modes).map(function (pin, id) { return setWatch(print, pin, { id: id }) + modes[pin]; }).join());`);
  expect(printed).toContain("0input_pulldown,1input,2input_pullup");
});

it.for([0.9, 1.1])("a Pico whose clock runs at %d times the true rate keeps true model time", (speed) => {
  onTestFinished(() => void vi.unstubAllGlobals());
  let [now, correct] = [0, undefined];
  vi.stubGlobal("getTime", () => now);
  vi.stubGlobal("setInterval", (callback) => (correct = callback));
  vi.stubGlobal("E", { getRTCPrescaler: (measured) => (measured ? 32_000 * speed : 32_000) });
  const executor = startExecutor(
    () => Infinity,
    () => now,
    () => 0,
    () => {},
    () => {},
    1e6,
    0,
    1,
  );
  followCrystal(executor, 1e6);
  for (; now < 300 * speed - 0.5; correct()) now++;
  // Only the first second goes uncorrected.
  expect(Math.abs(executor.timeAt() / 1e6 - 300)).toBeLessThan(0.12);
});
