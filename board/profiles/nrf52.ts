import { WATCHDOG_SECONDS } from "../platform.ts";
import {
  DOWNLOADS,
  MINIMUM_FIRMWARE,
  modulesWith,
  NETWORK_MODULES,
  pins,
  takenBy,
  uartConsole,
  USB_CONSOLE,
  type BoardProfile,
  type BootLevel,
} from "./profile.ts";

const FLASH = { pageBytes: 4096, erasures: 10_000, spare: [] };

const NRF52 = {
  ramBlockBytes: 13,
  storageBytes: 40 * 1024,
  flash: { ...FLASH, storageEnd: 118 * FLASH.pageBytes },
  receiveBuffer: 1024,
  transmitBuffer: 128,
  megahertz: 64,
  thumb: true,
  watchdog: true,
  sleeps: true,
  tcp: false,
  bluetooth: true,
  minimumFirmware: MINIMUM_FIRMWARE,
  install: `Hold the button briefly as you power the board, then send it its firmware zip from ${DOWNLOADS} by Bluetooth DFU.`,
};

const ANALOG = pins("D2-5 D28-31");
const BAUD = 9600;
const INTERRUPTS = 8;
const NFC_PINS = takenBy("the NFC antenna", "D9-10");

/** The register that configures P0.0, and the value for an input with a pull-up. */
const PIN_CNF = "0x50000700";
const PULLED_UP = 12;

/** The watchdog's registers: whether it runs, and its time in 32,768ths of a second. */
const RUNSTATUS = "0x40010400";
const CRV = "0x40010504";

/**
 * Only a reset changes a running watchdog's time. So where a battery's program has left it long and this one wants it
 * short, it is not fed, and resets the board once.
 */
const SHORTEN_WATCHDOG =
  `if(peek32(${RUNSTATUS})&&peek32(${CRV})>${WATCHDOG_SECONDS * 32_768})(function(enable,kick,isLong){` +
  `E.enableWatchdog=function(s,a){isLong|=s>${WATCHDOG_SECONDS};enable(s,a)};` +
  `E.kickWatchdog=function(){isLong&&kick()}})(E.enableWatchdog,E.kickWatchdog);`;

/**
 * The firmware sets this UART up only if it finds a powered adapter at boot, and after a power cut it may not.
 * With no adapter RX would float and make input of noise. It is pulled up directly, as `pinMode` would end the UART.
 */
function optionalUart(tx: string, rx: string): Pick<BoardProfile, "console" | "atBoot"> {
  return {
    console: uartConsole(tx, rx, BAUD),
    atBoot:
      SHORTEN_WATCHDOG +
      `Serial1.isConnected()||Serial1.setup(${BAUD},{tx:"${tx}",rx:"${rx}"});` +
      `poke32(${PIN_CNF}+4*${rx}.getInfo().num,${PULLED_UP});`,
  };
}

export const puckjs: BoardProfile = {
  ...NRF52,
  name: "puckjs",
  title: "Puck.js",
  id: "PUCKJS",
  cipher: "aes",
  ramBlocks: 2630,
  stackBytes: 12_300,
  ...optionalUart("D28", "D29"),
  pins: {
    free: pins("D1-2 D28-31"),
    builtIn: { LED: "D5", LED1: "D5", LED2: "D4", LED3: "D3", BTN: "D0", BTN1: "D0" },
    analog: ANALOG,
    interrupts: INTERRUPTS,
    noPullUp: ["D0"],
    taken: NFC_PINS,
  },
  modules: modulesWith("crypto neopixel"),
};

export const pixljs: BoardProfile = {
  ...NRF52,
  name: "pixljs",
  title: "Pixl.js",
  id: "PIXLJS",
  cipher: "sha1",
  ramBlocks: 2950,
  stackBytes: 7680,
  storageBytes: 36 * 1024,
  roughTrigonometry: true,
  ...optionalUart("D1", "D0"),
  pins: {
    free: pins("D0-13 A0-5"),
    builtIn: { LED: "H0", LED1: "H0", BTN: "H1", BTN1: "H1", BTN2: "H2", BTN3: "H3", BTN4: "H4" },
    analog: pins("A0-5 D3-4"),
    interrupts: INTERRUPTS,
    noPullUp: pins("H1-4"),
    taken: takenBy("the display", "H5-9"),
  },
  modules: modulesWith(`${NETWORK_MODULES} crypto fs neopixel graphical_menu`),
};

