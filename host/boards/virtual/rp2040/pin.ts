// One of the chip's pins and the wire on it, which the firmware, its pull resistors and any devices all act on.
import { GPIOPinState, type GPIOPin } from "rp2040js";
import type { Processor } from "./processor.ts";

/** A level, or with a frequency a duty. */
export interface Output {
  readonly level: number;
  readonly frequency?: number;
}

const FIRST_ANALOG_PIN = 26;
const ADC_STEPS = 4096;
const PWM_FUNCTION = 4;
const PWM_SLICES = 8;
/** A slice's divider has four bits of fraction. */
const DIVIDER_UNIT = 16;
/**
 * Nanoseconds. To change a duty Espruino makes the pin a plain output for a moment, and then writes several registers.
 * No load would notice, so PWM is reported once that is over.
 */
const PWM_SETTLING = 100e3;

export class Pin {
  isHigh = false;
  /** What the firmware drives it with, if anything. */
  output: Output | undefined;
  /** Each hears changes of the property that it is named for. */
  levelListeners: (() => void)[] = [];
  outputListeners: (() => void)[] = [];

  private readonly pad: GPIOPin;
  private readonly sources = new Map<unknown, number>();
  private voltage = 0;
  private isSettling = false;

  constructor(
    private readonly processor: Processor,
    private readonly index: number,
  ) {
    this.pad = processor.mcu.gpio[index]!;
    this.pad.addListener(() => {
      this.resolve();
      if (this.pad.functionSelect !== PWM_FUNCTION || !this.output?.frequency) this.checkOutput();
    });
  }

  /** Has a device hold the wire at a fraction of the supply, or with no voltage let it go. The lowest wins. */
  drive(source: unknown, voltage: number | undefined): void {
    if (voltage === undefined) this.sources.delete(source);
    else this.sources.set(source, Math.min(Math.max(voltage, 0), 1));
    this.resolve();
  }

  /** Takes every device off it. */
  detach(): void {
    this.levelListeners = [];
    this.outputListeners = [];
    this.sources.clear();
    this.resolve();
  }

  /** The firmware may have changed what it drives. */
  checkOutput(): void {
    if (this.isSettling || !this.hasNewOutput()) return;
    if (this.pad.functionSelect === PWM_FUNCTION || this.output?.frequency) {
      this.isSettling = true;
      this.processor.after(PWM_SETTLING, () => {
        this.isSettling = false;
        this.announceOutput();
      });
    } else this.announceOutput();
  }

  private hasNewOutput(): boolean {
    const output = this.presentOutput();
    return output?.level !== this.output?.level || output?.frequency !== this.output?.frequency;
  }

  private announceOutput(): void {
    if (!this.hasNewOutput()) return;
    this.output = this.presentOutput();
    for (const listener of this.outputListeners) listener();
  }

  private presentOutput(): Output | undefined {
    const { pad, index } = this;
    const { pwm } = this.processor.mcu;
    const { timer, cc, top, div } = pwm.channels[(index >> 1) % PWM_SLICES]!;
    if (!pad.outputEnable) return undefined;
    if (pad.functionSelect !== PWM_FUNCTION || !timer.enable) return { level: Number(pad.outputValue) };
    const compare = index % 2 === 0 ? cc & 0xffff : cc >>> 16;
    return { level: Math.min(compare / (top + 1), 1), frequency: (pwm.clockFreq * DIVIDER_UNIT) / div / (top + 1) };
  }

  private presentVoltage(): number {
    const { pad, sources } = this;
    if (pad.outputEnable) return Number(pad.outputValue);
    if (sources.size > 0) return Math.min(...sources.values());
    if (pad.value === GPIOPinState.InputPullUp) return 1;
    // A wire that floats keeps its charge.
    return pad.value === GPIOPinState.InputPullDown ? 0 : this.voltage;
  }

  private resolve(): void {
    this.voltage = this.presentVoltage();
    if (this.index >= FIRST_ANALOG_PIN) {
      const counts = Math.min(Math.round(this.voltage * ADC_STEPS), ADC_STEPS - 1);
      this.processor.mcu.adc.channelValues[this.index - FIRST_ANALOG_PIN] = counts;
    }
    if (this.isHigh === this.voltage >= 0.5) return;
    this.isHigh = !this.isHigh;
    this.pad.setInputValue(this.isHigh);
    for (const listener of this.levelListeners) listener();
  }
}

/** By Espruino's names for them. */
export function createPins(processor: Processor): Map<string, Pin> {
  const { gpio, pwm } = processor.mcu;
  const pins = new Map(gpio.map((_, index) => [`D${index}`, new Pin(processor, index)]));
  const writeRegister = pwm.writeUint32.bind(pwm);
  pwm.writeUint32 = (offset, value) => {
    writeRegister(offset, value);
    // Several pins share each slice.
    for (const pin of pins.values()) pin.checkOutput();
  };
  return pins;
}
