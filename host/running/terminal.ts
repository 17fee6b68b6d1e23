// The plain console: events out as lines, inputs in as lines.
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { UserError } from "../../runtime/errors.ts";
import { describeType } from "../../runtime/model/port-types.ts";
import type { LiveRun } from "../coordinator/live-run.ts";
import { parseValue, splitAssignment } from "../events.ts";
import { STOP_SIGNALS } from "../stop-signals.ts";
import { EventLines, printable } from "./lines.ts";

export interface Streams {
  readonly stdin: Readable & { isTTY?: boolean };
  readonly stdout: Writable & { isTTY?: boolean };
  readonly stderr: Writable;
}

export class Terminal {
  /** Whether a model stopped with a fault, or an input that a script sent was refused. */
  failed = false;
  private pending = "";

  /** @param last The last model time to show. */
  constructor(
    private readonly run: LiveRun,
    private readonly streams: Streams,
    json: boolean,
    last = Infinity,
  ) {
    const lines = new EventLines(json);
    // A reader such as `head` may leave early.
    streams.stdout.on("error", () => void run.stop());
    run.events.subscribe((event) => {
      const line = event.time <= last || event.kind === "gap" ? lines.format(event) : undefined;
      if (line === undefined) return;
      this.failed ||= event.kind === "fault";
      if (this.pending === "") queueMicrotask(() => this.flush());
      this.pending += `${line}\n`;
    });
  }

  /** Says something that is not an event. */
  note(text: string): void {
    this.streams.stderr.write(`${printable(text)}\n`);
  }

  /** Takes inputs until `milliseconds` have passed or the run is stopped. */
  async attend(milliseconds: number): Promise<void> {
    const { stdin } = this.streams;
    const inputs = [...this.run.inputs].map(([name, type]) => `${name} (${describeType(type)})`);
    if (stdin.isTTY) this.note(`${inputs.length ? `Type NAME=VALUE to send ${inputs.join(", ")}. ` : ""}Ctrl-C stops.`);
    const reader = createInterface({ input: stdin }).on("line", (line) => this.take(line.trim()));
    try {
      await this.run.reach(milliseconds);
    } finally {
      reader.close();
    }
  }

  private flush(): void {
    this.streams.stdout.write(this.pending);
    this.pending = "";
  }

  private take(line: string): void {
    if (line === "") return;
    try {
      const [input, text] = splitAssignment(line);
      this.run.inject(input, parseValue(input, this.run.typeOf(input), text));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.failed ||= !this.streams.stdin.isTTY;
      this.note(`error: ${error.message}`);
    }
  }
}

/** Milliseconds. */
const SAME_INTERRUPT = 1000;

/** Runs `work`, which Ctrl-C or a request to terminate ends in good order, and then stops the run. */
export async function untilInterrupted(run: { stop(): unknown }, work: () => Promise<unknown>): Promise<void> {
  const interruption = new AbortController();
  let firstAt = Infinity;
  const stop = (): void => {
    // npm passes on a signal that the terminal has sent already, so only a later one means impatience.
    if (performance.now() > firstAt + SAME_INTERRUPT) process.exit(130);
    firstAt = Math.min(firstAt, performance.now());
    interruption.abort();
    void run.stop();
  };
  // Even on a crash there is time to make the host's own outputs safe.
  const endings = [...STOP_SIGNALS, "exit"];
  for (const ending of endings) process.on(ending, stop);
  try {
    await work();
  } catch (error) {
    // A terminal's Ctrl-C also ends the compiler's and the flasher's processes, which is no news.
    if (!interruption.signal.aborted) throw error;
  } finally {
    await run.stop();
    for (const ending of endings) process.off(ending, stop);
  }
}