export const mdbt42q: BoardProfile = {
  ...NRF52,
  name: "mdbt42q",
  title: "MDBT42Q",
  id: "MDBT42Q",
  cipher: "sha1",
  ramBlocks: 2950,
  stackBytes: 7670,
  ...optionalUart("D6", "D8"),
  pins: {
    free: pins("D3-8 D11-20 D22-31"),
    builtIn: { LED: "D1", LED1: "D1", LED2: "D2", BTN: "D0", BTN1: "D0" },
    analog: ANALOG,
    interrupts: INTERRUPTS,
    noPullUp: ["D0"],
    taken: { ...NFC_PINS, D21: "the reset line" },
  },
  modules: modulesWith(`${NETWORK_MODULES} crypto fs neopixel`),
};

/** The firmware gives a terminal's reading in volts, where every other pin's is a fraction of the full scale. */
const TERMINALS_AS_FRACTIONS =
  '(function(read){global.analogRead=function(pin){return read(pin)/(String(pin)[0]=="H"?21.915:1)}})(analogRead);';

export const joltjs: BoardProfile = {
  ...NRF52,
  name: "joltjs",
  title: "Jolt.js",
  id: "JOLTJS",
  cipher: "compiled",
  ramBlocks: 12_000,
  stackBytes: 50_000,
  ramBlockBytes: 14,
  storageBytes: 400 * 1024,
  flash: { ...FLASH, storageEnd: 245 * FLASH.pageBytes },
  receiveBuffer: 2048,
  transmitBuffer: 256,
  console: USB_CONSOLE,
  pins: {
    free: pins("H0-7 D1-3 D7 D26-27 D29 D31 D36-39 D42-47"),
    builtIn: { LED: "D6", LED1: "D6", LED2: "D8", LED3: "D41", BTN: "D0", BTN1: "D0" },
    analog: pins("D2-3 D29 D31 H0 H2 H4 H6"),
    divided: pins("H0 H2 H4 H6"),
    noPullUp: ["D0"],
    // The terminals are outputs of the motor drivers, and the other two switch a connector's ground.
    outputOnly: pins("H0-7 D7 D27"),
    interrupts: INTERRUPTS,
    taken: { ...NFC_PINS, ...takenBy("the motor drivers", "D4-5 D12-17 D19-25 D28 D30 D32 D34-35") },
  },
  modules: modulesWith("neopixel"),
  atBoot: SHORTEN_WATCHDOG + TERMINALS_AS_FRACTIONS,
};

const I2C_PULL_UP: BootLevel = { level: "high", cause: "is held high during a boot by the board's I2C resistor" };

export const microbit2: BoardProfile = {
  ...NRF52,
  name: "microbit2",
  title: "micro:bit 2",
  id: "MICROBIT2",
  cipher: "compiled",
  ramBlocks: 6000,
  stackBytes: 20_000,
  // Its transmit buffer is larger only from 2v28.
  console: uartConsole("H1", "H0", BAUD),
  pins: {
    free: pins("D0-4 D6-10 D12-16 D19-20"),
    builtIn: { BTN: "D5", BTN1: "D5", BTN2: "D11" },
    analog: pins("D0-2"),
    interrupts: INTERRUPTS,
    noPullUp: pins("D5 D11"),
    duringBoot: { D19: I2C_PULL_UP, D20: I2C_PULL_UP },
    taken: takenBy("the 3 V supply", "D17-18"),
  },
  modules: modulesWith("neopixel tensorflow"),
  install: `Copy the micro:bit 2 .hex file from ${DOWNLOADS} to the board's USB drive.`,
};
