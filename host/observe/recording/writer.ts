import { closeSync, fdatasync, fdatasyncSync, rmSync, writeFileSync } from "node:fs";
import type { UserError } from "../../../runtime/errors.ts";
import { fileError } from "../../support/text/file-error.ts";
import { createFile } from "./files.ts";
import { formatLine, formatRecord, type Datum, type Header, type Note } from "./format.ts";

/** Characters at which a line is written without waiting. */
const FULL_LINE = 65_536;
/** Milliseconds of a recording that a power cut can take. */
const SYNC_INTERVAL = 1000;

/** Appends to a new file. What one turn of the event loop adds is handed to the system before the next. */
export class RecordingWriter {
  /** Why the writing stopped, if it has. What came before stays readable. */
  failure: UserError | undefined;
  private readonly descriptor: number;
  private readonly hasHeader: boolean;
  private readonly syncer: NodeJS.Timeout;
  private syncing: Promise<unknown> | undefined;
  private closed = false;
  private lines = 0;
  private written = 0;
  private pending = "";

  constructor(
    readonly file: string,
    header: Header,
    private readonly onFailure: (failure: UserError) => void = () => undefined,
  ) {
    this.descriptor = createFile(file);
    this.write(JSON.stringify(header));
    this.hasHeader = !this.failure;
    process.on("exit", this.flush);
    this.syncer = setInterval(() => {
      this.syncing ??= new Promise((done) => fdatasync(this.descriptor, done)).then(() => (this.syncing = undefined));
    }, SYNC_INTERVAL).unref();
  }

  /** In bytes, with what is about to be written. */
  get size(): number {
    return this.written + this.pending.length;
  }

  add(record: Datum | Note): void {
    if (this.failure || this.closed) return;
    if (this.pending === "") setImmediate(this.flush);
    this.pending += `${this.pending && ","}${formatRecord(record)}`;
    if (this.pending.length >= FULL_LINE) this.flush();
  }

  async close(): Promise<void> {
    this.add({ kind: "end" });
    this.flush();
    this.closed = true;
    process.off("exit", this.flush);
    clearInterval(this.syncer);
    await this.syncing;
    this.attempt(() => fdatasyncSync(this.descriptor));
    closeSync(this.descriptor);
    // On a full disk, each attempt at a new file would leave one that does not even have its header.
    if (!this.hasHeader) rmSync(this.file, { force: true });
  }

  private readonly flush = (): void => {
    if (this.pending !== "") this.write(`[${this.pending}]`);
    this.pending = "";
  };

  private write(json: string): void {
    const line = formatLine(json, this.lines++);
    this.written += Buffer.byteLength(line);
    this.attempt(() => writeFileSync(this.descriptor, line));
  }

  private attempt(action: () => void): void {
    try {
      if (!this.failure) action();
    } catch (error) {
      this.onFailure((this.failure = fileError("write", this.file, error)));
    }
  }
}
