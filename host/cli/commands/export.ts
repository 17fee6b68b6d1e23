import { extname } from "node:path";
import { pipeline } from "node:stream/promises";
import { UserError } from "../../../runtime/errors.ts";
import { toMilliseconds, toTicks } from "../../../runtime/time.ts";
import { convert, type FormatName } from "../../observe/recording/export/index.ts";
import { Selection } from "../../observe/recording/export/selection.ts";
import type { Signal } from "../../observe/recording/export/signals.ts";
import { table } from "../../observe/recording/export/table.ts";
import { writeWhole } from "../../observe/recording/files.ts";
import { RecordingReader } from "../../observe/recording/reader.ts";
import { formatDuration, parseDuration } from "../../support/text/duration.ts";
import { fileError } from "../../support/text/file-error.ts";
import { ProgressBar } from "../../support/text/progress-bar.ts";
import type { Outputs } from "../../support/text/streams.ts";

export interface ExportOptions {
  readonly format?: FormatName;
  readonly out?: string;
  readonly signal?: readonly string[];
  readonly from?: string;
  readonly until?: string;
  readonly every?: string;
}

const BY_EXTENSION: Readonly<Record<string, FormatName>> = {
  ".csv": "csv",
  ".vcd": "vcd",
  ".json": "chrome",
};

/** Returns false if the recording is damaged or cut short, so that only the beginning of the run was exported. */
export async function exportFile(file: string, options: ExportOptions, outputs: Outputs): Promise<boolean> {
  const { format, out, signal: names = [] } = options;
  const [from = -Infinity, until = Infinity, period] = [options.from, options.until, options.every].map((text) =>
    text === undefined ? undefined : toTicks(parseDuration(text)),
  );
  const chosen = format ?? (out === undefined ? "csv" : BY_EXTENSION[extname(out).toLowerCase()]);
  if (!chosen) throw new UserError(`${out!} does not end in .csv, .vcd or .json; say which with --format`);
  if (period !== undefined && chosen !== "csv") throw new UserError("--every makes a table, so it goes with CSV");
  if (period === 0) throw new UserError("--every takes a time above 0, such as 1m");
  if (from > until) throw new UserError("--from is later than --until");
  const reader = new RecordingReader(file);
  const bar = new ProgressBar(outputs.stderr);
  const showsBar = out !== undefined || !outputs.stdout.isTTY;
  const warnings: string[] = [];
  try {
    const isOutput = ({ kind }: Signal): boolean => kind === "output";
    const selection = new Selection(reader, { names, from, until }, period === undefined ? undefined : isOutput);
    const text = period === undefined ? convert(selection, chosen, warnings) : table(selection, period);
    const pieces = function* (): Generator<string> {
      for (const piece of text) {
        if (showsBar) bar.show(reader.progress);
        yield piece;
      }
    };
    if (out === undefined) await pipeline(pieces, outputs.stdout, { end: false });
    else await writeWhole(out, pieces());
    if (selection.end < from)
      warnings.push(`${file} ends at ${formatDuration(toMilliseconds(selection.end))}, before --from`);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    // A reader such as `head` may leave early.
    if (code === "EPIPE") return true;
    throw code === undefined || out === undefined ? error : fileError("write", out, error);
  } finally {
    bar.clear();
    reader.close();
  }
  for (const warning of [...warnings, reader.warning]) if (warning) outputs.stderr.write(`${warning}\n`);
  return reader.warning === undefined;
}
