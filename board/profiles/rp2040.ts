import { DOWNLOADS, pins, USB_CONSOLE, type BoardProfile } from "./profile.ts";

export const rp2040: BoardProfile = {
  name: "rp2040",
  title: "Raspberry Pi Pico (RP2040)",
  id: "ESPR_RP2040_PICO",
  blocks: 12_000,
  blockBytes: 14,
  storageBytes: 256 * 1024,
  receiveBuffer: 4096,
  transmitBuffer: 256,
  megahertz: 133,
  jit: false,
  watchdog: true,
  tcp: false,
  roughTrigonometry: false,
  console: USB_CONSOLE,
  pins: { free: pins("D0-22 D26-28"), builtIn: { LED: "D25", LED1: "D25" }, analog: pins("D26-28"), interrupts: 30 },
  minimumFirmware: "2v29",
  install: `Hold BOOTSEL while you plug the board in, then copy the RP2040 .uf2 file from ${DOWNLOADS} to its USB drive.`,
};
