// Where a host keeps what it has taken from a board's log. Its last entry is also its place in that log, so no crash
// can come between having a message and knowing so.
import { appendFileSync, closeSync, existsSync, fstatSync, fsyncSync, ftruncateSync } from "node:fs";
import { mkdirSync, openSync, readSync } from "node:fs";
import { dirname } from "node:path";
import { UserError } from "../../../../runtime/errors.ts";
import { fileError } from "../../../support/text/file-error.ts";
import { toJson } from "../../../support/text/messages.ts";
import type { Dating } from "./dating.ts";

export interface Place extends Dating {
  readonly number: number;
  readonly check: number;
}

export interface Entry extends Place {
  /** The root outputs that it is for. */
  readonly ports: readonly string[];
  readonly value: unknown;
  /** How many cells just before it could not be had. */
  readonly overwritten: number;
  readonly torn: number;
}

export interface Ledger {
  readonly last: Place | undefined;
  /** Returns once they are safe. If it throws, it has none of them. */
  add(entries: readonly Entry[]): void;
}

/** For a run that only shows what it reads. */
export class PassingLedger implements Ledger {
  last: Place | undefined;

  add(entries: readonly Entry[]): void {
    this.last = entries.at(-1) ?? this.last;
  }
}

/** Far more than two lines of the largest value. */
const TAIL_BYTES = 1 << 16;
const NEWLINE = 10;

/** A line of JSON for each message. The file is opened for each batch, so it may be moved away during a run. */
export class FileLedger implements Ledger {
  private known: Place | undefined;

  constructor(readonly file: string) {
    this.reread();
  }

  /** `flash` may have added to the file, while it had a service's board. */
  get last(): Place | undefined {
    try {
      this.reread();
    } catch {
      // Adding to the file reports what is wrong with it.
    }
    return this.known;
  }

  add(entries: readonly Entry[]): void {
    this.use((descriptor) => {
      const { size } = fstatSync(descriptor);
      try {
        appendFileSync(descriptor, entries.map(formatEntry).join(""));
        fsyncSync(descriptor);
      } catch (error) {
        ftruncateSync(descriptor, size);
        throw error;
      }
    });
    this.known = entries.at(-1) ?? this.known;
  }

  private reread(): void {
    if (existsSync(this.file)) this.use((descriptor) => (this.known = this.recover(descriptor) ?? this.known));
  }

  /** Takes off a line that a crash cut short, and reads the one before. */
  private recover(descriptor: number): Place | undefined {
    const { size } = fstatSync(descriptor);
    const tail = Buffer.alloc(Math.min(size, TAIL_BYTES));
    readSync(descriptor, tail, { position: size - tail.length });
    const whole = tail.lastIndexOf(NEWLINE) + 1;
    const line = tail.toString("utf8", 0, whole).trim().split("\n").at(-1)!;
    const rest = tail.toString("utf8", whole);
    const place = parsePlace(line);
    if (line ? !place : !/^(\0|\{|$)/.test(rest)) {
      throw new UserError(`${this.file} does not end as a board's log does; move it away, and the log is read afresh`);
    }
    if (rest) ftruncateSync(descriptor, size - tail.length + whole);
    return place;
  }

  private use(work: (descriptor: number) => void): void {
    try {
      mkdirSync(dirname(this.file), { recursive: true });
      const descriptor = openSync(this.file, "a+");
      try {
        work(descriptor);
      } finally {
        closeSync(descriptor);
      }
    } catch (error) {
      throw error instanceof UserError ? error : fileError("write", this.file, error);
    }
  }
}

function formatEntry({ utc, ports, value, earliest, latest, overwritten, torn, number, check }: Entry): string {
  const dated = { utc: isoOf(utc), port: ports.join(), value, earliest: isoOf(earliest), latest: isoOf(latest) };
  return `${toJson({ ...dated, overwritten: overwritten || undefined, torn: torn || undefined, number, check })}\n`;
}

export function isoOf(utc: number | undefined): string | undefined {
  return utc === undefined ? undefined : new Date(utc).toISOString();
}

function parsePlace(line: string): Place | undefined {
  try {
    const fields = JSON.parse(line) as Record<"number" | "check", number> & Partial<Record<keyof Dating, string>>;
    const { number, check } = fields;
    const [utc = NaN, earliest, latest] = [fields.utc, fields.earliest, fields.latest].map((text) =>
      text === undefined ? undefined : Date.parse(text),
    );
    const isSound = [number, check, utc, earliest ?? 0, latest ?? 0].every(Number.isSafeInteger) && number >= 0;
    return isSound ? { number, check, utc, earliest, latest } : undefined;
  } catch {
    return undefined;
  }
}
