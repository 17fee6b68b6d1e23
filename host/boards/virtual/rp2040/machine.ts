// Espruino's own RP2040 firmware on an emulated chip, which keeps pace with a clock as well as it can.
import { join } from "node:path";
import type { Command } from "../../../../board/emulation/bench.ts";
import type { Clock } from "../../../../runtime/realtime/program.ts";
import type { Files, Machine, Attachments } from "../machine.ts";
import { wireBench } from "./circuit.ts";
import type { ChipFirmware } from "./firmware.ts";
import { Flash } from "./flash.ts";
import { skipIdlePasses } from "./idling.ts";
import { Processor } from "./processor.ts";
import { plugUsb, type UsbPort } from "./usb.ts";

/** Instructions after which the rest of this process has a turn. */
const SLICE = 200_000;
/** Milliseconds between turns, for a chip that is not behind. */
const SHORTEST_PAUSE = 1;
const LONGEST_PAUSE = 60_000;

/** The chip from one reset to the next. */
interface Run {
  readonly processor: Processor;
  readonly usb: UsbPort;
  readonly obey: (command: Command) => void;
  /** Seconds on the clock, at the processor's time 0. */
  readonly startedAt: number;
}

/** Without a folder, its Storage lasts as long as it does. */
export function createChipMachine(
  firmware: ChipFirmware,
  folder: string | undefined,
  files: Files,
  attachments: Attachments,
  clock: Clock,
): Machine {
  const flash = new Flash(folder === undefined ? undefined : join(folder, "storage.bin"), files);
  let outgoing = "";
  let run: Run | undefined;
  let isPortOpen = true;
  let earlierCycles = 0;
  let timer: unknown;

  /** Whoever receives it may act on the board, so it is passed on only when the chip has paused. */
  function transmit(text: string): void {
    if (!outgoing) queueMicrotask(deliver);
    outgoing += text;
  }

  function deliver(): void {
    const text = outgoing;
    outgoing = "";
    if (text) attachments.transmit(text);
  }

  function boot(startedAt: number): Run {
    const processor = new Processor(firmware);
    flash.connect(processor, firmware);
    skipIdlePasses(processor, firmware);
    attachments.report({ kind: "boot" });
    const usb = plugUsb(processor, isPortOpen, transmit);
    return { processor, usb, obey: wireBench(processor, attachments.bench, attachments.report), startedAt };
  }

  /** RAM and the watchdog's own registers outlast its reset. */
  function reboot({ processor: before, startedAt }: Run): Run {
    const next = boot(startedAt + before.clock.nanos / 1e9);
    const { mcu, watchdog } = next.processor;
    mcu.sram.set(before.mcu.sram);
    watchdog.scratchData.set(before.watchdog.scratchData);
    watchdog.reason = before.watchdog.reason;
    earlierCycles += before.cycles;
    return next;
  }

  function catchUp(): void {
    if (!run) return;
    run.processor.runTo((clock.now() - run.startedAt) * 1e9, SLICE);
    if (run.processor.isReset) run = reboot(run);
    flash.save();
  }

  /** Seconds, which are negative when it is behind. */
  function untilWork({ processor, startedAt }: Run, isDisturbed = false): number {
    return startedAt + (processor.clock.nanos + (isDisturbed ? 0 : processor.quietTime)) / 1e9 - clock.now();
  }

  function planTurn(isDisturbed: boolean): void {
    clock.clearTimer(timer);
    if (!run) return;
    const ahead = untilWork(run, isDisturbed) * 1000;
    const pause = ahead < -SHORTEST_PAUSE ? 0 : Math.min(Math.max(ahead, SHORTEST_PAUSE), LONGEST_PAUSE);
    timer = clock.setTimer(() => act(), pause);
  }

  /** Brings the chip up to the present, so that what is done to it happens at the right time. */
  function act(action?: (run: Run) => void): void {
    catchUp();
    if (run) action?.(run);
    planTurn(action !== undefined);
  }

  return {
    now: clock.now,
    powerOn() {
      run = boot(clock.now());
      planTurn(true);
    },
    powerOff() {
      catchUp();
      earlierCycles += run?.processor.cycles ?? 0;
      run = undefined;
      clock.clearTimer(timer);
      return Promise.resolve();
    },
    receive: (text) => act(({ usb }) => usb.send(text)),
    obey: (command) => act(({ obey }) => obey(command)),
    setPortOpen(isOpen) {
      isPortOpen = isOpen;
      act(({ usb }) => usb.setOpen(isOpen));
    },
    lag: () => (run ? Math.max(-untilWork(run), 0) : 0),
    processor: () => run?.processor,
    cycles: () => earlierCycles + (run?.processor.cycles ?? 0),
  };
}
