// The modules that host/build/firmware.ts chooses or generates for each build. Their constants fold, so that
// a feature which a build does not use leaves nothing in it.

/** One of the modules in transports/. */
declare module "chipdevs:transport" {
  /** Runs a program under the supervisor, and gives it whatever the host sends. */
  export const runOnTransport: (program: import("./supervisor.ts").Program) => void;
  /** The way back. */
  export const stream: import("../platform.ts").Stream;
}

/** One of the modules in tracing/. */
declare module "chipdevs:tracing" {
  /** The model's own, as the tracer needs it to be run. */
  export function advance(limit: number): number;
  /** Gives the tracer the model time of the present. */
  export function traceAgainst(timeAt: () => number): void;
  export function readTrace(fields: readonly string[], congested: boolean): string;
}

/** One of the modules in ciphers/, in a build for a radio. */
declare module "chipdevs:cipher" {
  export const CIPHER: import("../../runtime/protocol/tunnel.ts").CipherName;
  /** If so, it may not be used before the program has started or been given a fault. */
  export const IS_MACHINE_CODE: boolean;
  export const hash: (text: string) => string;
  export const crypt: import("../../runtime/protocol/tunnel.ts").Crypt;
}

declare module "chipdevs:settings" {
  /** Bytes that a write takes without blocking. */
  export const WINDOW: number;
  /** Records that can wait for the host. */
  export const QUEUE: number;
  /** The channels to the host, and the most characters in a queued record, and in a payload that is kept. */
  export const CHANNELS: number;
  export const LONGEST_RECORD: number;
  export const LONGEST_KEPT: number;
  /** The model's atoms, those and its taps together, and the most characters that the value of any is traced as. */
  export const ATOMS: number;
  export const SLOTS: number;
  export const LONGEST_TRACED: number;
  /** No frame from the host is longer. */
  export const LONGEST_FRAME: number;
  /** Seconds for which the model waits for a host to start it in step with the other nodes. */
  export const START_DELAY: number;
  /** Whether it starts again after a fault. */
  export const RESTARTS: boolean;
  /** Whether it runs on a battery, and if so the UART that it turns off. */
  export const BATTERY: boolean;
  export const UART: { readonly tx: string; readonly rx: string; readonly baud: number } | undefined;
  /** Of each page of flash, if the program uses any. */
  export const PAGE_BYTES: number;
  /** If the model has persistent values: the pages for them, their keys, and the milliseconds between stores of state. */
  export const JOURNAL_PAGES: readonly number[] | undefined;
  export const JOURNAL_KEYS: readonly number[] | undefined;
  export const JOURNAL_PACE: number | undefined;
  /** The incoming channels that change a persistent setting, if there are any. */
  export const SETTING_CHANNELS: readonly number[] | undefined;
  /** Whether its clock is a rough oscillator, which has to be corrected. */
  export const ROUGH_CLOCK: boolean;
  /** Whether it is machine code for a board with an RP2040's USB. */
  export const POLLED_USB: boolean;
  /** Whether the last message of any outgoing channel is kept, and whether any has only that one waiting. */
  export const KEEPS_LATEST: boolean;
  export const DEFERS: boolean;
  /** Whether it has a log, the addresses of that log's pages, and the text that marks them as its own. */
  export const LOGS: boolean;
  export const LOG_PAGES: readonly number[];
  export const LOG_SIGNATURE: string;
  /** The cells in a page, the bytes in a cell, and the place of its value. */
  export const LOG_PAGE_CELLS: number;
  export const LOG_CELL_BYTES: number;
  export const LOG_VALUE_AT: number;
  /** Whether the board may have a telnet server, which none that runs machine code has. */
  export const HAS_TELNET: boolean;
  /** Whether a host can send it any message. */
  export const HAS_INLETS: boolean;
  /** Whether any messages that leave in one step, or that come in one frame, have to stay together. */
  export const JOINT_OUTLETS: boolean;
  export const JOINT_INLETS: boolean;
  /** The incoming channels that say whether a link is up, if there are any. */
  export const CONTROL_CHANNELS: readonly number[] | undefined;
  /** The incoming channels that have a latency, if there are any. */
  export const TIMED_CHANNELS: readonly number[] | undefined;
}

declare module "chipdevs:model" {
  type Executor = import("../../runtime/realtime/executor.ts").Executor;

  export function start(time: number, executor: () => Executor): void;
  export function advance(limit: number): number;
  /** With `more`, the step waits for the next inlet. */
  export const inlets: readonly ((value: unknown, time: number, more?: boolean) => void)[];
  export function makeSafe(): void;
  /** These fill the array from the model's state, and the state from the array. */
  export const persistentValues: Float64Array;
  export function gatherValues(): void;
  export function scatterValues(): void;
  export function faultOf(): import("./faults.ts").Blame;
  export function probe(): {
    /** Lists an atom's time, phase and state, unless it is a task. */
    statusOf: (atom: number) => unknown[] | 0;
    /** Runs any step. */
    step: () => void;
    /** Makes `step` run in place of that. With a tap, it also runs in place of the fused steps, which have none. */
    divert: (step: () => void, tap?: (slot: number, value: unknown) => void) => void;
    /** During a step its time, and between steps the time of the next. */
    now: () => number;
  };

  /** Machine code has these two in place of that. An atom's status is empty if it is a task. */
  export function statusOf(atom: number): string;
  export function stepTime(): number;

  /** The payload in hand. */
  export const payloadBytes: Uint8Array;
  export const payloadDoubles: Float64Array;
  /** Reads the payload's value, as the type of this inlet. */
  export function decode(inlet: number): unknown;
}
