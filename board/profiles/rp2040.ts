import { Register } from "../machine/rp2040.ts";
import { USB_POLL } from "../platform.ts";
import { keepTime } from "./at-boot.ts";
import { DOWNLOADS, FLASH_CHIP, modulesWith, pins, USB_CONSOLE, type BoardProfile } from "./profile.ts";

/** Until a host has opened the port, the firmware serves USB only when a timer wakes it. */
const POLL_USB = `setInterval(getTime,${USB_POLL});`;

/** Eight slices make PWM, each for two neighbouring pins and for the two that are 16 further on. */
const SLICES = Array.from({ length: 8 }, (_, slice) => [0, 1, 16, 17].map((offset) => `D${2 * slice + offset}`));
const CHANNELS = Array.from({ length: 16 }, (_, channel) => [`D${channel}`, `D${channel + 16}`]);

export const rp2040: BoardProfile = {
  name: "rp2040",
  title: "Raspberry Pi Pico (RP2040)",
  id: "ESPR_RP2040_PICO",
  ramBlocks: 12_000,
  ramBlockBytes: 14,
  // It has 88,000 bytes, and its firmware is built with less optimisation.
  stackBytes: 50_000,
  storageBytes: 256 * 1024,
  flash: { ...FLASH_CHIP, spare: [], storageEnd: 0x1020_0000 },
  receiveBuffer: 4096,
  transmitBuffer: 256,
  megahertz: 125,
  idleWakes: 1000 / USB_POLL,
  polledUsb: true,
  thumb: true,
  watchdog: true,
  tcp: false,
  console: USB_CONSOLE,
  pins: {
    free: pins("D0-22 D26-28"),
    builtIn: { LED: "D25", LED1: "D25" },
    analog: pins("D26-28"),
    timers: SLICES,
    compareRegisters: CHANNELS,
    duringBoot: { D0: { level: "high", cause: "is a UART's TX, and so high, during a boot" } },
    interrupts: 30,
  },
  modules: modulesWith(),
  // No release has this board, only the builds since this one.
  minimumFirmware: "2v29",
  atBoot: POLL_USB + keepTime(`0x${Register.scratch.toString(16)}`),
  install: `Hold BOOTSEL while you plug the board in, then copy a cutting-edge RP2040 .uf2 file from ${DOWNLOADS} to its USB drive.`,
};
