// The Espruino globals that the firmware uses. Names that Node also has (`require`, `process`) are
// declared in the module that needs them, so that both platforms check in one project.

/** A pin, as `Pin("D28")` gives it. */
interface Pin {
  readonly espruinoPin: unique symbol;
}
declare function Pin(name: string): Pin;

type PinMode = "analog" | "input" | "input_pullup" | "input_pulldown" | "output" | "opendrain";

interface PinEdge {
  readonly state: boolean;
  /** Seconds on the `getTime` clock, stamped in the interrupt. */
  readonly time: number;
}

/** Seconds since an arbitrary moment. */
declare function getTime(): number;
declare function pinMode(pin: Pin | string, mode: PinMode): void;
/** The voltage as a fraction of the reference, from 0 to 1. */
declare function analogRead(pin: Pin | string): number;
declare function digitalRead(pin: Pin | string): number;
declare function digitalWrite(pin: Pin | string, level: boolean | number): void;
declare function setWatch(
  onEdge: (edge: PinEdge) => void,
  pin: Pin | string,
  options: { repeat: boolean; edge: "rising" | "falling" | "both"; debounce?: number },
): number;
declare function clearWatch(watch: number): void;

/** Each module adds the members of `E` that it uses, by declaration merging or here. */
interface EspruinoUtilities {
  sum(numbers: readonly number[]): number;
  readonly CRC32: (data: string | ArrayBuffer | Uint8Array) => number;
}
declare const E: EspruinoUtilities;
