// An emulated RP2040 in emulated time, with meters on its processor.
import { deepStrictEqual } from "node:assert";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Model } from "chipdevs";
import type { Bench } from "../../board/emulation/bench.ts";
import { rp2040 } from "../../board/profiles/rp2040.ts";
import { findChipFirmware } from "../../host/boards/virtual/index.ts";
import { readElf, type Elf } from "../../host/boards/virtual/rp2040/elf.ts";
import type { Processor } from "../../host/boards/virtual/rp2040/processor.ts";
import { startSimulatedBoard, type SimulatedBoard } from "../../host/boards/virtual/simulated-board.ts";
import { buildShare, type Firmware } from "../../host/build/firmware.ts";
import type { StoredProgram } from "../../host/build/image.ts";
import type { TraceEvent, Source } from "../../host/contracts/source.ts";
import { liveSource } from "../../host/observe/tracing/index.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { partition } from "../../runtime/network/partition.ts";
import { TestClock } from "../../test/support/simulated/clock.ts";
import { startHost } from "../../test/support/simulated/start-host.ts";
import { callFunction } from "./core.ts";

/** The node of every model here but the greenhouse. */
export const on = "board";

/** A model waits for its host, so that its times are those of its simulation. All else is as by default. */
export const WAITING = { profile: rp2040, startDelay: 60_000 };

/** Bytes at the top of RAM. The stack grows down through them, and they start as zeros. */
const STACK_ROOM = 48 * 1024;

export interface Cycles {
  /** All in which the processor was awake. */
  readonly awake: number;
  /** Those from Espruino's call of a timer's or an event's function to its return. The rest are its idle loop's. */
  readonly inCallbacks: number;
}

export function build(model: Model): Promise<Firmware> {
  return buildShare(partition(flatten(model)), on, WAITING);
}

export class Chip {
  readonly processor: Processor;
  /** What a host has heard, if there is one. */
  readonly events: TraceEvent[] = [];
  private readonly functions: Elf["functions"];
  private inCallbacks = 0;
  private callback: { readonly stack: number; readonly since: number } | undefined;

  private constructor(
    readonly board: SimulatedBoard,
    readonly clock: TestClock,
  ) {
    this.processor = board.processor!()!;
    this.functions = readElf(readFileSync(join(findChipFirmware()!, "firmware.elf"))).functions;
    // The compiler may have made several copies of it.
    for (const [name, { address }] of this.functions)
      if (name.startsWith("jspeFunctionCall")) this.processor.intercept(address, () => this.enterFunction());
  }

  /** Powers a chip up with a program in Storage, and with its port closed. */
  static async with<Result>(
    program: StoredProgram | string,
    devices: Bench["devices"],
    use: (chip: Chip) => Promise<Result>,
  ): Promise<Result> {
    const clock = new TestClock();
    const board = await startSimulatedBoard(clock, { interpreter: "rp2040", program, devices });
    try {
      const chip = new Chip(board, clock);
      const result = await use(chip);
      if (board.processor!() !== chip.processor) throw new Error("the chip was reset");
      deepStrictEqual(chip.eventsOf("fault"), []);
      return result;
    } finally {
      await board.close();
    }
  }

  /** Resolves as the run starts, with what a console would use. */
  async connect(model: Model, firmware: Firmware): Promise<Source> {
    let source: Source | undefined;
    await startHost(model, firmware, this.board, this.clock, (host) => {
      source = liveSource(host);
      source.subscribe((event) => this.events.push(event));
    });
    return source!;
  }

  eventsOf<Kind extends TraceEvent["kind"]>(kind: Kind): (TraceEvent & { kind: Kind })[] {
    return this.events.filter((event) => event.kind === kind) as never;
  }

  /** Lets so many seconds pass, and gives the cycles in each. */
  async cyclesPerSecond(seconds: number): Promise<Cycles> {
    const before = this.cyclesSoFar();
    await this.clock.pass(seconds);
    const after = this.cyclesSoFar();
    return {
      awake: (after.awake - before.awake) / seconds,
      inCallbacks: (after.inCallbacks - before.inCallbacks) / seconds,
    };
  }

  /** The most bytes of stack that have been in use since the power came on, with any interrupt's. */
  get deepestStack(): number {
    const room = this.processor.mcu.sram.subarray(-STACK_ROOM);
    return STACK_ROOM - (room.findIndex((byte) => byte !== 0) & ~3);
  }

  /** The blocks in use when it next sleeps, as `process.memory()` counts them. */
  async blocks(): Promise<number> {
    const { core } = this.processor.mcu;
    await this.clock.pass(10, () => core.waiting);
    if (!core.waiting) throw new Error("the chip never sleeps");
    callFunction(core, this.functions.get("jsvGarbageCollect")!.address);
    return callFunction(core, this.functions.get("jsvGetMemoryUsage")!.address).result[0]!;
  }

  private cyclesSoFar(): Cycles {
    const { cycles } = this.processor;
    return { awake: cycles, inCallbacks: this.inCallbacks + cycles - (this.callback?.since ?? cycles) };
  }

  private enterFunction(): void {
    if (this.callback) return;
    const { processor } = this;
    const { core } = processor.mcu;
    this.callback = { stack: core.SP, since: processor.cycles };
    processor.intercept(core.LR & ~1, () => {
      if (core.SP !== this.callback?.stack) return;
      this.inCallbacks += processor.cycles - this.callback.since;
      this.callback = undefined;
    });
  }
}

const idleCosts = new Map<boolean, Promise<Cycles>>();

/** The cycles in a second with no program. The loader's timer for USB goes on whatever the program is. */
export function idleCycles(isPortOpen: boolean): Promise<Cycles> {
  const measure = async (chip: Chip): Promise<Cycles> => {
    if (isPortOpen) chip.board.open("chip");
    await chip.clock.pass(0.5);
    return chip.cyclesPerSecond(2);
  };
  if (!idleCosts.has(isPortOpen)) idleCosts.set(isPortOpen, Chip.with("", {}, measure));
  return idleCosts.get(isPortOpen)!;
}

/** The figures for something that happens so many times a second, on top of what the chip would do without it. */
export function costOfEach(name: string, busy: Cycles, idle: Cycles, perSecond: number): Record<string, number> {
  return {
    [`${name}.cycles`]: Math.round((busy.awake - idle.awake) / perSecond),
    [`${name}.inCallbacks`]: Math.round((busy.inCallbacks - idle.inCallbacks) / perSecond),
  };
}
