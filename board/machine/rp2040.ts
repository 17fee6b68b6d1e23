// What board/firmware/polled-usb.ts does with an RP2040's registers.
import { pokeWord } from "./intrinsics.ts";

export const Register = {
  /** In these two, a bit that is written as 1 enables or disables its interrupt. */
  setEnable: 0xe000e100,
  clearEnable: 0xe000e180,
  /** The watchdog's first scratch register, which a reset keeps and a power cut clears. */
  scratch: 0x4005800c,
} as const;

const USB_INTERRUPT = 1 << 5;

export function enableUsbInterrupt(isEnabled: boolean): void {
  pokeWord(isEnabled ? Register.setEnable | 0 : Register.clearEnable | 0, USB_INTERRUPT);
}

export function keepThroughReset(seconds: number): void {
  pokeWord(Register.scratch, seconds | 0);
}
