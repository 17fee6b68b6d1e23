import type { Bench, Command, Report } from "../../../board/emulation/bench.ts";
import type { Radio } from "./node/bluetooth.ts";
import type { Processor } from "./rp2040/processor.ts";

export type InterpreterName = "espruino" | "node" | "rp2040";

/** An interpreter with its Storage, which outlasts the power. */
export interface Machine {
  readonly powerOn: () => void;
  readonly powerOff: () => Promise<void>;
  /** Bytes for its serial port. */
  readonly receive: (text: string) => void;
  /** The bench has changed, as the command says. */
  readonly obey: (command: Command) => void;
  /** Seconds on the clock that `Bench.poweredAt` is read from. */
  readonly now: () => number;
  /** Whether a host has its serial port open, if it can tell. Until it is told, one has. */
  readonly setPortOpen?: (isOpen: boolean) => void;
  /** The processor's cycles so far, through every reset, if it counts them. Sleep and waiting for work take none. */
  readonly cycles?: () => number;
  /** The emulated processor since its last reset, for measuring what runs on it. */
  readonly processor?: () => Processor | undefined;
  /** Seconds by which it is behind its clock, if it can fall behind. */
  readonly lag?: () => number;
}

/** What a machine is plugged into. */
export interface Attachments {
  readonly bench: Bench;
  /** Only a Node interpreter can have one. */
  readonly radio?: Radio | undefined;
  /** Bytes from its serial port. */
  readonly transmit: (text: string) => void;
  readonly report: (report: Report) => void;
  /** The interpreter has died or is stuck, and needs a reset. */
  readonly crashed: () => void;
}

/** Files to put in Storage before the first boot, by name. */
export type Files = Readonly<Record<string, string>>;

export const INTERPRETER_TITLES: Readonly<Record<InterpreterName, string>> = {
  espruino: "the real Espruino interpreter (espruino-linux)",
  node: "Node, standing in for espruino-linux",
  rp2040: "an emulated RP2040, with Espruino's own firmware",
};
